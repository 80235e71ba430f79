#include "session/display/log.h"

#include "base/terminal.h"
#include "session/display/console.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

bool log_open(const char *path, Error *err)
{
    Client *client = client_current();
    char room[PATH_MAX];
    const char *name = client_path(path, room);
    FILE *log = fopen(name, "ae");
    if (!log && errno == EISDIR) {
        char inside[PATH_MAX + NAME_MAX];
        snprintf(inside, sizeof inside, "%s/trotter_%lld_%d.log", name, (long long)time(NULL),
                 (int)getpid());
        log = fopen(inside, "ae");
    }
    if (!log)
        return error_system(err, "cannot open the log \"%s\"", path);
    setvbuf(log, NULL, _IOLBF, 0);
    if (client->log)
        fclose(client->log);
    client->log = log;
    log_line("Trotter " TROTTER_VERSION " started, as process %d", (int)getpid());
    return true;
}

void log_line(const char *format, ...)
{
    FILE *log = client_current()->log;
    if (!log)
        return;
    char text[4096];
    struct tm now = { 0 };
    gmtime_r(&(time_t){ time(NULL) }, &now);
    size_t length = strftime(text, sizeof text, "%FT%TZ ", &now);
    va_list args;
    va_start(args, format);
    vsnprintf(text + length, sizeof text - length, format, args);
    va_end(args);
    flockfile(log);
    terminal_print(log, text);
    fputc('\n', log);
    funlockfile(log);
}

void log_check(void)
{
    FILE *log = client_current()->log;
    if (!log || !ferror(log))
        return;
    console_notice("some of the log could not be written");
    clearerr(log);
}
