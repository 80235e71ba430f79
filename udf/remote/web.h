/* web.h - files on a web server, for reading. It has no folders. */
#pragma once

#include "remote.h"

bool web_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info);
bool web_list(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self);
int64_t web_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                 uint64_t offset);
void web_unmount(TrFileCall *call);
