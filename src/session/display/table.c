#include "session/display/table.h"

#include "base/terminal.h"
#include "value/print.h"

enum {
    LONGEST_CELL = 1000, /* Bytes of a value that are kept. */
    NARROWEST_TEXT = 20, /* Rather than cut text further, rows are drawn as blocks. */
    COLUMN_FRAME = 3,    /* A rule and two blanks. */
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
    *table = (TextTable){ .schema = table->schema,
                          .most_rows = table->most_rows,
                          .narrowest = table->narrowest,
                          .labels = table->labels };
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
    size_t *least_widths;
    bool *numeric;
    size_t count;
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
    size_t least = size_max(width, table->narrowest ? table->narrowest : NARROWEST_TEXT);
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = cell_text(&table->rows[row], column);
        width = size_max(width, text_width(text));
        /* A number is never cut, as its start alone would mislead. */
        if (!text[strspn(text, "0123456789+-.E")])
            least = size_max(least, strlen(text));
    }
    layout->widths[column] = width;
    layout->least_widths[column] = column < table->labels ? width : least;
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
    layout->least_widths = ARENA_ARRAY(arena, size_t, count);
    layout->count = count;
    bool measured = layout->names.cells && layout->types.cells && layout->widths &&
                    layout->least_widths && layout->numeric;
    for (size_t column = 0; measured && column < count; column++)
        measured = measure_column(table, layout, column, typed);
    return measured;
}

static size_t capped_width(const ColumnLayout *layout, size_t column, size_t cap)
{
    return size_min(layout->widths[column], size_max(cap, layout->least_widths[column]));
}

static bool fits(const ColumnLayout *layout, size_t cap)
{
    size_t total = 1;
    for (size_t column = 0; column < layout->count; column++)
        total += capped_width(layout, column, cap) + COLUMN_FRAME;
    return total <= layout->look.width;
}

/* Narrows the widest columns until all fit. False if they would then be too narrow to read. */
static bool fit(ColumnLayout *layout)
{
    if (fits(layout, SIZE_MAX))
        return true;
    if (!fits(layout, 0))
        return false;
    size_t cap = layout->look.width;
    while (!fits(layout, cap))
        cap--;
    for (size_t column = 0; column < layout->count; column++)
        layout->widths[column] = capped_width(layout, column, cap);
    return true;
}

static void draw_rule(Buffer *out, const ColumnLayout *layout, const char *left,
                      const char *between, const char *right)
{
    for (size_t column = 0; column < layout->count; column++) {
        buffer_add_text(out, column ? between : left);
        add_repeated(out, "─", layout->widths[column] + 2);
    }
    buffer_printf(out, "%s\n", right);
}

static void draw_cell(Buffer *out, DisplayStyle look, const TableRow *row, size_t column,
                      const char *style, size_t width, bool to_the_right)
{
    if (column < row->count && !row->cells[column])
        style = STYLE_FAINT;
    if (style)
        add_style(out, look, style);
    add_fitted(out, cell_text(row, column), width, to_the_right);
    if (style)
        add_style(out, look, NULL);
}

static void draw_row(Buffer *out, const ColumnLayout *layout, const TableRow *row,
                     const char *style)
{
    for (size_t column = 0; column < layout->count; column++) {
        buffer_add_text(out, column ? " │ " : "│ ");
        draw_cell(out, layout->look, row, column, style, layout->widths[column],
                  layout->numeric[column]);
    }
    buffer_add_text(out, " │\n");
}

static size_t widest_cell(const TableRow *row)
{
    size_t widest = 0;
    for (size_t column = 0; column < row->count; column++)
        widest = size_max(widest, text_width(row->cells[column]));
    return widest;
}

/* A line for each field. With no rows, one block shows the names. The terminal folds long values.
 */
static void draw_blocks(Buffer *out, const ColumnLayout *layout, const TextTable *table)
{
    DisplayStyle look = layout->look;
    size_t name_width = widest_cell(&layout->names);
    size_t type_width = widest_cell(&layout->types);
    for (size_t i = 0; i < size_max(table->row_count, 1); i++) {
        const TableRow *row = table->row_count ? &table->rows[i] : &(TableRow){ 0 };
        char title[32] = "";
        if (table->row_count > 0)
            snprintf(title, sizeof title, "── %zu ", i + 1);
        buffer_add_text(out, title);
        add_repeated(out, "─", look.width - size_min(look.width, text_width(title)));
        buffer_add_byte(out, '\n');
        for (size_t column = 0; column < (table->row_count ? row->count : layout->count);
             column++) {
            draw_cell(out, look, &layout->names, column, STYLE_STRONG, name_width + 1, false);
            if (type_width > 0)
                draw_cell(out, look, &layout->types, column, STYLE_FAINT, type_width + 1, false);
            buffer_add_text(out, "│ ");
            draw_cell(out, look, row, column, NULL, text_width(cell_text(row, column)), false);
            buffer_add_byte(out, '\n');
        }
    }
}

bool table_print(TextTable *table, bool typed, DisplayStyle look, Buffer *out, Error *err)
{
    ColumnLayout layout = { .look = look };
    if (!table_is_sound(table, err))
        return false;
    if (!measure(table, &layout, typed))
        return error_no_memory(err);
    if (layout.count == 0)
        return true;
    if (!fit(&layout)) {
        draw_blocks(out, &layout, table);
        return true;
    }
    draw_rule(out, &layout, "┌", "┬", "┐");
    draw_row(out, &layout, &layout.names, STYLE_STRONG);
    if (typed)
        draw_row(out, &layout, &layout.types, STYLE_FAINT);
    if (table->row_count > 0)
        draw_rule(out, &layout, "├", "┼", "┤");
    for (size_t row = 0; row < table->row_count; row++)
        draw_row(out, &layout, &table->rows[row], NULL);
    draw_rule(out, &layout, "└", "┴", "┘");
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
