/* local.c - the machine's own files, as a TrFileSystem. Paths are absolute.
 * A descriptor does not pin a file's contents, so the version is checked on opening, and again by
 * `verify`. A file may grow meanwhile: readers stop at the size that was listed, and a
 * checksum of the last bytes before it tells an append from a longer rewrite. */
#include "fs/mount.h"

#include "base/child.h"
#include "base/file.h"
#include "fs/local_commit.h"
#include "fs/tree.h"

#include <dirent.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

enum {
    TAIL_SIZE = 4 << 10
};

/* It has no device, whose number differs between the nodes of a cluster. Times are nanoseconds. */
typedef struct LocalVersion {
    uint64_t inode;
    int64_t born; /* Tells a reused inode; 0 where the file system does not record it. */
    int64_t modified;
    uint32_t has_tail; /* Since local_pin. */
    uint32_t tail;
} LocalVersion;

static int64_t nanoseconds(struct statx_timestamp time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec);
}

static bool describe(int base, const char *path, int flags, TrFileInfo *info)
{
    struct statx status;
    if (statx(base, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return false;
    *info = (TrFileInfo){ .size = status.stx_size };
    info->kind = S_ISREG(status.stx_mode)   ? TR_KIND_FILE
                 : S_ISDIR(status.stx_mode) ? TR_KIND_FOLDER
                 : S_ISLNK(status.stx_mode) ? TR_KIND_LINK
                                            : TR_KIND_STREAM;
    LocalVersion version = { .inode = status.stx_ino,
                             .born =
                                 status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0,
                             .modified = nanoseconds(status.stx_mtime) };
    memcpy(info->version, &version, sizeof version);
    return true;
}

static bool local_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info)
{
    (void)call;
    return describe(AT_FDCWD, path, follow ? 0 : AT_SYMLINK_NOFOLLOW, info);
}

static bool local_list(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self)
{
    (void)call;
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    const struct dirent *entry;
    do {
        errno = 0;
    } while ((entry = readdir(listing)) &&
             (name_is_dots(entry->d_name) || visit(self, entry->d_name, NULL)));
    int cause = errno;
    closedir(listing);
    errno = cause;
    return !entry && !cause;
}

/* These may number a file anew whenever the kernel has forgotten it, and on each node. */
static bool has_unstable_inodes(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 &&
           (system.f_type == FUSE_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC ||
            system.f_type == CIFS_SUPER_MAGIC || system.f_type == MSDOS_SUPER_MAGIC ||
            system.f_type == EXFAT_SUPER_MAGIC);
}

static bool sum_tail(int fd, uint64_t size, uint32_t *sum)
{
    unsigned char tail[TAIL_SIZE];
    size_t length = size_min(size, sizeof tail);
    ssize_t got = file_read_at(fd, tail, length, size - length);
    *sum = (uint32_t)crc32(0, tail, got < 0 ? 0 : (unsigned)got);
    return got >= 0;
}

bool local_pin(const char *path, TrFileInfo *info)
{
    if (info->kind != TR_KIND_FILE || info->size == 0)
        return access(path, R_OK) == 0;
    LocalVersion version;
    memcpy(&version, info->version, sizeof version);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    version.has_tail = fd >= 0 && sum_tail(fd, info->size, &version.tail);
    descriptor_close(&fd);
    memcpy(info->version, &version, sizeof version);
    return version.has_tail;
}

static bool local_verify(TrFileCall *call, const TrOpenFile *file)
{
    TrFileInfo info;
    if (file->info->kind != TR_KIND_FILE)
        return true;
    if (!describe(file->descriptor, "", AT_EMPTY_PATH, &info))
        return false;
    LocalVersion then;
    LocalVersion now;
    memcpy(&then, file->info->version, sizeof then);
    memcpy(&now, info.version, sizeof now);
    bool same_size = info.size == file->info->size;
    bool same_time = now.modified == then.modified;
    bool same_inode = now.inode == then.inode && (now.born == then.born || !now.born || !then.born);
    if (!same_inode && !(same_size && same_time && has_unstable_inodes(file->descriptor)))
        return tr_file_fail(call, ESTALE, "replaced");
    if (info.size < file->info->size)
        return tr_file_fail(call, ESTALE, "truncated");
    now.tail = then.tail;
    if (!same_size && then.has_tail && !sum_tail(file->descriptor, file->info->size, &now.tail))
        return false;
    bool unchanged = same_size ? same_time || info.size == 0 : now.tail == then.tail;
    return unchanged || tr_file_fail(call, ESTALE, "changed");
}

static void local_close(TrFileCall *call, TrOpenFile *file)
{
    (void)call;
    descriptor_close(&file->descriptor);
}

/* Without O_NONBLOCK, opening a named pipe would wait, deaf to interrupts, for its writer. */
static bool local_open(TrFileCall *call, TrOpenFile *file)
{
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor >= 0 && local_verify(call, file))
        return true;
    local_close(call, file);
    return false;
}

static int64_t local_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                          uint64_t offset)
{
    (void)call;
    return file_read_at(file->descriptor, bytes, length, offset);
}

static bool local_remove(TrFileCall *call, const char *path, bool recursive)
{
    (void)call;
    return recursive ? tree_remove(AT_FDCWD, path) : remove(path) == 0;
}

static bool local_make_folder(TrFileCall *call, const char *path)
{
    (void)call;
    return tree_make_parents(AT_FDCWD, path) && (fs_is_folder(path) || mkdir(path, 0777) == 0);
}

static bool local_rename(TrFileCall *call, const char *from, const char *to)
{
    (void)call;
    return tree_make_parents(AT_FDCWD, to) && rename(from, to) == 0;
}

const TrFileSystem local_file_system = {
    .name = "file",
    .stat = local_stat,
    .list = local_list,
    .read = local_read,
    .open = local_open,
    .close = local_close,
    .verify = local_verify,
    .commit = &local_committer,
    .remove = local_remove,
    .make_folder = local_make_folder,
    .rename = local_rename,
};
