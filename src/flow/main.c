/* trotter-flow runs a tree of jobs for a period: it reads the tree (tree.h), expands it to tasks
 * (plan.h), and runs those that are out of date (run.h, state.h), each in a worker (worker.h). */
#include "cli/descriptors.h"
#include "cli/signals.h"
#include "flow/document.h"
#include "flow/run.h"
#include "flow/script.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* Each path on the command line is meant from the folder in which we were started. */
static bool enter_tree(const FlowOptions *options, FlowState *state)
{
    char started_in[PATH_MAX];
    char tree[PATH_MAX];
    if (!getcwd(started_in, sizeof started_in))
        return say_error("cannot find the working folder: %s", strerror(errno));
    const char *folder = options->tree ? options->tree : ".";
    if (chdir(folder) != 0 || !getcwd(tree, sizeof tree) || setenv("PWD", tree, 1) != 0)
        return say_error("cannot enter the tree \"%s\": %s", folder, strerror(errno));
    if (!options->state)
        state->folder = lasting_printf("%s/.trotter-flow", tree);
    else if (options->state[0] != '/')
        state->folder = lasting_printf("%s/%s", started_in, options->state);
    else
        state->folder = options->state;
    return true;
}

static FlowMode *choose_mode(const FlowJob *job, const char *name)
{
    FlowMode *mode = name ? job_mode(job, name) : job->mode_count == 1 ? job->modes : NULL;
    if (mode || job->is_faulty)
        return mode;
    if (name)
        say_error("the job \"%s\" has no mode \"%s\"", job->name, name);
    else
        say_error("the job \"%s\" has several modes, so give --mode", job->name);
    job_suggest_mode(job, name);
    return NULL;
}

static int run_tree(FlowTree *tree, const FlowOptions *options, FlowState *state)
{
    const char *fault = job_name_fault(options->job);
    if (fault) {
        say_error("%s", fault);
        tree_suggest_job(options->job);
        return EXIT_BAD_USAGE;
    }
    FlowPlan plan = { options, tree,
                      .root = choose_mode(tree_job(tree, options->job), options->mode) };
    if (plan.root)
        tree_link(tree, plan.root);
    if (mistake_count() > 0)
        return EXIT_BAD_TREE;
    int status = plan.root ? plan_tasks(&plan) : EXIT_BAD_USAGE;
    if (status != 0)
        return status;
    return options->dry_run ? print_plan(&plan, state) : run_plan(&plan, state);
}

int main(int argc, char **argv)
{
    descriptors_fill_standard();
    setvbuf(stderr, NULL, _IOLBF, 0);
    json_set_alloc_funcs(checked_malloc, free);
    FlowOptions options;
    if (!flow_options_parse(&options, argc, argv))
        return EXIT_BAD_USAGE;
    if (options.help)
        flow_options_print_help();
    else if (options.version)
        puts("trotter-flow " TROTTER_VERSION);
    if (options.help || options.version)
        return fflush(stdout) == 0 ? 0 : EXIT_JOB_FAILED;

    FlowState state = { 0 };
    if (!enter_tree(&options, &state) || !script_accepts(&options))
        return EXIT_BAD_USAGE;
    FlowTree tree;
    tree_open(&tree);
    int status = run_tree(&tree, &options, &state);
    tree_close(&tree);
    if (signals_pending())
        signals_die_by(signals_pending());
    return status;
}
