/* The layouts are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "base/zip.h"

#include "base/child.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    END_SIZE = 22,
    LONGEST_COMMENT = 65535,
    RECORD_SIZE = 46,
    LOCAL_HEADER_SIZE = 30,
};

static size_t load16(const char *at)
{
    return (unsigned char)at[0] | (size_t)(unsigned char)at[1] << 8;
}

static bool fail_with(int number)
{
    errno = number;
    return false;
}

static bool add_range(int fd, uint64_t offset, size_t length, Buffer *out)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return false;
    if (offset + length > (uint64_t)info.st_size)
        return fail_with(ENOEXEC);
    char *room = buffer_reserve(out, length);
    if (!room)
        return fail_with(ENOMEM);
    ssize_t got = file_read_at(fd, room, length, offset);
    out->length += got > 0 ? (size_t)got : 0;
    return got >= 0 && ((size_t)got == length || fail_with(ENOEXEC));
}

/* Closes the file and frees the buffer, but keeps errno. */
static bool clean_up(int fd, Buffer *scratch, bool done)
{
    int number = errno;
    descriptor_close(&fd);
    buffer_free(scratch);
    errno = number;
    return done;
}

static bool add_directory(int fd, const Buffer *tail, Buffer *directory)
{
    for (size_t end = tail->length; end >= END_SIZE; end--) {
        const char *at = tail->bytes + end - END_SIZE;
        if (memcmp(at, "PK\5\6", 4) == 0)
            return add_range(fd, load32(at + 16), load32(at + 12), directory);
    }
    return fail_with(ENOEXEC);
}

bool zip_read_directory(const char *path, Buffer *directory)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    Buffer tail = { 0 };
    if (fd < 0 || fstat(fd, &info) != 0)
        return clean_up(fd, &tail, false);
    size_t length = size_min((size_t)info.st_size, END_SIZE + LONGEST_COMMENT);
    bool done = add_range(fd, (uint64_t)info.st_size - length, length, &tail) &&
                add_directory(fd, &tail, directory);
    return clean_up(fd, &tail, done);
}

const char *zip_find(const Buffer *directory, const char *name)
{
    size_t length = strlen(name);
    for (size_t at = 0; at + RECORD_SIZE + length <= directory->length;) {
        const char *record = directory->bytes + at;
        size_t name_length = load16(record + 28);
        if (name_length == length && memcmp(record + RECORD_SIZE, name, length) == 0)
            return record;
        at += RECORD_SIZE + name_length + load16(record + 30) + load16(record + 32);
    }
    return NULL;
}

static bool add_inflated(const Buffer *packed, size_t length, Buffer *out)
{
    z_stream stream = { .next_in = (Bytef *)packed->bytes,
                        .avail_in = (uInt)packed->length,
                        .next_out = (Bytef *)buffer_reserve(out, length),
                        .avail_out = (uInt)length };
    if (!stream.next_out || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return fail_with(ENOMEM);
    int status = inflate(&stream, Z_FINISH);
    out->length += stream.total_out;
    inflateEnd(&stream);
    return status == Z_STREAM_END || fail_with(status == Z_MEM_ERROR ? ENOMEM : ENOEXEC);
}

bool zip_extract(const char *path, const char *record, size_t limit, Buffer *out)
{
    size_t packed = load32(record + 20);
    size_t length = load32(record + 24);
    uint64_t start = load32(record + 42);
    if (length > limit)
        return fail_with(EFBIG);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Buffer bytes = { 0 };
    if (fd < 0 || !add_range(fd, start, LOCAL_HEADER_SIZE, &bytes))
        return clean_up(fd, &bytes, false);
    start += LOCAL_HEADER_SIZE + load16(bytes.bytes + 26) + load16(bytes.bytes + 28);
    bytes.length = 0;
    bool done = load16(record + 10) == Z_DEFLATED
                    ? add_range(fd, start, packed, &bytes) && add_inflated(&bytes, length, out)
                    : add_range(fd, start, length, out);
    return clean_up(fd, &bytes, done);
}
