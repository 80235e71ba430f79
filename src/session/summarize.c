/* Each cell becomes a row of its column's number and a slot for each type, of which it fills one.
 * One GROUP by that number then serves any count of columns. */
#include "session/summarize.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define PACKAGE "org.apache.pig.builtin." /* No plugin can shadow a full name. */

enum {
    MEAN_DIGITS = 6,
    NARROWEST_EXTREME = 8, /* The start of a least or greatest text says enough. */
};

/* The job gives a row for each column: its number, the count of rows, and each slot's figures. */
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

/* MIN and MAX take no boolean, and would read untyped text as numbers. A tuple, bag or map is only
 * told from null. */
static Type slot_type(Type type)
{
    if (type_is_complex(type))
        return TR_INT;
    return type == TR_BOOLEAN || type == TR_BYTEARRAY ? TR_CHARARRAY : type;
}

static size_t slot_of(const ColumnSummary *summary, Type type)
{
    size_t slot = 0;
    while (slot < summary->slot_count && summary->slots[slot] != slot_type(type))
        slot++;
    return slot;
}

/* A column has the figures before this one. */
static size_t figure_count(Type type)
{
    if (type_is_complex(type))
        return FIGURE_DISTINCT;
    return type_is_number(type) ? FIGURE_COUNT : FIGURE_MEAN;
}

/* ---- The plan ---- */

static void write_cells(Buffer *text, const ColumnSummary *summary)
{
    buffer_add_text(text, "FOREACH rows GENERATE FLATTEN({");
    for (size_t i = 0; i < summary->schema->count; i++) {
        Type type = summary->schema->fields[i].type;
        buffer_printf(text, "%s(%zu", i ? ", " : "", i);
        for (size_t slot = 0; slot < summary->slot_count; slot++) {
            buffer_printf(text, ", (%s)", type_name(summary->slots[slot]));
            if (slot != slot_of(summary, type))
                buffer_add_text(text, "null");
            else if (type_is_complex(type))
                buffer_printf(text, "($%zu IS NULL ? null : 0)", i);
            else
                buffer_printf(text, "$%zu", i);
        }
        buffer_add_byte(text, ')');
    }
    buffer_add_text(text, "}) AS (number:int");
    for (size_t slot = 0; slot < summary->slot_count; slot++)
        buffer_printf(text, ", s%zu:%s", slot, type_name(summary->slots[slot]));
    buffer_add_byte(text, ')');
}

static void write_figures(Buffer *text, const ColumnSummary *summary)
{
    static const char *const calls[FIGURE_COUNT] = { "COUNT(rows", "COUNT(once", "MIN(rows",
                                                     "MAX(rows", "AVG(rows" };
    buffer_add_text(text, "ORDER (FOREACH (GROUP rows BY number) { once = DISTINCT rows; "
                          "GENERATE group, " PACKAGE "COUNT_STAR(rows)");
    for (size_t slot = 0; slot < summary->slot_count; slot++) {
        for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
            if (figure < figure_count(summary->slots[slot]))
                buffer_printf(text, ", " PACKAGE "%s.s%zu)", calls[figure], slot);
            else
                buffer_add_text(text, ", null");
        }
    }
    buffer_add_text(text, "; }) BY $0");
}

static const Plan *apply(Planner *planner, const Plan *relation, Buffer *text, Span where,
                         Error *err)
{
    const char *operation = buffer_text(text);
    const Plan *plan = NULL;
    if (relation && text->failed)
        error_no_memory(err);
    else if (relation)
        plan = planner_apply(planner, relation, operation, where, err);
    buffer_free(text);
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

static void add_column(ColumnSummary *summary, size_t number, Value figures[FIGURE_COUNT])
{
    const Field *field = &summary->schema->fields[number];
    for (size_t figure = figure_count(field->type); figure < FIGURE_COUNT; figure++)
        figures[figure] = tr_null();
    char position[32];
    snprintf(position, sizeof position, "$%zu", number);
    Value cells[] = { text_value(field->name ? field->name : position),
                      text_value(type_name(field->type)),
                      tr_long(summary->rows - figures[FIGURE_VALUES].as.integer),
                      figures[FIGURE_DISTINCT],
                      figures[FIGURE_LEAST],
                      figures[FIGURE_GREATEST],
                      rounded(figures[FIGURE_MEAN]) };
    table_add(&summary->table, cells, COUNT_OF(cells));
}

static bool take_figures(void *self, const Batch *batch)
{
    ColumnSummary *summary = self;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t number = (size_t)batch->columns[0][row].as.integer;
        summary->rows = batch->columns[1][row].as.integer;
        size_t first = 2 + FIGURE_COUNT * slot_of(summary, summary->schema->fields[number].type);
        Value figures[FIGURE_COUNT];
        for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
            figures[figure] = batch->columns[first + figure][row];
        add_column(summary, number, figures);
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
                                                              .narrowest = NARROWEST_EXTREME,
                                                              .labels = 2 } };
    for (size_t i = 0; i < relation->schema.count; i++) {
        Type type = relation->schema.fields[i].type;
        if (slot_of(summary, type) == summary->slot_count)
            summary->slots[summary->slot_count++] = slot_type(type);
    }
    Buffer cells = { 0 };
    Buffer figures = { 0 };
    write_cells(&cells, summary);
    write_figures(&figures, summary);
    const Plan *plan = apply(planner, relation, &cells, where, err);
    plan = apply(planner, plan, &figures, where, err);
    return plan ? planner_collect(planner, plan, -1, (BatchSink){ take_figures, summary }, where,
                                  err)
                : NULL;
}

bool summarize_print(ColumnSummary *summary, DisplayStyle look, Buffer *out, Error *err)
{
    for (size_t i = 0; summary->rows == 0 && i < summary->schema->count; i++)
        add_column(summary, i, (Value[FIGURE_COUNT]){ tr_long(0), tr_long(0) });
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
