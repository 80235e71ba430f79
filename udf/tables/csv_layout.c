/* csv_layout.c - works out a file's delimiter, and which row is its header.
 * Each delimiter is tried on the first rows. The one that best puts them under a header wins. */
#include "common/names.h"
#include "csv_loader.h"

enum {
    SAMPLE_SIZE = 32 << 10,
    SAMPLE_ROWS = 200,
    MOST_TITLE_ROWS = 50,
};

typedef struct RowFacts {
    size_t width;
    size_t filled;  /* Fields that are not empty, */
    size_t numbers; /* and those of them that start as numbers and dates do. */
    size_t padded;  /* Fields with a space after their delimiter. */
} RowFacts;

typedef struct Sample {
    RowFacts rows[SAMPLE_ROWS];
    size_t count;
    size_t first; /* The first row that is not blank. */
    size_t width; /* The most common. */
} Sample;

static RowFacts row_facts(const CsvIndex *index, size_t row)
{
    RowFacts facts = { .width = csv_width(index, row) };
    for (size_t column = 0; column < facts.width; column++) {
        TrValue field = csv_field(index, row, column);
        const char *end = field.as.text + field.length;
        const char *at = field.as.text;
        facts.padded += column > 0 && at < end && *at == ' ';
        while (at < end && (*at == ' ' || *at == index->dialect.quote))
            at++;
        facts.filled += at < end;
        at += at < end && *at == '-';
        facts.numbers += at < end && is_digit(*at);
    }
    return facts;
}

static void take_sample(const CsvIndex *index, Sample *sample)
{
    *sample = (Sample){ .count = index->count < SAMPLE_ROWS ? index->count : SAMPLE_ROWS };
    RowFacts *rows = sample->rows;
    for (size_t r = 0; r < sample->count; r++)
        rows[r] = row_facts(index, r);
    while (sample->first < sample->count && rows[sample->first].filled == 0)
        sample->first++;
    size_t most = 0;
    for (size_t r = sample->first; r < sample->count; r++) {
        size_t alike = 0;
        for (size_t other = r; other < sample->count; other++)
            alike += rows[other].filled > 0 && rows[other].width == rows[r].width;
        if (alike > most || (alike == most && rows[r].width > sample->width)) {
            most = alike;
            sample->width = rows[r].width;
        }
    }
}

static bool has_numbers_below(const Sample *sample, size_t row)
{
    while (++row < sample->count) {
        if (sample->rows[row].numbers > 0)
            return true;
    }
    return false;
}

/* Whether the rows above this one, which spans the table, are titles. It takes evidence, since a
 * header that is taken for a title is lost. `most` is the most fields that one of them fills. */
static bool follows_titles(const Sample *sample, size_t row, size_t most)
{
    const RowFacts *facts = &sample->rows[row];
    bool set_apart = sample->rows[row - 1].filled == 0;
    bool stands_out = facts->numbers == 0 && has_numbers_below(sample, row);
    if (most > 1)
        return facts->numbers == 0 && (set_apart || (stands_out && 2 * most <= facts->width));
    if (facts->numbers == facts->filled)
        return false;
    return set_apart || stands_out || facts->width > 2 ||
           (!facts->padded && facts->numbers == 0 && sample->rows[sample->first].width == 1);
}

static size_t find_header(const Sample *sample)
{
    size_t most = 0;
    for (size_t r = sample->first; r < sample->count && r < MOST_TITLE_ROWS; r++) {
        const RowFacts *facts = &sample->rows[r];
        bool is_caption = r + 1 < sample->count && facts[1].filled == 0 &&
                          (facts->width != sample->width || 2 * facts->filled <= facts->width);
        bool spans = facts->width >= sample->width && facts->filled > 1 &&
                     2 * facts->filled >= sample->width;
        if (spans && !is_caption)
            return r > sample->first && follows_titles(sample, r, most) ? r : sample->first;
        most = facts->filled > most ? facts->filled : most;
    }
    return sample->first;
}

/* Counts bytes, as a wrong delimiter may cut a quoted field into many rows. */
static size_t score(const CsvIndex *index, const Sample *sample, size_t header)
{
    size_t width = header < sample->count ? sample->rows[header].width : 0;
    size_t points = 0;
    for (size_t r = header; width > 1 && r < sample->count; r++) {
        size_t own = sample->rows[r].width;
        size_t weight = own == width ? 3 : own > 1 && own < width;
        points += weight * (index->rows[r + 1].start - index->rows[r].start);
    }
    return points;
}

static size_t skip_lines(const char *text, size_t length, int64_t lines)
{
    const char *end = text + length;
    const char *at = text;
    for (; lines > 0 && (at = csv_find(at, end, '\n', '\r', '\r')) < end; lines--)
        at += 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
    return (size_t)(at - text);
}

/* Indexes the first rows, and no part of a row unless the text ends with it. */
static bool index_start(TrCall *call, CsvIndex *index, Dialect dialect, TrValue text)
{
    size_t whole =
        text.length > SAMPLE_SIZE ? csv_whole_rows(dialect, text.as.text, SAMPLE_SIZE) : 0;
    return csv_index(call, index, dialect, text.as.text, whole ? whole : text.length);
}

bool csv_find_layout(TrCall *call, CsvLoader *loader, const char *text, size_t length)
{
    const CsvOptions *options = &loader->options;
    CsvIndex *index = &loader->index;
    size_t skipped = skip_lines(text, length, options->skip);
    Dialect dialect = options->dialect;
    /* The first is for a file of one column. Among equals, the later is the less likely in text. */
    char candidates[] = { dialect.delimiter      ? dialect.delimiter
                          : loader->prefers_tabs ? '\t'
                                                 : ',',
                          ',', '|', ';', '\t' };
    bool fenced = length >= strlen(CSV_FENCE) && memcmp(text, CSV_FENCE, strlen(CSV_FENCE)) == 0;
    size_t best = 0;
    for (size_t i = 0; i < (options->dialect.delimiter ? 1 : sizeof candidates); i++) {
        dialect.delimiter = candidates[i];
        if (i > 0 && (candidates[i] == candidates[0] || candidates[i] == dialect.quote))
            continue;
        if (!index_start(call, index, dialect, text_between(text + skipped, text + length)))
            return false;
        Sample sample;
        take_sample(index, &sample);
        size_t header = !options->header     ? 0
                        : options->skip >= 0 ? sample.first
                                             : find_header(&sample);
        size_t points = score(index, &sample, options->header ? header : sample.first);
        if (i > 0 && (points == 0 || points < best))
            continue;
        best = points;
        size_t body = header + (options->header && header < index->count);
        RowFacts names =
            body > header && header < sample.count ? sample.rows[header] : (RowFacts){ 0 };
        loader->layout = (Layout){ dialect, skipped + index->rows[header].start,
                                   skipped + index->rows[body].start,
                                   .padded = names.padded > 0 && names.padded + 1 == names.width,
                                   .fenced = fenced };
        if (loader->prefers_tabs && i == 0 && points > 0)
            break;
    }
    return true;
}

TrField csv_header_names(TrCall *call, CsvLoader *loader, TrValue record)
{
    const Layout *layout = &loader->layout;
    CsvIndex *index = &loader->index;
    TrField header = { .type = TR_TUPLE };
    if (layout->header == layout->body ||
        !csv_index(call, index, layout->dialect, record.as.text + layout->header,
                   layout->body - layout->header))
        return header;
    size_t count = csv_width(index, 0);
    TrField *fields = table_allocate(call, count, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++) {
        TrValue text = csv_content(call, index, csv_field(index, 0, i));
        if (!(fields[i].name = name_clean(call, text.as.text, text.length, i)))
            return header;
    }
    if (fields && names_make_unique(call, fields, count))
        header = (TrField){ .type = TR_TUPLE, .fields = fields, .count = count };
    return header;
}
