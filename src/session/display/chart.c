#include "session/display/chart.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDEST_CHART = 100,
    SHORTEST_BARS = 4,
    WIDEST_NUMBER = 25,
};

typedef struct Bar {
    const char *label;
    const char *number;
    double size;  /* 0 for what is no finite number. */
    bool is_text; /* It is neither null nor a number. */
} Bar;

typedef struct Chart {
    size_t label_width;
    size_t number_width;
    double lowest; /* These two take in zero. */
    double highest;
    size_t room; /* Columns for the bars. */
} Chart;

size_t chart_add_bar(Buffer *out, double columns)
{
    static const char *const parts[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
    size_t eighths = (size_t)lround(columns * 8);
    add_repeated(out, "█", eighths / 8);
    buffer_add_text(out, parts[eighths % 8]);
    return (eighths + 7) / 8;
}

/* A row that is a number alone is labelled with its place. */
static const char *make_label(TextTable *table, size_t index)
{
    const TableRow *row = &table->rows[index];
    Buffer text = { 0 };
    if (row->count < 2)
        buffer_printf(&text, "%zu", index + 1);
    for (size_t i = 0; i + 1 < row->count; i++)
        buffer_printf(&text, "%s%s", i ? " " : "", row->cells[i] ? row->cells[i] : NULL_TEXT);
    const char *label = text.failed ? NULL : arena_text(&table->arena, text.bytes, text.length);
    buffer_free(&text);
    return label;
}

static Bar make_bar(TextTable *table, size_t index)
{
    const TableRow *row = &table->rows[index];
    const char *number = row->count ? row->cells[row->count - 1] : NULL;
    Bar bar = { .label = make_label(table, index), .number = number ? number : NULL_TEXT };
    char *end;
    double size = strtod(bar.number, &end);
    bar.is_text = number && end[strspn(end, " ")];
    if (isfinite(size) && !bar.is_text)
        bar.size = size;
    return bar;
}

static Chart measure(const Bar *bars, size_t count, DisplayStyle look)
{
    size_t width = look.width == SIZE_MAX ? USUAL_WIDTH : size_min(look.width, WIDEST_CHART);
    Chart chart = { 0 };
    for (const Bar *bar = bars; bar < bars + count; bar++) {
        chart.label_width = size_clamp(text_width(bar->label), chart.label_width, width / 3);
        chart.number_width = size_clamp(text_width(bar->number), chart.number_width, WIDEST_NUMBER);
        chart.lowest = fmin(chart.lowest, bar->size);
        chart.highest = fmax(chart.highest, bar->size);
    }
    size_t taken = chart.label_width + chart.number_width + 5; /* Gaps, the axis, and rounding. */
    chart.room = size_max(width, taken + SHORTEST_BARS) - taken;
    return chart;
}

/* Halves keep the range of two huge numbers finite. */
static double columns_for(const Chart *chart, double size)
{
    double half_range = chart->highest / 2 - chart->lowest / 2;
    return half_range > 0 ? fabs(size) / 2 / half_range * (double)chart->room : 0;
}

static void draw_bar(Buffer *out, const Chart *chart, const Bar *bar, DisplayStyle look)
{
    double columns = columns_for(chart, bar->size);
    size_t left_room = (size_t)lround(columns_for(chart, chart->lowest));
    size_t leftwards = bar->size < 0 ? (size_t)lround(columns) : 0;
    add_fitted(out, bar->label, chart->label_width, false);
    buffer_add_text(out, "  ");
    add_fitted(out, bar->number, chart->number_width, true);
    add_repeated(out, " ", 1 + left_room - leftwards);
    add_style(out, look, STYLE_BAR);
    add_repeated(out, "█", leftwards);
    buffer_add_text(out, "│");
    chart_add_bar(out, bar->size > 0 ? columns : 0);
    add_style(out, look, NULL);
    buffer_add_byte(out, '\n');
}

bool chart_print(TextTable *table, DisplayStyle look, Buffer *out, Error *err)
{
    if (!table_is_sound(table, err))
        return false;
    Bar *bars = ARENA_ARRAY(&table->arena, Bar, table->row_count);
    if (!bars)
        return error_no_memory(err);
    bool all_text = table->row_count > 0;
    for (size_t i = 0; i < table->row_count; i++) {
        bars[i] = make_bar(table, i);
        if (!bars[i].label)
            return error_no_memory(err);
        all_text &= bars[i].is_text;
    }
    if (all_text) {
        error_run(err, "PLOT needs a number in the last field, not \"%s\"", bars[0].number);
        return error_hint(err, CHART_HINT);
    }
    Chart chart = measure(bars, table->row_count, look);
    for (size_t i = 0; i < table->row_count; i++)
        draw_bar(out, &chart, &bars[i], look);
    return true;
}
