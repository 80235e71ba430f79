/* illustrate.c - finds a few input rows that give every step something to show. A trial runs the
 * plan on some of the sampled rows. Trials first take more and more rows, until every step has
 * output or the sample is used up. Then ranges of rows, each round half as long, are dropped
 * wherever the steps still show as much without them, as in delta debugging. */
#include "session/illustrate.h"

#include "base/interrupt.h"
#include "session/display/table.h"
#include "session/sample.h"

enum {
    FIRST_ROWS = 4, /* From each input, in the first trial. */
    GROWTH = 4,
    MOST_TRIALS = 1000,
    MOST_WORK = 30000000, /* Rows through a step, over all trials. */
    ROWS_SHOWN = 20,
};

/* What a step shows. */
enum {
    SHOWS_ROW = 1,
    SHOWS_SECOND_ROW = 2,
    SHOWS_MERGING = 4,
};

typedef struct Choice {
    size_t *rows; /* Of one input, in order. */
    size_t count;
} Choice;

typedef struct ExampleSearch {
    Sample sample;
    const Settings *settings;
    GuardedArena arena;
    Error *err;
    Choice *choices;      /* For each input. */
    const Plan **targets; /* For each step, as are the next two. */
    TextTable *trial;
    TextTable *best; /* From the trial of `choices`. */
    size_t trials;
    uint64_t work;
} ExampleSearch;

static bool allocate(void *argument)
{
    ExampleSearch *search = argument;
    const Sample *sample = &search->sample;
    GuardedArena *arena = &search->arena;
    search->choices = GUARDED_ARRAY(arena, Choice, sample->input_count);
    for (size_t i = 0; i < sample->input_count; i++)
        search->choices[i].rows = GUARDED_ARRAY(arena, size_t, sample->inputs[i]->count);
    search->targets = GUARDED_ARRAY(arena, const Plan *, sample->step_count);
    TextTable *tables = GUARDED_ARRAY(arena, TextTable, 2 * sample->step_count);
    search->trial = tables;
    search->best = tables + sample->step_count;
    for (size_t i = 0; i < sample->step_count; i++) {
        const Plan *step = sample->steps[i].copy;
        search->trial[i] = (TextTable){ .schema = &step->schema, .most_rows = ROWS_SHOWN };
        search->best[i] = search->trial[i];
        search->targets[i] = sample_target(arena, step, table_sink(&search->trial[i]));
    }
    return true;
}

/* ---- Trials ---- */

/* The chosen rows of one input that a trial leaves out. */
typedef struct Gap {
    size_t input;
    size_t from;
    size_t to;
} Gap;

static bool run_trial(ExampleSearch *search, Gap gap, Error *err)
{
    const Sample *sample = &search->sample;
    for (size_t i = 0; i < sample->input_count; i++) {
        SampleInput *input = sample->inputs[i];
        const Choice *choice = &search->choices[i];
        size_t count = 0;
        for (size_t at = 0; at < choice->count; at++) {
            if (i != gap.input || at < gap.from || at >= gap.to)
                input->chosen[count++] = input->tuples[choice->rows[at]];
        }
        input->chosen_count = count;
    }
    for (size_t i = 0; i < sample->step_count; i++)
        table_free(&search->trial[i]);
    bool ran = sample_run(search->targets, sample->step_count, search->settings, err);
    search->trials++;
    for (size_t i = 0; i < sample->step_count; i++)
        search->work += search->trial[i].seen;
    return ran;
}

static unsigned shown_by(const ExampleSearch *search, const TextTable *tables, size_t index)
{
    const SampleStep *step = &search->sample.steps[index];
    uint64_t rows = tables[index].seen;
    bool merged = !step->merges || rows < tables[step->input].seen;
    return (rows > 0 ? SHOWS_ROW : 0) | (rows > 1 ? SHOWS_SECOND_ROW : 0) |
           (rows > 0 && merged ? SHOWS_MERGING : 0);
}

/* Whether `a` shows something, among `kinds`, that `b` does not. */
static bool shows_more(const ExampleSearch *search, const TextTable *a, const TextTable *b,
                       unsigned kinds)
{
    for (size_t i = 0; i < search->sample.step_count; i++) {
        if (shown_by(search, a, i) & ~shown_by(search, b, i) & kinds)
            return true;
    }
    return false;
}

static bool best_shows_all(const ExampleSearch *search, unsigned kinds)
{
    for (size_t i = 0; i < search->sample.step_count; i++) {
        if (kinds & ~shown_by(search, search->best, i))
            return false;
    }
    return true;
}

static void accept_trial(ExampleSearch *search)
{
    for (size_t i = 0; i < search->sample.step_count; i++) {
        TextTable held = search->best[i];
        search->best[i] = search->trial[i];
        search->trial[i] = held;
    }
}

/* ---- The search ---- */

#define ALL_KINDS (SHOWS_ROW | SHOWS_SECOND_ROW | SHOWS_MERGING)

/* Returns whether some input has more. */
static bool choose_first(ExampleSearch *search, size_t rows)
{
    bool more = false;
    for (size_t i = 0; i < search->sample.input_count; i++) {
        Choice *choice = &search->choices[i];
        choice->count = size_min(rows, search->sample.inputs[i]->count);
        more |= choice->count < search->sample.inputs[i]->count;
        for (size_t at = 0; at < choice->count; at++)
            choice->rows[at] = at;
    }
    return more;
}

/* A user's command may have effects, so a plan that streams gets the first trial alone. */
static bool grow(ExampleSearch *search)
{
    size_t best_rows = 0;
    for (size_t rows = FIRST_ROWS;; rows *= GROWTH) {
        bool more = choose_first(search, rows);
        if (!run_trial(search, (Gap){ 0 }, search->err))
            return false;
        if (!best_rows || (shows_more(search, search->trial, search->best, ALL_KINDS) &&
                           !shows_more(search, search->best, search->trial, SHOWS_ROW))) {
            accept_trial(search);
            best_rows = rows;
        }
        if (!more || search->sample.streams || best_shows_all(search, ALL_KINDS))
            break;
    }
    choose_first(search, best_rows);
    return true;
}

static bool may_go_on(const ExampleSearch *search)
{
    return search->trials < MOST_TRIALS && search->work < MOST_WORK && !interrupt_signal() &&
           !error_failed(search->err);
}

/* Later rows go first, so that the earliest examples stay. A trial that fails on its rows, as an
 * ASSERT on a total may, just keeps its rows. */
static void drop_ranges(ExampleSearch *search, size_t input, size_t length, unsigned kinds)
{
    Choice *choice = &search->choices[input];
    for (size_t to = choice->count; to > 0 && may_go_on(search);) {
        Gap gap = { input, to - size_min(length, to), to };
        Error failure = { 0 };
        if (run_trial(search, gap, &failure) &&
            !shows_more(search, search->best, search->trial, kinds)) {
            accept_trial(search);
            memmove(choice->rows + gap.from, choice->rows + gap.to,
                    (choice->count - gap.to) * sizeof *choice->rows);
            choice->count -= gap.to - gap.from;
        }
        if (failure.by_system)
            *search->err = failure;
        to = gap.from;
    }
}

static void shrink_keeping(ExampleSearch *search, unsigned kinds)
{
    size_t longest = 0;
    for (size_t i = 0; i < search->sample.input_count; i++)
        longest = size_max(longest, search->choices[i].count);
    for (size_t length = longest; length > 1 && !search->sample.streams;) {
        length = (length + 1) / 2;
        for (size_t i = 0; i < search->sample.input_count; i++)
            drop_ranges(search, i, length, kinds);
    }
}

/* Where the rows for all kinds overflow a table, one row through each step is easier to follow. */
static bool shrink(ExampleSearch *search)
{
    shrink_keeping(search, ALL_KINDS);
    bool overflows = false;
    for (size_t i = 0; i < search->sample.step_count; i++)
        overflows |= search->best[i].seen > ROWS_SHOWN;
    if (overflows)
        shrink_keeping(search, SHOWS_ROW);
    return !error_failed(search->err) && interrupt_check(search->err);
}

static bool print_steps(ExampleSearch *search, DisplayStyle look, Buffer *out)
{
    for (size_t i = 0; i < search->sample.step_count; i++) {
        const char *alias = search->sample.steps[i].copy->alias;
        TextTable *table = &search->best[i];
        buffer_add_text(out, i ? "\n" : "");
        add_style(out, look, STYLE_STRONG);
        buffer_add_text(out, alias ? alias : "(unnamed)");
        add_style(out, look, NULL);
        buffer_add_byte(out, '\n');
        if (!table_print(table, true, look, out, search->err))
            return false;
        if (table->seen == 0 || table->seen > table->row_count)
            table_print_count(table, look, out);
    }
    if (!best_shows_all(search, SHOWS_ROW))
        buffer_printf(out, "\nSome steps get no row from the first %d rows of each input.\n",
                      search->sample.streams ? FIRST_ROWS : MOST_SAMPLED_ROWS);
    return true;
}

bool illustrate(const Plan *const *targets, size_t target_count, const Settings *settings,
                DisplayStyle look, Buffer *out, Error *err)
{
    Arena memory = { 0 };
    ExampleSearch search = { .arena.plain = &memory, .settings = settings, .err = err };
    bool done = sample_build(&search.sample, targets, target_count, &search.arena, err) &&
                sample_load(&search.sample, settings, err) &&
                guarded_run(&search.arena, allocate, &search, err) && grow(&search) &&
                shrink(&search) && print_steps(&search, look, out);
    for (size_t i = 0; search.trial && i < 2 * search.sample.step_count; i++)
        table_free(&search.trial[i]);
    sample_free(&search.sample);
    arena_free(&memory);
    return done;
}
