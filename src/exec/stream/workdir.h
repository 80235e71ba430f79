/* workdir.h - where a STREAM command runs: its folder and its environment.
 *
 * That is the working folder, unless the command needs names that are not there: shipped files from
 * elsewhere, or the files of INPUT and OUTPUT. Then it is a private folder, which holds those and a
 * link to all else in the working folder.
 *
 * Call order: workdir_plan, perhaps workdir_enter and workdir_keep_new_files, and always
 * workdir_leave. */
#pragma once

#include "fs/private_folder.h"
#include "plan/plan.h"

typedef struct Shipment {
    const char *path; /* Absolute. */
    const char *name; /* By which the command knows it. */
    bool is_small;
} Shipment;

typedef struct Workdir {
    const StreamCommand *command;
    const Settings *settings;
    const char **environment;
    Shipment *shipments;
    bool is_private;
    PrivateFolder folder; /* Where the command then runs, once entered. */
    bool made_input;
} Workdir;

/* Checks the shipped files and touches nothing. */
bool workdir_plan(Workdir *workdir, const StreamCommand *command, const Settings *settings,
                  GuardedArena *arena, Error *err);
bool workdir_enter(Workdir *workdir, Error *err);

/* Each returns a descriptor of the file that INPUT or OUTPUT names, or -1. */
int workdir_create_input(Workdir *workdir, Error *err);
int workdir_open_output(const Workdir *workdir, Error *err);

/* Copies any other file that the command wrote in a private folder to the working folder. */
bool workdir_keep_new_files(const Workdir *workdir, Error *err);
void workdir_leave(Workdir *workdir); /* Removes what was made. Accepts a zeroed Workdir. */
