#include "flow/options.h"

#include "flow/support.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_JOBS = 256,
    /* Options that have no letter. */
    OPTION_MODE = 256,
    OPTION_PERIOD,
    OPTION_DATE,
    OPTION_FROM,
    OPTION_TO,
    OPTION_TREE,
    OPTION_STATE,
    OPTION_FORCE,
    OPTION_VERSION,
    OPTION_SESSION,
};

static const struct option table[] = {
    { "mode", required_argument, NULL, OPTION_MODE },
    { "period", required_argument, NULL, OPTION_PERIOD },
    { "date", required_argument, NULL, OPTION_DATE },
    { "from", required_argument, NULL, OPTION_FROM },
    { "to", required_argument, NULL, OPTION_TO },
    { "param", required_argument, NULL, 'p' },
    { "tree", required_argument, NULL, OPTION_TREE },
    { "state", required_argument, NULL, OPTION_STATE },
    { "jobs", required_argument, NULL, 'j' },
    { "force", no_argument, NULL, OPTION_FORCE },
    { "dry-run", no_argument, NULL, 'n' },
    { "verbose", no_argument, NULL, 'v' },
    { "help", no_argument, NULL, 'h' },
    { "version", no_argument, NULL, OPTION_VERSION },
    { "threads", required_argument, NULL, OPTION_SESSION },
    { "memory", required_argument, NULL, OPTION_SESSION },
    { "strict", no_argument, NULL, OPTION_SESSION },
    { "max-bad-rows", required_argument, NULL, OPTION_SESSION },
    { "define", required_argument, NULL, 'D' },
    { 0 },
};

void flow_options_print_help(void)
{
    puts("Usage: trotter-flow JOB [OPTIONS]   run a job, and first all that lies under it\n"
         "\nWhat to run:\n"
         "      --mode MODE             Needed if the job has several\n"
         "      --period PERIOD         hour, day, week or month; default: day\n"
         "      --date DATE             2024-03-04, or 2024-03-04T07; default: yesterday\n"
         "      --from DATE             Run each period from this date\n"
         "      --to DATE               The last date for --from\n"
         "  -p, --param NAME=VALUE      Give $NAME and FLOW_NAME a value\n"
         "      --tree FOLDER           Default: the working folder\n"
         "      --state FOLDER          Default: .trotter-flow in the tree\n"
         "\nHow to run it:\n"
         "  -j, --jobs N                Run up to N jobs at once; default: 1\n"
         "      --force                 Run finished jobs too\n"
         "  -n, --dry-run               Only print what would run, and why\n"
         "  -v, --verbose               Print each job as it starts, and why\n"
         "\nFor scripts, as in trotter:\n"
         "      --memory SIZE           Shared among the --jobs\n"
         "      --threads N             Default: one for each core\n"
         "      --strict                Fail on bad data instead of making it null\n"
         "      --max-bad-rows N        Fail, before storing, past N pieces of bad data\n"
         "  -D, --define KEY=VALUE      Set a property, as SET does\n"
         "\nInformation:\n"
         "  -h, --help                  Print this text\n"
         "      --version               Print the version\n"
         "\nExit status: 0 success, 2 a job failed, 4 bad command line, 6 a mistake in the tree.");
}

/* As typed; NULL if not given. */
typedef struct DateOptions {
    const char *period;
    const char *date;
    const char *from;
    const char *to;
} DateOptions;

/* At an end of a range of hours, a whole day stands for its hour `day_hour`; elsewhere that is -1.
 */
static bool read_date(const char *option, const char *text, PeriodKind kind, int day_hour,
                      FlowDate *date)
{
    bool has_hour;
    if (!date_read(text, date, &has_hour))
        return say_error("--%s needs a date such as 2024-03-04%s, not \"%s\"", option,
                         kind == PERIOD_HOUR ? "T07" : "", text);
    if (has_hour != (kind == PERIOD_HOUR) && (has_hour || day_hour < 0))
        return say_error("--period hour and a date such as 2024-03-04T07 go together");
    if (kind == PERIOD_HOUR && !has_hour)
        *date += day_hour;
    return true;
}

static bool read_periods(const DateOptions *given, PeriodRange *range)
{
    PeriodKind kind = PERIOD_HOUR;
    while (kind < PERIOD_KINDS && strcmp(period_names[kind], given->period) != 0)
        kind++;
    if (kind == PERIOD_KINDS)
        return say_error("--period is hour, day, week or month, not \"%s\"", given->period);
    range->first = (FlowPeriod){ kind, date_of_last(kind) };
    if (!given->from != !given->to || (given->from && given->date))
        return say_error("give either --date, or both --from and --to");
    if (given->from)
        return read_date("from", given->from, kind, 0, &range->first.date) &&
               read_date("to", given->to, kind, DAY_HOURS - 1, &range->last) &&
               (range->first.date <= range->last || say_error("--to is before --from"));
    if (given->date && !read_date("date", given->date, kind, -1, &range->first.date))
        return false;
    range->last = range->first.date;
    return true;
}

static bool add_param(FlowOptions *options, const char *text)
{
    const char *sign = strchr(text, '=');
    if (!sign)
        return say_error("-p needs NAME=VALUE, not \"%s\"", text);
    const char *name = lasting_printf("%.*s", (int)(sign - text), text);
    const char *fault = param_name_fault(name);
    if (fault)
        return say_error("a parameter cannot be called \"%s\": %s", name, fault);
    params_set(&options->params, name, sign + 1);
    return true;
}

static bool read_jobs(FlowOptions *options, const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    options->jobs = (size_t)count;
    return (!*end && count >= 1 && count <= MOST_JOBS) ||
           say_error("--jobs needs a whole number from 1 to %d, not \"%s\"", MOST_JOBS, text);
}

static bool forward(FlowParams *session, const char *name, const char *value)
{
    session->at = lasting_grow(session->at, session->count, sizeof *session->at);
    session->at[session->count++] = (FlowParam){ name, value };
    return true;
}

static bool apply(FlowOptions *options, DateOptions *dates, int code, const char *name)
{
    const char **texts[] = { &options->mode, &dates->period, &dates->date,   &dates->from,
                             &dates->to,     &options->tree, &options->state };
    if (code >= OPTION_MODE && code <= OPTION_STATE) {
        *texts[code - OPTION_MODE] = optarg;
        return optarg[0] || say_error("--%s needs a value", name);
    }
    options->force |= code == OPTION_FORCE;
    options->dry_run |= code == 'n';
    options->verbose |= code == 'v';
    options->help |= code == 'h';
    options->version |= code == OPTION_VERSION;
    switch (code) {
    case 1: /* No option. */
        if (options->job)
            return say_error("two jobs are named: \"%s\" and \"%s\"", options->job, optarg);
        options->job = optarg;
        return true;
    case 'p':
        return add_param(options, optarg);
    case 'j':
        return read_jobs(options, optarg);
    case 'D':
        return forward(&options->session, "define", optarg);
    case OPTION_SESSION:
        return forward(&options->session, name, optarg);
    default:
        return true;
    }
}

bool flow_options_parse(FlowOptions *options, int argc, char **argv)
{
    *options = (FlowOptions){ .jobs = 1 };
    DateOptions dates = { .period = period_names[PERIOD_DAY] };
    for (int code, index = 0, at = optind;
         (code = getopt_long(argc, argv, "-:p:j:D:nvh", table, &index)) != -1; at = optind) {
        if (code == ':')
            return say_error("%s needs a value", argv[at]);
        if (code == '?')
            return say_error("there is no option \"%s\"; --help lists them", argv[at]);
        if (!apply(options, &dates, code, table[index].name))
            return false;
    }
    while (optind < argc) {
        optarg = argv[optind++];
        if (!apply(options, &dates, 1, NULL))
            return false;
    }
    if (options->help || options->version)
        return true;
    if (!options->job)
        return say_error("name the job to run; --help has the options");
    return read_periods(&dates, &options->periods);
}
