#include "fs/leftovers.h"

#include "base/client.h"
#include "base/file.h"
#include "fs/tree.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    BOOT_ID_LENGTH = 36,
};

/* How the names start that processes of this boot and namespace make; empty without /proc. */
static char local_prefix[LEFTOVER_NAME_SIZE - 32];
static pthread_once_t local_prefix_once = PTHREAD_ONCE_INIT;

static void find_local_prefix(void)
{
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char boot[BOOT_ID_LENGTH];
    struct stat space;
    if (file_read_at(fd, boot, sizeof boot, 0) == sizeof boot &&
        stat("/proc/self/ns/pid", &space) == 0)
        snprintf(local_prefix, sizeof local_prefix, UNFINISHED_PREFIX "%.*s-%ju-", BOOT_ID_LENGTH,
                 boot, (uintmax_t)space.st_ino);
    close(fd);
}

void leftover_name(char name[LEFTOVER_NAME_SIZE])
{
    static atomic_uint next_number;
    pthread_once(&local_prefix_once, find_local_prefix);
    snprintf(name, LEFTOVER_NAME_SIZE, "%s%d-%u",
             local_prefix[0] ? local_prefix : UNFINISHED_PREFIX, (int)getpid(), next_number++);
}

/* One that was killed with its parent may wait long to be reaped, as in a container with no init.
 */
static bool is_zombie(pid_t pid)
{
    struct pollfd process = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };
    bool has_ended = process.fd >= 0 && poll(&process, 1, 0) == 1;
    if (process.fd >= 0)
        close(process.fd);
    return has_ended;
}

/* A process id that is in use again keeps the folder, until a later run. */
static bool owner_is_dead(const char *name)
{
    size_t length = strlen(local_prefix);
    if (length == 0 || strncmp(name, local_prefix, length) != 0)
        return false;
    char *end;
    long pid = strtol(name + length, &end, 10);
    return *end == '-' && pid > 0 && pid <= INT_MAX &&
           (is_zombie((pid_t)pid) || (kill((pid_t)pid, 0) != 0 && errno == ESRCH));
}

/* One folder may take thousands of outputs, and listing it for each would be quadratic. */
static bool is_first_visit(const char *folder)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return false;
    uint64_t mark = status.st_ino ^ (uint64_t)status.st_dev << 32;
    return atomic_exchange(&client_current()->swept[mark % SWEPT_FOLDERS], mark) != mark;
}

void leftovers_sweep(const char *folder)
{
    pthread_once(&local_prefix_once, find_local_prefix);
    DIR *listing = is_first_visit(folder) ? opendir(folder) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (owner_is_dead(entry->d_name))
            tree_remove(dirfd(listing), entry->d_name);
    }
    closedir(listing);
}
