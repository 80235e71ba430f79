/* inject.c - makes one of the program's calls fail. The linker sends the calls here (--wrap), those
 * of the libraries too, so the program itself holds nothing for this test.
 *
 * A call has a kind, such as "memory", and a site, which is a hash of the innermost frames of its
 * stack. With FAULT="KIND SITE N LASTING", call number N from that site fails, and if LASTING is 1
 * so does every later call of the kind. The file FAULT_LOG gets the line "KIND SITE" for each call
 * that is made to fail or, without FAULT, for each call. FAULT_TRACE prints the failing stack. */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

enum {
    SITE_FRAMES = 8 /* The first few are the sanitizer's and this file's. */
};

static struct {
    char kind[16]; /* Empty when calls are only logged. */
    uint64_t site;
    uint64_t number;
    bool lasting;
    atomic_uint_fast64_t calls;
    atomic_bool struck;
    int log;
} fault = { .log = -1 };

extern const char __executable_start[];
extern const char etext[];

static uint64_t current_site(void)
{
    void *frames[SITE_FRAMES];
    uint64_t site = 0;
    for (int i = backtrace(frames, SITE_FRAMES); i-- > 0;) {
        uintptr_t offset = (uintptr_t)frames[i] - (uintptr_t)__executable_start;
        if (offset < (uintptr_t)etext - (uintptr_t)__executable_start)
            site = site * 1000003 + offset;
    }
    return site;
}

ssize_t __real_write(int fd, const void *bytes, size_t length);

static void log_call(const char *kind, uint64_t site)
{
    char line[64];
    __real_write(fault.log, line, snprintf(line, sizeof line, "%s %" PRIu64 "\n", kind, site));
}

static bool is_chosen(const char *kind)
{
    bool surveying = !fault.kind[0];
    if (!surveying && strcmp(kind, fault.kind) != 0)
        return false;
    if (fault.struck)
        return fault.lasting;
    uint64_t site = current_site();
    if (surveying)
        log_call(kind, site);
    if (surveying || site != fault.site || ++fault.calls != fault.number)
        return false;
    fault.struck = true;
    log_call(kind, fault.site);
    if (getenv("FAULT_TRACE"))
        __sanitizer_print_stack_trace();
    return true;
}

static bool fails(const char *kind, int cause)
{
    int before = errno;
    bool chosen = fault.log >= 0 && is_chosen(kind);
    errno = chosen ? cause : before;
    return chosen;
}

#define WRAP(kind, cause, failure, Result, name, parameters, arguments)                            \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters                                                                \
    {                                                                                              \
        return fails(kind, cause) ? failure : __real_##name arguments;                             \
    }

/* clang-format off */
WRAP("memory", ENOMEM, NULL, void *, malloc, (size_t size), (size))
WRAP("memory", ENOMEM, NULL, void *, calloc, (size_t count, size_t size), (count, size))
WRAP("memory", ENOMEM, NULL, void *, realloc, (void *old, size_t size), (old, size))
WRAP("memory", ENOMEM, NULL, char *, strdup, (const char *text), (text))
WRAP("memory", ENOMEM, NULL, char *, strndup, (const char *text, size_t size), (text, size))
WRAP("memory", ENOMEM, MAP_FAILED, void *, mmap,
     (void *at, size_t size, int access, int flags, int fd, off_t offset),
     (at, size, access, flags, fd, offset))
WRAP("thread", EAGAIN, EAGAIN, int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *argument),
     (thread, attributes, work, argument))
WRAP("read", EIO, -1, ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size))
WRAP("read", EIO, -1, ssize_t, pread,
     (int fd, void *bytes, size_t size, off_t offset), (fd, bytes, size, offset))
WRAP("write", ENOSPC, -1, ssize_t, pwrite,
     (int fd, const void *bytes, size_t size, off_t offset), (fd, bytes, size, offset))
WRAP("write", ENOSPC, -1, ssize_t, sendfile,
     (int to, int from, off_t *offset, size_t size), (to, from, offset, size))
WRAP("rename", EIO, -1, int, rename, (const char *from, const char *to), (from, to))
WRAP("rename", EIO, -1, int, renameat2,
     (int from_at, const char *from, int to_at, const char *to, unsigned flags),
     (from_at, from, to_at, to, flags))
/* clang-format on */

/* Standard error is spared, as the message that names the fault goes there. */
ssize_t __wrap_write(int fd, const void *bytes, size_t size)
{
    return fd != STDERR_FILENO && fails("write", ENOSPC) ? -1 : __real_write(fd, bytes, size);
}

/* As on Linux, the descriptor is closed even when the call fails. */
int __real_close(int fd);
int __wrap_close(int fd)
{
    int result = __real_close(fd);
    return fails("close", EIO) ? -1 : result;
}

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv)
{
    char *plan = getenv("FAULT");
    if (plan) {
        size_t length = strcspn(plan, " ");
        snprintf(fault.kind, sizeof fault.kind, "%.*s", (int)length, plan);
        fault.site = strtoull(plan + length, &plan, 10);
        fault.number = strtoull(plan, &plan, 10);
        fault.lasting = strtoull(plan, &plan, 10);
    }
    const char *log = getenv("FAULT_LOG");
    if (log)
        fault.log = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return __real_main(argc, argv);
}

/* NOLINTEND(bugprone-reserved-identifier) */
