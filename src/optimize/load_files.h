/* load_files.h - the files of a LOAD's node, less the partitions that its `partition_test` rules
 * out. Their folders are not even listed. */
#pragma once

#include "format/scan.h"
#include "optimize/graph.h"

/* As paths_list. */
bool load_list_files(const Node *load, const Settings *settings, InputFiles *files, Error *err);
/* As scan_open, with all that the plan knows of what is wanted. */
Scan *load_open_scan(const Node *load, const Settings *settings, Error *err);
