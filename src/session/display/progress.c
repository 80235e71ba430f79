#include "session/display/progress.h"

#include "base/file.h"
#include "base/threads.h"
#include "session/display/chart.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1

enum {
    BAR_WIDTH = 20
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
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

static void draw(ProgressBar *bar)
{
    double time = now();
    double share = fmin(fmax(bar->latest.share, 0), 1);
    Buffer line = { 0 };
    buffer_printf(&line, "%3.0f%% ▕", floor(share * 100));
    add_repeated(&line, " ", BAR_WIDTH - chart_add_bar(&line, share * BAR_WIDTH));
    buffer_printf(&line, "▏ %.0fs, %s", time - bar->started, bar->activity);
    if (bar->latest.rows > 0 && time > bar->stage_started)
        add_rate(&line, (double)bar->latest.rows, time - bar->stage_started);

    /* A line that wrapped could not be erased. */
    const char *text = buffer_text(&line);
    size_t width = size_min(text_width(text), console_look(client_current()->reports.fd).width - 1);
    Buffer fitted = { 0 };
    buffer_add_text(&fitted, ERASE_LINE);
    add_fitted(&fitted, text, width, false);
    bar->drawn |=
        !fitted.failed && file_write(client_current()->reports.fd, fitted.bytes, fitted.length);
    buffer_free(&fitted);
    buffer_free(&line);
}

static void erase(ProgressBar *bar)
{
    if (bar->drawn)
        file_write(client_current()->reports.fd, ERASE_LINE, strlen(ERASE_LINE));
    bar->drawn = false;
}

static bool is_hidden(const ProgressBar *bar)
{
    pid_t foreground = tcgetpgrp(client_current()->reports.fd);
    return (bar->latest.prints && bar->shares_screen) ||
           (foreground >= 0 && foreground != getpgrp());
}

static void *paint(void *argument)
{
    ProgressBar *bar = argument;
    /* A signal should reach a thread that it can wake. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);

    pthread_mutex_lock(&bar->lock);
    while (!bar->stopping) {
        double due = fmax(now() + REDRAW_SECONDS, bar->started + QUIET_SECONDS);
        struct timespec deadline = { (time_t)due, (long)(fmod(due, 1) * 1e9) };
        if (pthread_cond_timedwait(&bar->stopped, &bar->lock, &deadline) != 0 && !is_hidden(bar))
            draw(bar);
    }
    erase(bar);
    pthread_mutex_unlock(&bar->lock);
    return NULL;
}

bool progress_start(ProgressBar *bar)
{
    *bar = (ProgressBar){ .lock = PTHREAD_MUTEX_INITIALIZER, .activity = "starting" };
    if (!console_takes_escapes(client_current()->reports.fd))
        return false;
    struct stat output;
    bar->shares_screen =
        fstat(client_current()->results.fd, &output) != 0 || !S_ISREG(output.st_mode);
    bar->started = now();
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&bar->stopped, &steady);
    pthread_condattr_destroy(&steady);
    bar->running = thread_start(&bar->painter, paint, bar);
    return bar->running;
}

void progress_update(ProgressBar *bar, const Progress *progress)
{
    pthread_mutex_lock(&bar->lock);
    if (progress->stage != bar->latest.stage) {
        bar->stage_started = now();
        snprintf(bar->activity, sizeof bar->activity, "stage %zu: %s%s%s", progress->stage,
                 progress->verb, progress->alias ? " " : "",
                 progress->alias ? progress->alias : "");
    }
    bar->latest = *progress;
    if (progress->prints && bar->shares_screen)
        erase(bar);
    pthread_mutex_unlock(&bar->lock);
}

void progress_stop(ProgressBar *bar)
{
    if (!bar->running)
        return;
    pthread_mutex_lock(&bar->lock);
    bar->stopping = true;
    pthread_cond_signal(&bar->stopped);
    pthread_mutex_unlock(&bar->lock);
    pthread_join(bar->painter, NULL);
    pthread_cond_destroy(&bar->stopped);
}
