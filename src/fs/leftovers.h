/* leftovers.h - naming hidden folders so that a later run can remove those of a killed one.
 * A name holds the kernel's boot id, the process id and its namespace. Only a run that shares the
 * boot and the namespace can prove that the owner is dead, and no other removes the folder. A lock
 * would prove nothing, as it does not cross FUSE or NFS mounts. */
#pragma once

#define UNFINISHED_PREFIX ".trotter-unfinished-"

enum {
    LEFTOVER_NAME_SIZE = 128
};

/* A name that this process has not used. Text may be added at its end. */
void leftover_name(char name[LEFTOVER_NAME_SIZE]);

/* Removes what dead runs have left in a folder, the first time that a session asks. */
void leftovers_sweep(const char *folder);
