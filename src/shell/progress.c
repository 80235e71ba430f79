#include "shell/progress.h"

#include "base/file.h"
#include "shell/chart.h"

#include <math.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

enum {
    BAR_WIDTH = 20
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool progress_start(ProgressBar *bar)
{
    struct stat output;
    bool to_file = fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode);
    double started = now();
    *bar = (ProgressBar){ .next_draw = started + QUIET_SECONDS,
                          .stage_started = started,
                          .shares_screen = !to_file };
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return console_takes_escapes(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp());
}

static void add_rate(Buffer *line, double rows, double seconds)
{
    static const char *const units[] = { "", "k", "M", "G" };
    double rate = rows / seconds;
    size_t unit = 0;
    for (; rate >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        rate /= 1000;
    buffer_printf(line, ", %.3g%s rows/s", rate, units[unit]);
}

static void draw(const Progress *progress, double seconds)
{
    double share = fmin(fmax(progress->share, 0), 1);
    Buffer line = { 0 };
    buffer_printf(&line, "%3.0f%% ▕", floor(share * 100));
    add_repeated(&line, " ", BAR_WIDTH - chart_add_bar(&line, share * BAR_WIDTH));
    buffer_printf(&line, "▏ stage %zu: %s%s%s", progress->stage, progress->verb,
                  progress->alias ? " " : "", progress->alias ? progress->alias : "");
    if (progress->rows > 0 && seconds > 0)
        add_rate(&line, (double)progress->rows, seconds);

    /* A line that wrapped could not be erased. */
    const char *text = buffer_text(&line);
    Buffer fitted = { 0 };
    buffer_add_text(&fitted, ERASE_LINE);
    add_fitted(&fitted, text, size_min(text_width(text), console_look(STDERR_FILENO).width - 1),
               false);
    if (!fitted.failed)
        file_write(STDERR_FILENO, fitted.bytes, fitted.length);
    buffer_free(&fitted);
    buffer_free(&line);
}

void progress_show(ProgressBar *bar, const Progress *progress)
{
    double time = now();
    if (progress->stage != bar->stage) {
        bar->stage = progress->stage;
        bar->stage_started = time;
    }
    if (progress->prints && bar->shares_screen) {
        progress_erase(bar);
    } else if (time >= bar->next_draw) {
        draw(progress, time - bar->stage_started);
        bar->drawn = true;
        bar->next_draw = time + REDRAW_SECONDS;
    }
}

void progress_erase(ProgressBar *bar)
{
    if (bar->drawn)
        file_write(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE));
    bar->drawn = false;
}
