#include "session/summarize.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define PACKAGE "org.apache.pig.builtin." /* No plugin can shadow a full name. */

enum {
    MEAN_DIGITS = 6,
    NARROWEST_EXTREME = 8, /* The start of a least or greatest text says enough. */
};

/* The job gives one row: the count of rows, and then the figures that each column has. */
typedef enum Figure {
    FIGURE_VALUES, /* Those that are not null. */
    FIGURE_DISTINCT,
    FIGURE_LEAST,
    FIGURE_GREATEST,
    FIGURE_MEAN,
    FIGURE_COUNT,
} Figure;

static const Field headings[] = {
    { .name = "column", .type = TR_CHARARRAY }, { .name = "type", .type = TR_CHARARRAY },
    { .name = "nulls", .type = TR_LONG },       { .name = "distinct", .type = TR_LONG },
    { .name = "least", .type = TR_CHARARRAY },  { .name = "greatest", .type = TR_CHARARRAY },
    { .name = "mean", .type = TR_DOUBLE },
};
static const Field heading_row = { .type = TR_TUPLE,
                                   .fields = headings,
                                   .count = COUNT_OF(headings) };

/* A column has the figures before this one. */
static size_t figure_count(Type type)
{
    if (type_is_complex(type))
        return FIGURE_DISTINCT;
    return type_is_number(type) ? FIGURE_COUNT : FIGURE_MEAN;
}

/* ---- The plan ---- */

/* MIN and MAX take no boolean, and would read untyped text as numbers. */
static void write_casts(Buffer *text, const Field *schema)
{
    buffer_add_text(text, "FOREACH rows GENERATE ");
    for (size_t i = 0; i < schema->count; i++) {
        Type type = schema->fields[i].type;
        buffer_printf(text, "%s%s$%zu AS c%zu", i ? ", " : "",
                      type == TR_BOOLEAN || type == TR_BYTEARRAY ? "(chararray)" : "", i, i);
    }
}

static void write_figures(Buffer *text, const Field *schema)
{
    static const char *const calls[FIGURE_COUNT] = { "COUNT(rows.c", "COUNT(d", "MIN(rows.c",
                                                     "MAX(rows.c", "AVG(rows.c" };
    buffer_add_text(text, "FOREACH (GROUP rows ALL) { ");
    for (size_t i = 0; i < schema->count; i++) {
        if (figure_count(schema->fields[i].type) > FIGURE_DISTINCT)
            buffer_printf(text, "d%zu = DISTINCT rows.c%zu; ", i, i);
    }
    buffer_add_text(text, "GENERATE " PACKAGE "COUNT_STAR(rows)");
    for (size_t i = 0; i < schema->count; i++) {
        for (size_t figure = 0; figure < figure_count(schema->fields[i].type); figure++)
            buffer_printf(text, ", " PACKAGE "%s%zu)", calls[figure], i);
    }
    buffer_add_text(text, "; }");
}

static const Plan *apply(Planner *planner, const Plan *relation,
                         void (*write)(Buffer *, const Field *), Span where, Error *err)
{
    Buffer text = { 0 };
    write(&text, &relation->schema);
    const char *operation = buffer_text(&text);
    const Plan *plan = NULL;
    if (text.failed)
        error_no_memory(err);
    else
        plan = planner_apply(planner, relation, operation, where, err);
    buffer_free(&text);
    return plan;
}

/* ---- The table ---- */

/* Keeps every digit before the point. */
static Value rounded(Value mean)
{
    if (mean.type != TR_DOUBLE || !isfinite(mean.as.real))
        return mean;
    if (fabs(mean.as.real) >= pow(10, MEAN_DIGITS))
        return tr_double(round(mean.as.real));
    if (fabs(mean.as.real) < pow(10, -2 * MEAN_DIGITS))
        return mean;
    double scale = pow(10, MEAN_DIGITS - 1 - floor(log10(fabs(mean.as.real))));
    return tr_double(round(mean.as.real * scale) / scale);
}

static Value text_value(const char *text)
{
    return (Value){ TR_CHARARRAY, .length = (uint32_t)strlen(text), .as.text = text };
}

/* `batch` is NULL if the relation has no rows. */
static void add_columns(ColumnSummary *summary, const Batch *batch)
{
    size_t next = 1;
    for (size_t i = 0; i < summary->schema->count; i++) {
        const Field *field = &summary->schema->fields[i];
        Value figures[FIGURE_COUNT] = { tr_long(0) };
        if (figure_count(field->type) > FIGURE_DISTINCT)
            figures[FIGURE_DISTINCT] = tr_long(0);
        for (size_t figure = 0; batch && figure < figure_count(field->type); figure++)
            figures[figure] = batch->columns[next++][0];
        char position[32];
        snprintf(position, sizeof position, "$%zu", i);
        Value cells[] = { text_value(field->name ? field->name : position),
                          text_value(type_name(field->type)),
                          tr_long(summary->rows - figures[FIGURE_VALUES].as.integer),
                          figures[FIGURE_DISTINCT],
                          figures[FIGURE_LEAST],
                          figures[FIGURE_GREATEST],
                          rounded(figures[FIGURE_MEAN]) };
        table_add(&summary->table, cells, COUNT_OF(cells));
    }
}

static bool take_figures(void *self, const Batch *batch)
{
    ColumnSummary *summary = self;
    if (batch->rows > 0) {
        summary->rows = batch->columns[0][0].as.integer;
        add_columns(summary, batch);
    }
    return true;
}

const Plan *summarize_plan(ColumnSummary *summary, Planner *planner, const Plan *relation,
                           Span where, Error *err)
{
    if (!schema_is_known(&relation->schema) || relation->schema.count == 0) {
        error_script(err, where, "SUMMARIZE needs columns, but these rows have no schema");
        error_hint(err, "Load them USING CSV() or JSON(), or name the fields with AS.");
        return NULL;
    }
    *summary = (ColumnSummary){ &relation->schema, .table = { .schema = &heading_row,
                                                              .most_rows = SIZE_MAX,
                                                              .narrowest = NARROWEST_EXTREME } };
    const Plan *plan = apply(planner, relation, write_casts, where, err);
    plan = plan ? apply(planner, plan, write_figures, where, err) : NULL;
    return plan ? planner_collect(planner, plan, -1, (BatchSink){ take_figures, summary }, where,
                                  err)
                : NULL;
}

bool summarize_print(ColumnSummary *summary, DisplayStyle look, Buffer *out, Error *err)
{
    if (summary->rows == 0)
        add_columns(summary, NULL);
    if (!table_print(&summary->table, false, look, out, err))
        return false;
    add_style(out, look, STYLE_FAINT);
    buffer_printf(out, "%" PRId64 " row%s", summary->rows, summary->rows == 1 ? "" : "s");
    if (summary->table.row_count < summary->schema->count)
        buffer_printf(out, "; the first %zu of %zu columns", summary->table.row_count,
                      summary->schema->count);
    add_style(out, look, NULL);
    buffer_add_byte(out, '\n');
    return true;
}
