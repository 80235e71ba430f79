/* input_file.h - a file that a job has listed, to be read as it stood then. */
#pragma once

#include "fs/fs.h"

typedef struct InputFile InputFile;

/* A file must still be the one that was listed, and a pipe must not have been opened before under
 * any name. `opened` borrows `file`, and is given to fs_close. */
bool input_file_open(const InputFile *file, OpenFile *opened, Error *err);
/* Fails if the file has been replaced, cut or rewritten since it was listed. It may have grown. */
bool input_file_check(const InputFile *file, const OpenFile *opened, Error *err);
