/* identity.h - telling whether a path still names the file that a job listed. */
#ifndef TROTTER_FS_IDENTITY_H
#define TROTTER_FS_IDENTITY_H

#include "base/error.h"

#include <stdint.h>

/* It has no device, whose number differs between the nodes of a cluster. Times are nanoseconds. */
typedef struct FileIdentity {
    uint64_t inode;
    int64_t born; /* Tells a reused inode; 0 where the file system does not record it. */
    int64_t modified;
} FileIdentity;

typedef struct InputFile InputFile;

/* Fills in the size, kind and identity of the file at `file->path`. Leaves errno. */
bool input_file_stat(InputFile *file, bool *is_folder);

/* Opens a listed file, or gives -1. A file must pass input_file_check, and a pipe must not have
 * been opened before under any name. Standard input is not to be closed. */
int input_file_open(const InputFile *file, Error *err);
/* Fails if the file has been replaced, cut or rewritten since it was listed. It may have grown. */
bool input_file_check(const InputFile *file, int fd, Error *err);

#endif
