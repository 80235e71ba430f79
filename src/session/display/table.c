#include "session/display/table.h"

#include "base/terminal.h"
#include "value/print.h"

enum {
    LONGEST_CELL = 1000,   /* Bytes of a value that are kept. */
    NARROWEST_COLUMN = 10, /* Rather than squeeze columns further, the last ones are left out. */
    COLUMN_FRAME = 3,      /* A rule and two blanks. */
};

#define TABLE_MEMORY (8 * MIB) /* Past this, no more rows are kept. */

static bool refuse_more(Buffer *buffer)
{
    (void)buffer;
    return false;
}

static const char *keep_escaped(Arena *arena, const char *text, size_t length)
{
    bool cut = length > LONGEST_CELL;
    if (cut) {
        length = LONGEST_CELL;
        while (length > LONGEST_CELL - 3 && (text[length] & 0xC0) == 0x80)
            length--;
    }
    Buffer safe = { 0 };
    terminal_escape(&safe, text, length);
    buffer_add_text(&safe, cut ? "…" : "");
    const char *kept = safe.failed ? NULL : arena_text(arena, safe.bytes, safe.length);
    buffer_free(&safe);
    return kept;
}

/* NULL when memory runs out. */
static const char *keep_printed(Arena *arena, Value value)
{
    if (type_is_text(value.type))
        return keep_escaped(arena, value.as.text, value.length);
    Buffer text = { .drain = refuse_more, .drain_at = LONGEST_CELL + 1 };
    value_print(&text, value);
    bool enough = !text.failed || text.length > LONGEST_CELL;
    const char *kept = enough ? keep_escaped(arena, text.bytes, text.length) : NULL;
    buffer_free(&text);
    return kept;
}

static bool wants_rows(const TextTable *table)
{
    return table->row_count < table->most_rows && arena_used(&table->arena) < TABLE_MEMORY &&
           !error_failed(&table->error);
}

/* The next row's cells, all null; NULL on failure. */
static const char **start_row(TextTable *table, size_t count)
{
    TableRow row = { ARENA_ARRAY(&table->arena, const char *, count + 1), count };
    if (!row.cells ||
        !ARENA_PUSH(&table->arena, table->rows, table->row_count, row, &table->error)) {
        error_no_memory(&table->error);
        return NULL;
    }
    table->width = size_max(table->width, count);
    return row.cells;
}

static void fill_cell(TextTable *table, const char **cell, Value value)
{
    if (value.type == TR_NULL)
        return;
    *cell = keep_printed(&table->arena, value);
    if (!*cell)
        error_no_memory(&table->error);
}

static void keep_row(TextTable *table, const Value *fields, size_t count)
{
    const char **cells = start_row(table, count);
    for (size_t i = 0; cells && i < count; i++)
        fill_cell(table, &cells[i], fields[i]);
}

void table_add(TextTable *table, const Value *fields, size_t count)
{
    table->seen++;
    if (wants_rows(table))
        keep_row(table, fields, count);
}

static bool add_batch(void *self, const Batch *batch)
{
    TextTable *table = self;
    table->seen += batch->rows;
    for (size_t row = 0; row < batch->rows && wants_rows(table); row++) {
        if (!schema_is_known(table->schema)) {
            keep_row(table, batch->columns[0][row].as.fields, batch->columns[0][row].length);
            continue;
        }
        const char **cells = start_row(table, batch->width);
        for (size_t i = 0; cells && i < batch->width; i++)
            fill_cell(table, &cells[i], batch->columns[i][row]);
    }
    return true;
}

BatchSink table_sink(TextTable *table)
{
    return (BatchSink){ add_batch, table };
}

void table_free(TextTable *table)
{
    arena_free(&table->arena);
    *table = (TextTable){ .schema = table->schema, .most_rows = table->most_rows };
}

bool table_is_sound(const TextTable *table, Error *err)
{
    return !error_failed(&table->error) || error_no_memory(err);
}

/* ---- Drawing ---- */

typedef struct ColumnLayout {
    TableRow names;
    TableRow types;
    size_t *widths;
    bool *numeric;
    size_t shown; /* Columns that fit. */
    DisplayStyle look;
} ColumnLayout;

static const char *cell_text(const TableRow *row, size_t column)
{
    if (column >= row->count)
        return "";
    return row->cells[column] ? row->cells[column] : NULL_TEXT;
}

static bool measure_column(TextTable *table, ColumnLayout *layout, size_t column, bool typed)
{
    Field field =
        schema_is_known(table->schema) ? table->schema->fields[column] : field_of(TR_BYTEARRAY);
    const char *name = field.name ? keep_escaped(&table->arena, field.name, strlen(field.name))
                                  : arena_printf(&table->arena, "$%zu", column);
    if (!name)
        return false;
    layout->names.cells[column] = name;
    layout->types.cells[column] = typed ? type_name(field.type) : "";
    layout->numeric[column] = type_is_number(field.type);
    size_t width = size_max(text_width(name), text_width(layout->types.cells[column]));
    for (size_t row = 0; row < table->row_count; row++)
        width = size_max(width, text_width(cell_text(&table->rows[row], column)));
    layout->widths[column] = width;
    return true;
}

static bool measure(TextTable *table, ColumnLayout *layout, bool typed)
{
    Arena *arena = &table->arena;
    size_t count = schema_is_known(table->schema) ? table->schema->count : table->width;
    layout->names = (TableRow){ ARENA_ARRAY(arena, const char *, count), count };
    layout->types = (TableRow){ ARENA_ARRAY(arena, const char *, count), count };
    layout->widths = ARENA_ARRAY(arena, size_t, count);
    layout->numeric = ARENA_ARRAY(arena, bool, count);
    layout->shown = count;
    bool measured = layout->names.cells && layout->types.cells && layout->widths && layout->numeric;
    for (size_t column = 0; measured && column < count; column++)
        measured = measure_column(table, layout, column, typed);
    return measured;
}

/* A number is never cut, as its start alone would mislead. */
static size_t capped_width(const ColumnLayout *layout, size_t column, size_t cap)
{
    size_t width = layout->widths[column];
    return layout->numeric[column] ? width : size_min(width, cap);
}

/* The columns that fit when none is wider than `cap`. */
static size_t columns_fitting(const ColumnLayout *layout, size_t cap)
{
    size_t total = 1;
    size_t count = 0;
    for (; count < layout->shown; count++) {
        total += capped_width(layout, count, cap) + COLUMN_FRAME;
        if (total > layout->look.width)
            break;
    }
    return count;
}

/* Keeps as many columns as can be read, and narrows the widest of them until they fit. */
static void fit(ColumnLayout *layout)
{
    if (columns_fitting(layout, SIZE_MAX) == layout->shown)
        return;
    layout->shown = size_max(columns_fitting(layout, NARROWEST_COLUMN), 1);
    size_t cap = layout->look.width;
    while (cap > 1 && columns_fitting(layout, cap) < layout->shown)
        cap--;
    for (size_t column = 0; column < layout->shown; column++)
        layout->widths[column] = capped_width(layout, column, cap);
}

static void draw_rule(Buffer *out, const ColumnLayout *layout, const char *left,
                      const char *between, const char *right)
{
    for (size_t column = 0; column < layout->shown; column++) {
        buffer_add_text(out, column ? between : left);
        add_repeated(out, "─", layout->widths[column] + 2);
    }
    buffer_printf(out, "%s\n", right);
}

static void draw_row(Buffer *out, const ColumnLayout *layout, const TableRow *row,
                     const char *style)
{
    for (size_t column = 0; column < layout->shown; column++) {
        bool is_null = column < row->count && !row->cells[column];
        const char *cell_style = is_null ? STYLE_FAINT : style;
        buffer_add_text(out, column ? " │ " : "│ ");
        if (cell_style)
            add_style(out, layout->look, cell_style);
        add_fitted(out, cell_text(row, column), layout->widths[column], layout->numeric[column]);
        if (cell_style)
            add_style(out, layout->look, NULL);
    }
    buffer_add_text(out, " │\n");
}

bool table_print(TextTable *table, bool typed, DisplayStyle look, Buffer *out, Error *err)
{
    ColumnLayout layout = { .look = look };
    if (!table_is_sound(table, err))
        return false;
    if (!measure(table, &layout, typed))
        return error_no_memory(err);
    if (layout.shown == 0)
        return true;
    fit(&layout);
    draw_rule(out, &layout, "┌", "┬", "┐");
    draw_row(out, &layout, &layout.names, STYLE_STRONG);
    if (typed)
        draw_row(out, &layout, &layout.types, STYLE_FAINT);
    if (table->row_count > 0)
        draw_rule(out, &layout, "├", "┼", "┤");
    for (size_t row = 0; row < table->row_count; row++)
        draw_row(out, &layout, &table->rows[row], NULL);
    draw_rule(out, &layout, "└", "┴", "┘");
    if (layout.shown < layout.names.count)
        buffer_printf(out, "%zu of %zu columns fit\n", layout.shown, layout.names.count);
    return true;
}

void table_print_count(const TextTable *table, DisplayStyle look, Buffer *out)
{
    bool more = table->seen > table->row_count;
    add_style(out, look, STYLE_FAINT);
    buffer_printf(out, "%s%zu row%s%s", more ? "the first " : "", table->row_count,
                  table->row_count == 1 ? "" : "s", more ? "; there are more" : "");
    add_style(out, look, NULL);
    buffer_add_byte(out, '\n');
}
