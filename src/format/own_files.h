/* own_files.h - sources and sinks with TR_OWN_FILES, which read and write files by themselves. */
#pragma once

#include "format/spec.h"
#include "fs/commit.h"

/* Clears the failure to resolve a location such as "hbase://t", if these flags have TR_OWN_FILES.
 */
bool own_files_excuse(unsigned flags, Error *err);

/* Fills a zeroed list with the one file that stands for the LOAD's whole location. */
bool own_files_list(const LoadSpec *spec, InputFiles *files, Error *err);

/* A private folder, and in it the place where a sink writes. */
typedef struct SinkFolder {
    char parent[PATH_MAX]; /* Empty until it has been made. */
    char folder[PATH_MAX]; /* It has the output's base name, and does not exist at first. */
} SinkFolder;

bool sink_folder_begin(SinkFolder *staging, const char *output, const Settings *settings,
                       Error *err);
bool sink_folder_commit(const SinkFolder *staging, Commit *commit,
                        Error *err);       /* Copies its files. */
void sink_folder_end(SinkFolder *staging); /* Accepts a zeroed one. */
