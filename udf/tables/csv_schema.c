/* csv_schema.c - looks at the start of the input, for the columns and the style of each.
 * Whatever is wrong with a row is left to the scan, which can name its line. */
#include "csv_loader.h"
#include "plugin.h"

typedef struct Survey {
    TrCall *call;
    CsvLoader *loader;
    size_t seen; /* Bytes. */
    bool failed;
    bool has_semicolons;

    TrField *fields;
    Findings *findings; /* For each. */
    size_t count;
    size_t field_capacity;
    size_t finding_capacity;
    char *room; /* For one field's content. */
    size_t room_capacity;

    /* The file in hand. */
    const char *name;
    bool at_start;
    size_t *places; /* Of its columns among the fields. NULL without a header. */
    size_t width;
} Survey;

size_t csv_find_name(const TrField *fields, size_t count, const char *name, size_t likely)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = (likely + i) % count;
        if (fields[at].name && strcmp(fields[at].name, name) == 0)
            return at;
    }
    return SIZE_MAX;
}

static bool add_column(Survey *survey, const char *name)
{
    size_t count = survey->count + 1;
    TrCall *call = survey->call;
    if (!table_reserve(call, &survey->fields, &survey->field_capacity, count, sizeof(TrField)) ||
        !table_reserve(call, &survey->findings, &survey->finding_capacity, count, sizeof(Findings)))
        return false;
    survey->fields[survey->count] = (TrField){ .name = name };
    survey->findings[survey->count++] = findings_start(&survey->loader->options.spelling);
    return true;
}

/* Whether a header of `count` names, which has added the fields from `known` on, may well be data.
 * Such a row may share a name by chance, but its others often start with digits. */
static bool is_stranger(const Survey *survey, size_t known, size_t count)
{
    size_t added = survey->count - known;
    bool has_digits = false;
    for (size_t i = known; i < survey->count; i++)
        has_digits |= survey->fields[i].name[0] == 'c' && is_digit(survey->fields[i].name[1]);
    return 2 * added > count && (added == count || has_digits);
}

static bool place_columns(Survey *survey, TrValue record)
{
    TrField header = csv_header_names(survey->call, survey->loader, record);
    survey->has_semicolons |= survey->loader->layout.dialect.delimiter == ';';
    survey->width = header.count;
    if (!(survey->places = table_allocate(survey->call, header.count, sizeof(size_t))))
        return false;
    size_t known = survey->count;
    for (size_t i = 0; i < header.count; i++) {
        const char *name = header.fields[i].name;
        size_t place = csv_find_name(survey->fields, known, name, i);
        survey->places[i] = place == SIZE_MAX ? survey->count : place;
        if (place == SIZE_MAX && !add_column(survey, name))
            return false;
    }
    if (!known || survey->loader->options.header_is_sure ||
        !is_stranger(survey, known, header.count))
        return true;
    tr_fail(survey->call,
            "the first row of \"%s\" shares few names with those of the files before it",
            survey->name);
    tr_hint(survey->call, "If the files have no header, write CSV('header=false'). To join them by "
                          "name all the same, write CSV('header=true').");
    return false;
}

/* Without a header, the widest row gives the columns. */
static bool number_columns(Survey *survey)
{
    const CsvIndex *index = &survey->loader->index;
    for (size_t row = 0; row < index->count; row++) {
        while (survey->count < csv_width(index, row)) {
            TrValue name = tr_printf(survey->call, "c%zu", survey->count);
            if (!add_column(survey, tr_c_string(survey->call, name)))
                return false;
        }
    }
    survey->places = NULL;
    survey->width = survey->count;
    return true;
}

/* Counts the rows at the start of a run whose values are plain numbers that rule out no style. */
__attribute__((noinline)) static uint32_t pass_numbers(const CsvLoader *loader, size_t column,
                                                       CsvRun run, Findings *findings)
{
    if ((findings->styles & ~NUMBER_STYLES) || loader->options.spelling.null)
        return 0;
    const Dialect dialect = loader->index.dialect;
    CsvCells cells = csv_cells(&loader->index, run.row, column);
    char decimal = findings_decimal(findings);
    bool has_bare = false;
    uint32_t r = 0;
    for (; r < run.count; r++) {
        TrValue text = csv_within_quotes(dialect, csv_next_cell(&cells));
        if (value_is_digits(text))
            has_bare = true;
        else if (!decimal || !value_is_fraction(text, decimal))
            break;
    }
    findings->traits |= has_bare ? HAS_BARE : 0;
    findings->fits += r;
    return r;
}

static bool look_at_run(Survey *survey, size_t column, CsvRun run, Findings *findings)
{
    const CsvLoader *loader = survey->loader;
    const CsvIndex *index = &loader->index;
    uint32_t end = column < csv_width(index, run.row) ? run.row + run.count : 0;
    for (uint32_t row = run.row; row < end && findings->styles; row++) {
        if ((row += pass_numbers(loader, column, (CsvRun){ row, end - row }, findings)) == end)
            break;
        TrValue text = csv_field(index, row, column);
        if (index->plain || csv_is_slice(index->dialect, text))
            text = csv_within_quotes(index->dialect, text);
        else if (table_reserve(survey->call, &survey->room, &survey->room_capacity, text.length, 1))
            text = csv_unquote(index->dialect, text, survey->room);
        else
            return false;
        findings_add(survey->call, &loader->options.spelling, findings, text);
    }
    return true;
}

static bool look_at_rows(Survey *survey, TrValue record)
{
    CsvLoader *loader = survey->loader;
    if (survey->at_start && !place_columns(survey, record))
        return false;
    size_t body = survey->at_start ? loader->layout.body : 0;
    if (!csv_index(survey->call, &loader->index, loader->layout.dialect, record.as.text + body,
                   record.length - body) ||
        (!loader->options.header && !number_columns(survey)))
        return false;
    if (csv_keep_rows(survey->call, NULL, &loader->layout, survey->width) == SIZE_MAX)
        return false;
    for (size_t column = 0; column < survey->width; column++) {
        Findings *findings = &survey->findings[survey->places ? survey->places[column] : column];
        for (size_t i = 0; i < loader->run_count && findings->styles; i++) {
            if (!look_at_run(survey, column, loader->runs[i], findings))
                return false;
        }
    }
    return true;
}

static bool look(void *self, TrValue record)
{
    Survey *survey = self;
    survey->failed = !look_at_rows(survey, record);
    survey->at_start = false;
    survey->seen += record.length;
    return !survey->failed && survey->seen < LOOK_SIZE;
}

static bool declare_types(TrCall *call, const TrField *types, TrField *fields, size_t count)
{
    for (size_t i = 0; types && i < types->count; i++) {
        const char *name = types->fields[i].name;
        size_t place = csv_find_name(fields, count, name, 0);
        if (place == SIZE_MAX) {
            tr_fail(call, "the option 'types' names \"%s\", but the input has no such column",
                    name);
            tr_hint(call, "Use the names that DESCRIBE shows without that option.");
            return false;
        }
        fields[place] = types->fields[i];
    }
    return true;
}

static const TrField *conclude(const Survey *survey, TrListing *listing)
{
    TrField *schema = table_allocate(survey->call, 1 + survey->count, sizeof *schema);
    char *note = table_allocate(survey->call, survey->count, VERDICT_SIZE);
    if (!schema || !note)
        return NULL;
    TrField *fields = schema + 1;
    verdicts_write(survey->findings, survey->count, survey->has_semicolons, note);
    for (size_t i = 0; i < survey->count; i++)
        fields[i] =
            (TrField){ .name = survey->fields[i].name, .type = verdict_type(verdict_at(note, i)) };
    *schema = (TrField){ .type = TR_TUPLE, .fields = fields, .count = survey->count };
    listing->note = note;
    const TrField *types = survey->loader->options.types;
    return declare_types(survey->call, types, fields, survey->count) ? schema : NULL;
}

const TrField *csv_load_schema(TrCall *call, TrListing *listing)
{
    Survey survey = { .call = call, .loader = call->state };
    listing->every_partition = true;
    const TrInputFile *file;
    for (size_t i = 0; !survey.failed && survey.seen < LOOK_SIZE && (file = tr_file_at(listing, i));
         i++) {
        survey.at_start = true;
        survey.name = file->name;
        if (!csv_visit(call, file, look, &survey))
            survey.failed = true;
    }
    const TrField *schema = survey.failed || !survey.count ? NULL : conclude(&survey, listing);
    free(survey.fields);
    free(survey.findings);
    free(survey.room);
    return schema;
}
