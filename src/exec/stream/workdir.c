#include "exec/stream/workdir.h"

#include "base/interrupt.h"
#include "fs/tree.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Scripts are copied, so that they can be run and find their modules. Data is linked. */
#define LARGEST_COPIED (4 * MIB)

/* ---- Planning ---- */

static bool is_in_working_folder(const char *name, const struct stat *file)
{
    struct stat here;
    char room[PATH_MAX];
    return stat(client_path(name, room), &here) == 0 && here.st_dev == file->st_dev &&
           here.st_ino == file->st_ino;
}

static bool plan_shipment(Workdir *workdir, size_t index, GuardedArena *arena, Error *err)
{
    const char *written = workdir->command->shipped[index];
    const char *mark = fs_exists(written) ? NULL : strrchr(written, '#');
    const char *location = mark ? guarded_text(arena, written, (size_t)(mark - written)) : written;
    const char *path = path_resolve_local(location, workdir->settings, arena, err);
    if (!path)
        return false;
    struct stat file;
    if (stat(path, &file) != 0)
        return error_system(err, "cannot ship \"%s\"", location);
    const char *name = mark ? mark + 1 : path_base_name(path);
    if (!name[0] || strchr(name, '/'))
        return error_run(err, "cannot ship \"%s\": the name after # must be a plain one", written);
    for (const Shipment *other = workdir->shipments; other < workdir->shipments + index; other++) {
        if (strcmp(other->name, name) == 0 && strcmp(other->path, path) != 0) {
            error_run(err, "two shipped files are called \"%s\"", name);
            return error_hint(err, "Rename one, as in '%s#other'.", location);
        }
    }
    bool is_small = S_ISREG(file.st_mode) && (size_t)file.st_size <= LARGEST_COPIED;
    workdir->shipments[index] = (Shipment){ path, name, is_small };
    workdir->is_private |= !is_in_working_folder(name, &file);
    return true;
}

static void set_variable(Workdir *workdir, size_t *count, const char *assignment,
                         GuardedArena *arena)
{
    size_t length = strcspn(assignment, "=") + 1;
    for (size_t i = 0; i < *count; i++) {
        if (strncmp(workdir->environment[i], assignment, length) == 0) {
            workdir->environment[i] = assignment;
            return;
        }
    }
    GUARDED_PUSH(arena, workdir->environment, *count, assignment);
}

/* Passes on the properties that pig.streaming.environment lists, with a.b spelled a_b. */
static void export_properties(Workdir *workdir, size_t *count, GuardedArena *arena)
{
    const char *list = settings_property(workdir->settings, "pig.streaming.environment");
    while (list && *list) {
        size_t length = strcspn(list, ", ");
        char *key = guarded_text(arena, list, length);
        list += length + (list[length] != '\0');
        const char *value = settings_property(workdir->settings, key);
        for (char *at = key; *at; at++)
            *at = isalnum((unsigned char)*at) ? *at : '_';
        if (value)
            set_variable(workdir, count, guarded_printf(arena, "%s=%s", key, value), arena);
    }
}

static void plan_environment(Workdir *workdir, GuardedArena *arena)
{
    size_t count = 0;
    for (char **variable = environ; *variable; variable++)
        GUARDED_PUSH(arena, workdir->environment, count, *variable);
    /* As in Apache Pig, a script in the command's folder needs no "./" before it. */
    const char *path = getenv("PATH");
    set_variable(workdir, &count, guarded_printf(arena, "PATH=%s:.", path ? path : "/usr/bin:/bin"),
                 arena);
    export_properties(workdir, &count, arena);
    GUARDED_PUSH(arena, workdir->environment, count, NULL);
}

bool workdir_plan(Workdir *workdir, const StreamCommand *command, const Settings *settings,
                  GuardedArena *arena, Error *err)
{
    *workdir = (Workdir){ .command = command,
                          .settings = settings,
                          .is_private = command->input.file || command->output.file };
    workdir->folder.home = guarded_printf(arena, "%s", client_current()->folder);
    if (!workdir->folder.home[0])
        return error_run(err, "cannot find the working folder");
    plan_environment(workdir, arena);
    workdir->shipments = GUARDED_ARRAY(arena, Shipment, command->shipped_count);
    for (size_t i = 0; i < command->shipped_count; i++) {
        if (!plan_shipment(workdir, i, arena, err))
            return false;
    }
    return true;
}

/* ---- The private folder. The helpers leave errno. ---- */

static bool names_port(const StreamPort *port, const char *name)
{
    const char *file = port->file;
    while (file && strncmp(file, "./", 2) == 0)
        file += 2;
    return file && strcmp(file, name) == 0;
}

/* Whether the name means something else in the private folder than in the working folder. */
static bool is_taken(const void *owner, const char *name)
{
    const Workdir *workdir = owner;
    for (size_t i = 0; i < workdir->command->shipped_count; i++) {
        if (strcmp(workdir->shipments[i].name, name) == 0)
            return true;
    }
    return names_port(&workdir->command->input, name) ||
           names_port(&workdir->command->output, name);
}

static bool ship(const Workdir *workdir, const Shipment *shipment)
{
    bool shipped =
        shipment->is_small
            ? private_folder_copy_in(&workdir->folder, shipment->path, shipment->name, S_IRWXU)
            : symlinkat(shipment->path, workdir->folder.fd, shipment->name) == 0;
    return shipped || errno == EEXIST; /* It is listed twice. */
}

bool workdir_enter(Workdir *workdir, Error *err)
{
    if (!workdir->is_private)
        return true;
    const char *parent = workdir->settings->temp_dir;
    workdir->folder.is_taken = is_taken;
    workdir->folder.owner = workdir;
    if (!private_folder_make(&workdir->folder, parent, "stream"))
        return error_system(err, "cannot make a folder for the command in \"%s\"", parent);
    for (size_t i = 0; i < workdir->command->shipped_count; i++) {
        if (!ship(workdir, &workdir->shipments[i]))
            return interrupt_check(err) &&
                   error_system(err, "cannot ship \"%s\"", workdir->command->shipped[i]);
    }
    return true;
}

int workdir_create_input(Workdir *workdir, Error *err)
{
    const char *file = workdir->command->input.file;
    int fd = openat(workdir->folder.fd, file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    workdir->made_input = fd >= 0;
    if (fd < 0)
        error_system(err, "cannot create the command's input file \"%s\"", file);
    return fd;
}

int workdir_open_output(const Workdir *workdir, Error *err)
{
    const char *file = workdir->command->output.file;
    int fd = openat(workdir->folder.fd, file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        error_system(err, "cannot read \"%s\", the OUTPUT of the command `%s`", file,
                     workdir->command->command);
    return fd;
}

bool workdir_keep_new_files(const Workdir *workdir, Error *err)
{
    if (private_folder_keep_new_files(&workdir->folder))
        return true;
    return interrupt_check(err) &&
           error_system(err, "cannot keep the files that the command `%s` wrote",
                        workdir->command->command);
}

void workdir_leave(Workdir *workdir)
{
    if (workdir->made_input)
        unlinkat(workdir->folder.fd, workdir->command->input.file, 0);
    workdir->made_input = false;
    private_folder_remove(&workdir->folder);
}
