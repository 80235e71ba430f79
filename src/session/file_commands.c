/* file_commands.c - each command is a row of a table: its usage line, which also lists the options
 * that it takes, a callback for all of its paths together, and one for each path. Words are checked
 * when the script is planned, and globs are expanded when the command runs. */
#include "session/file_commands.h"

#include "base/interrupt.h"
#include "base/terminal.h"
#include "session/display/console.h"
#include "session/files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FORCE = 1 << 0, /* A missing path is no error, or an existing file is replaced. */
    RECURSE = 1 << 1,
    ANNOUNCE = 1 << 2, /* Prints what it removes. */
    LITERAL = 1 << 3,  /* Its paths are no globs, and need not exist. */
    HAS_GOAL = 1 << 5, /* The last path is where the others go. */
    FOLDER = 1 << 6,   /* What -test asks for; -ls shows a folder, not its entries. */
    PLAIN = 1 << 7,
    EMPTY = 1 << 8,
    HAS_MODE = 1 << 9,   /* The first word is a mode in octal. */
    HAS_COUNT = 1 << 10, /* The first word is a number of copies. */
    SUMMED = 1 << 11,
    LINE_BREAKS = 1 << 12, /* One follows each file that is merged. */
    FROM_LOCAL = 1 << 13,  /* Relative paths are local, wherever `cd` has gone. */
    TO_LOCAL = 1 << 14,
};

typedef struct Work {
    unsigned flags;
    Words paths; /* With globs expanded. */
    const char *goal;
    mode_t mode;
    const Settings *settings;
    Arena arena;
    Error *err;
} Work;

typedef struct FileCommand {
    const char *usage; /* Starts with its name, which has a dash if it follows `fs`. */
    bool (*each)(Work *work, const char *path);
    bool (*whole)(Work *work); /* Comes first. Either or both may be NULL. */
    unsigned flags;
    const char *usual; /* The path that stands in for none. */
} FileCommand;

/* A command as it was written, less its options. */
typedef struct FileRequest {
    const FileCommand *command;
    unsigned flags;
    size_t first_path; /* Among the command's words. */
    mode_t mode;
} FileRequest;

static bool print_line(Work *work, const char *before, const char *path, const char *after)
{
    Buffer line = { 0 };
    buffer_add_text(&line, before);
    terminal_escape(&line, path, strlen(path));
    buffer_printf(&line, "%s\n", after);
    return console_flush(&line, work->err);
}

/* ---- Looking ---- */

static bool list_path(Work *work, const char *path);

static bool list_entry(Work *work, const char *path)
{
    TrFileInfo info;
    if (!fs_stat(path, false, &info))
        return files_fail(work->err, "list", path);
    bool descends = info.kind == TR_KIND_FOLDER && (work->flags & RECURSE);
    TrFileInfo target;
    if (info.kind == TR_KIND_LINK && fs_stat(path, true, &target))
        info = target;
    char size[32] = "\t<dir>";
    if (info.kind != TR_KIND_FOLDER)
        snprintf(size, sizeof size, "\t%llu", (unsigned long long)info.size);
    return print_line(work, "", path, size) && (!descends || list_path(work, path));
}

/* The limit on a path's length bounds the recursion. */
static bool list_path(Work *work, const char *path)
{
    if (!fs_is_folder(path) || (work->flags & FOLDER))
        return list_entry(work, path);
    Words entries = { 0 };
    bool listed = files_list(path, &entries, &work->arena, work->err);
    for (size_t i = 0; listed && i < entries.count; i++)
        listed = interrupt_check(work->err) && list_entry(work, entries.at[i]);
    return listed;
}

/* Replaces each folder with the files directly in it, less the hidden ones. */
static bool open_folders(Work *work)
{
    Words files = { 0 };
    for (size_t i = 0; i < work->paths.count; i++) {
        Words entries = { &work->paths.at[i], 1 };
        bool is_folder = fs_is_folder(entries.at[0]);
        if (is_folder) {
            entries = (Words){ 0 };
            if (!files_list(work->paths.at[i], &entries, &work->arena, work->err))
                return false;
        }
        for (size_t e = 0; e < entries.count; e++) {
            const char *path = entries.at[e];
            if (is_folder && (strchr("._", *path_base_name(path)) || fs_is_folder(path)))
                continue;
            if (!ARENA_PUSH(&work->arena, files.at, files.count, path, work->err))
                return false;
        }
    }
    work->paths = files;
    return true;
}

static bool print_file(Work *work, const char *path)
{
    return files_print(path, 0, NULL, work->err);
}

static bool print_text(Work *work, const char *path)
{
    return files_print(path, 0, work->settings, work->err);
}

static bool print_tail(Work *work, const char *path)
{
    return files_print(path, KIB, NULL, work->err);
}

static bool print_counts(Work *work, const char *path)
{
    DiskUsage usage = { 0 };
    if (!files_measure(path, &usage, &work->arena, work->err))
        return false;
    char counts[80];
    snprintf(counts, sizeof counts, "%12lld %12lld %18lld ", usage.folders, usage.files,
             usage.bytes);
    return print_line(work, counts, path, "");
}

static bool print_sizes(Work *work, const char *path)
{
    bool opens = fs_is_folder(path) && !(work->flags & SUMMED);
    Words entries = opens ? (Words){ 0 } : (Words){ &path, 1 };
    bool printed = !opens || files_list(path, &entries, &work->arena, work->err);
    for (size_t i = 0; printed && i < entries.count; i++) {
        DiskUsage usage = { 0 };
        printed = files_measure(entries.at[i], &usage, &work->arena, work->err);
        char size[32];
        snprintf(size, sizeof size, "%lld  ", usage.bytes);
        printed = printed && print_line(work, size, entries.at[i], "");
    }
    return printed;
}

static bool print_working_folder(Work *work)
{
    return *fs_working_folder() ? print_line(work, "", fs_working_folder(), "")
                                : error_run(work->err, "cannot find the working folder");
}

static bool test_path(Work *work, const char *path)
{
    TrFileInfo info;
    if (!fs_stat(path, true, &info))
        return files_fail(work->err, "find", path);
    const char *wanted = NULL;
    if ((work->flags & FOLDER) && info.kind != TR_KIND_FOLDER)
        wanted = "a folder";
    else if ((work->flags & PLAIN) && info.kind != TR_KIND_FILE)
        wanted = "a plain file";
    else if ((work->flags & EMPTY) && info.size > 0)
        wanted = "empty";
    return !wanted || error_run(work->err, "\"%s\" is not %s", path, wanted);
}

/* ---- Changing ---- */

static bool change_folder(Work *work, const char *path)
{
    return fs_change_folder(path) || files_fail(work->err, "change to", path);
}

static bool make_folder(Work *work, const char *path)
{
    return files_make_folder(path, work->err);
}

static bool make_empty_file(Work *work, const char *path)
{
    work->flags |= PLAIN | EMPTY;
    if (fs_exists(path))
        return test_path(work, path);
    return files_merge(&(Words){ 0 }, "", path, work->err);
}

static bool change_mode(Work *work, const char *path)
{
    TrFileInfo own;
    char room[PATH_MAX];
    if (path_root_length(path))
        return error_run(work->err, "cannot change the mode of \"%s\": it is not local", path);
    if (!fs_stat(path, false, &own) || chmod(client_path(path, room), work->mode) != 0)
        return files_fail(work->err, "change the mode of", path);
    Words entries = { 0 };
    bool changed = own.kind != TR_KIND_FOLDER || !(work->flags & RECURSE) ||
                   files_list(path, &entries, &work->arena, work->err);
    for (size_t i = 0; changed && i < entries.count; i++) {
        bool is_link = fs_stat(entries.at[i], false, &own) && own.kind == TR_KIND_LINK;
        changed = is_link || change_mode(work, entries.at[i]);
    }
    return changed;
}

/* All the paths are looked at before any is touched. */
static bool refuse_protected(Work *work)
{
    for (size_t i = 0; i < work->paths.count; i++) {
        const char *protection = files_protection(work->paths.at[i]);
        if (protection) {
            return error_run(work->err, "refusing to remove \"%s\": it is %s", work->paths.at[i],
                             protection);
        }
    }
    return true;
}

static bool remove_path(Work *work, const char *path)
{
    TrFileInfo info;
    if (!fs_stat(path, false, &info)) {
        if ((work->flags & FORCE) && (errno == ENOENT || errno == ENOTDIR))
            return true;
        files_fail(work->err, "remove", path);
        return strpbrk(path, "*?[{") && error_hint(work->err, "For a glob, use fs -rm -r.");
    }
    if (info.kind == TR_KIND_FOLDER && !(work->flags & RECURSE)) {
        error_run(work->err, "cannot remove \"%s\": it is a folder", path);
        return error_hint(work->err, "Add -r to remove it with all that it holds.");
    }
    return files_remove(path, work->err) &&
           (!(work->flags & ANNOUNCE) || print_line(work, "Deleted ", path, ""));
}

static bool remove_empty_folder(Work *work, const char *path)
{
    TrFileInfo info;
    bool found = fs_stat(path, false, &info);
    errno = found ? ENOTDIR : errno;
    return (found && info.kind == TR_KIND_FOLDER && fs_remove(path, false)) ||
           files_fail(work->err, "remove the folder", path);
}

static bool check_goal(Work *work)
{
    return work->paths.count < 2 || fs_is_folder(work->goal) ||
           error_run(work->err, "\"%s\" must be a folder, to take several files", work->goal);
}

static bool check_move(Work *work)
{
    return refuse_protected(work) && check_goal(work);
}

/* Into the goal if that is a folder, and otherwise onto it. NULL after an error. */
static const char *destination(Work *work, const char *path)
{
    const char *to = work->goal;
    if (fs_is_folder(to))
        to = arena_printf(&work->arena, "%s/%s", to, path_base_name(path));
    if (!to)
        error_no_memory(work->err);
    else if (!(work->flags & FORCE) && fs_exists(to))
        error_run(work->err, "\"%s\" already exists", to);
    return error_failed(work->err) ? NULL : to;
}

static bool copy_path(Work *work, const char *path)
{
    const char *to = destination(work, path);
    return to && files_copy(path, to, work->err);
}

static bool move_path(Work *work, const char *path)
{
    const char *to = destination(work, path);
    return to && files_move(path, to, work->err);
}

static bool merge_files(Work *work)
{
    const char *ending = work->flags & LINE_BREAKS ? "\n" : "";
    return open_folders(work) && files_merge(&work->paths, ending, work->goal, work->err);
}

/* ---- The table ---- */

#define HOME_FOLDER "$HOME"

static const FileCommand file_commands[] = {
    { "ls", list_path, NULL, 0, "." },
    { "cat", print_file, open_folders, 0, NULL },
    { "pwd", NULL, print_working_folder, LITERAL, "/" },
    { "cd", change_folder, NULL, LITERAL, HOME_FOLDER },
    { "mkdir", make_folder, NULL, LITERAL, NULL },
    { "cp", copy_path, check_goal, HAS_GOAL | FORCE, NULL },
    { "copyFromLocal", copy_path, check_goal, HAS_GOAL | FROM_LOCAL | FORCE, NULL },
    { "copyToLocal", copy_path, check_goal, HAS_GOAL | TO_LOCAL | FORCE, NULL },
    { "mv", move_path, check_move, HAS_GOAL | FORCE, NULL },
    { "rm", remove_path, refuse_protected, LITERAL | RECURSE, NULL },
    { "rmf", remove_path, refuse_protected, LITERAL | RECURSE | FORCE, NULL },

    { "-cat PATH...", print_file, open_folders, 0, NULL },
    { "-chmod [-R] OCTAL PATH...", change_mode, NULL, HAS_MODE, NULL },
    { "-copyFromLocal [-f] FROM... TO", copy_path, check_goal, HAS_GOAL | FROM_LOCAL, NULL },
    { "-copyToLocal [-f] FROM... TO", copy_path, check_goal, HAS_GOAL | TO_LOCAL, NULL },
    { "-count [-h] PATH...", print_counts, NULL, 0, NULL },
    { "-cp [-f] FROM... TO", copy_path, check_goal, HAS_GOAL, NULL },
    { "-du [-s] [-h] [PATH...]", print_sizes, NULL, 0, "." },
    { "-dus [-h] [PATH...]", print_sizes, NULL, SUMMED, "." },
    { "-get [-f] FROM... TO", copy_path, check_goal, HAS_GOAL | TO_LOCAL, NULL },
    { "-getmerge [-nl] FROM... FILE", NULL, merge_files, HAS_GOAL | TO_LOCAL, NULL },
    { "-ls [-d] [-R] [-h] [PATH...]", list_path, NULL, 0, "." },
    { "-lsr [PATH...]", list_path, NULL, RECURSE, "." },
    { "-mkdir [-p] FOLDER...", make_folder, NULL, LITERAL, NULL },
    { "-moveFromLocal FROM... TO", move_path, check_move, HAS_GOAL | FROM_LOCAL, NULL },
    { "-mv FROM... TO", move_path, check_move, HAS_GOAL, NULL },
    { "-put [-f] FROM... TO", copy_path, check_goal, HAS_GOAL | FROM_LOCAL, NULL },
    { "-rm [-r] [-R] [-f] [-skipTrash] PATH...", remove_path, refuse_protected, ANNOUNCE, NULL },
    { "-rmdir FOLDER...", remove_empty_folder, refuse_protected, 0, NULL },
    { "-rmr [-f] [-skipTrash] PATH...", remove_path, refuse_protected, ANNOUNCE | RECURSE, NULL },
    { "-setrep [-R] [-w] COPIES PATH...", NULL, NULL, HAS_COUNT, NULL },
    { "-tail FILE...", print_tail, NULL, 0, NULL },
    { "-test [-e] [-d] [-f] [-z] PATH", test_path, NULL, 0, NULL },
    { "-text PATH...", print_text, open_folders, 0, NULL },
    { "-touchz FILE...", make_empty_file, NULL, LITERAL, NULL },
};

const char *fs_usage(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(file_commands); i++) {
        if (file_commands[i].usage[0] == '-' && index-- == 0)
            return file_commands[i].usage;
    }
    return NULL;
}

static const FileCommand *find_command(const char *name, bool after_fs)
{
    for (size_t i = 0; i < COUNT_OF(file_commands); i++) {
        const char *usage = file_commands[i].usage;
        size_t length = strcspn(usage, " ");
        if ((usage[0] == '-') == after_fs && strlen(name) == length && !memcmp(name, usage, length))
            return &file_commands[i];
    }
    return NULL;
}

/* A command takes the options that its usage shows. Those not listed here change nothing. */
static bool add_option(FileRequest *request, const char *option)
{
    static const struct {
        const char *option;
        unsigned flags;
    } meanings[] = {
        { "-r", RECURSE }, { "-R", RECURSE }, { "-f", FORCE | PLAIN }, { "-d", FOLDER },
        { "-z", EMPTY },   { "-s", SUMMED },  { "-nl", LINE_BREAKS },
    };
    char shown[32];
    snprintf(shown, sizeof shown, "[%s]", option);
    if (!strstr(request->command->usage, shown))
        return false;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        request->flags |= strcmp(option, meanings[i].option) == 0 ? meanings[i].flags : 0;
    return true;
}

static bool read_fs_words(const QueuedCommand *queued, FileRequest *request, Error *err)
{
    const Words *words = &queued->words;
    size_t at = 1;
    for (; at < words->count && words->at[at][0] == '-'; at++) {
        if (!add_option(request, words->at[at]))
            return error_script(err, command_word_span(queued, at), "fs %s has no option \"%s\"",
                                words->at[0], words->at[at]);
    }
    if ((request->flags & HAS_MODE) && at < words->count) {
        char *end;
        unsigned long mode = strtoul(words->at[at], &end, 8);
        if (*end || end == words->at[at] || mode > ALLPERMS)
            return error_script(err, command_word_span(queued, at), "\"%s\" is not a mode in octal",
                                words->at[at]);
        request->mode = (mode_t)mode;
        at++;
    }
    if ((request->flags & HAS_COUNT) && at < words->count) {
        if (words->at[at][strspn(words->at[at], "0123456789")])
            return error_script(err, command_word_span(queued, at),
                                "\"%s\" is not a number of copies", words->at[at]);
        at++;
    }
    request->first_path = at;
    size_t least = request->flags & HAS_GOAL ? 2 : !request->command->usual;
    return words->count - at >= least ||
           error_script(err, queued->statement->span, "fs %s is missing a path", words->at[0]);
}

/* A move takes its paths away as a removal does. */
static bool removes(const FileCommand *command)
{
    return command->whole == refuse_protected || command->whole == check_move;
}

/* NULL for a statement that is no file command. */
static const FileCommand *command_of(const Statement *statement)
{
    if (statement->kind != STATEMENT_COMMAND)
        return NULL;
    bool is_fs = strcmp(statement->command, "fs") == 0 && statement->list.count > 0;
    return find_command(is_fs ? statement->list.items[0]->text : statement->command, is_fs);
}

bool file_command_removes(const Statement *statement)
{
    const FileCommand *command = command_of(statement);
    return command && removes(command);
}

bool file_command_copies(const Statement *statement)
{
    const FileCommand *command = command_of(statement);
    return command && (command->flags & HAS_GOAL);
}

static bool check_removals(const QueuedCommand *queued, const FileRequest *request, Error *err)
{
    bool has_goal = request->flags & HAS_GOAL;
    for (size_t i = request->first_path; i + has_goal < queued->words.count; i++) {
        if (!script_check_removal(queued->statement->list.items[i], has_goal ? "move" : "remove",
                                  err))
            return false;
    }
    return true;
}

bool prepare_file_command(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    bool is_fs = strcmp(queued->command->name, "fs") == 0;
    const FileCommand *command = command_of(queued->statement);
    if (!command) {
        error_script(err, command_word_span(queued, 0), "fs has no command \"%s\"",
                     queued->words.at[0]);
        return error_hint(err, "\"help fs\" lists them. Any other program can be run with sh.");
    }
    FileRequest request = { .command = command, .flags = command->flags };
    if (is_fs && !read_fs_words(queued, &request, err))
        return error_hint(err, "Write: fs %s", command->usage);
    if (removes(command) && !check_removals(queued, &request, err))
        return false;
    queued->state = arena_copy(&scope->session->arena, &request, sizeof request);
    return queued->state || error_no_memory(err);
}

static bool add_location(Work *work, const Settings *settings, const char *location, bool is_goal)
{
    char room[PATH_MAX];
    if (!(work->flags & (is_goal ? TO_LOCAL : FROM_LOCAL)))
        location = path_qualify(location, settings, room, work->err);
    else if (path_root_length(fs_working_folder()) && !strchr(location, ':'))
        location = client_path(location, room);
    const char *path = location ? files_resolve(location, settings, &work->arena, work->err) : NULL;
    if (!path || is_goal) {
        work->goal = path;
        return path != NULL;
    }
    if (work->flags & LITERAL)
        return ARENA_PUSH(&work->arena, work->paths.at, work->paths.count, path, work->err);
    size_t before = work->paths.count;
    if (!files_match(path, &work->paths, &work->arena, work->err))
        return false;
    bool may_lack = (work->flags & FORCE) && (work->flags & ANNOUNCE);
    return work->paths.count > before || may_lack ||
           error_run(work->err, "\"%s\" does not exist", path);
}

static bool find_paths(Work *work, const Settings *settings, const QueuedCommand *queued)
{
    const FileRequest *request = queued->state;
    const Words *words = &queued->words;
    if (request->first_path == words->count) {
        const char *usual = request->command->usual;
        char home[PATH_MAX];
        if (!fs_default_folder(home))
            return fs_fail(work->err, "find", usual);
        if (*home && (strcmp(usual, HOME_FOLDER) == 0 || !path_root_length(fs_working_folder())))
            return add_location(work, settings, home, false);
        if (strcmp(usual, HOME_FOLDER) == 0 && !(usual = getenv("HOME")))
            return error_run(work->err, "there is no home folder, as HOME is not set");
        if (strcmp(usual, ".") == 0 && path_root_length(fs_working_folder()))
            usual = fs_working_folder();
        return ARENA_PUSH(&work->arena, work->paths.at, work->paths.count, usual, work->err);
    }
    for (size_t i = request->first_path; i < words->count; i++) {
        bool is_goal = (work->flags & HAS_GOAL) && i + 1 == words->count;
        if (!add_location(work, settings, words->at[i], is_goal))
            return error_locate(work->err, command_word_span(queued, i));
    }
    return true;
}

bool run_file_command(Session *session, const QueuedCommand *queued, Error *err)
{
    const FileRequest *request = queued->state;
    const FileCommand *command = request->command;
    Work work = {
        .flags = request->flags, .mode = request->mode, .settings = &session->settings, .err = err
    };
    bool done =
        find_paths(&work, &session->settings, queued) && (!command->whole || command->whole(&work));
    for (size_t i = 0; done && command->each && i < work.paths.count; i++)
        done = interrupt_check(err) && command->each(&work, work.paths.at[i]);
    arena_free(&work.arena);
    return done;
}
