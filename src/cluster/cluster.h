/* cluster.h - running jobs on Apache Spark. This is all that the shell knows of the cluster.
 *
 * Spark schedules tasks, carries blocks of bytes between them and runs again what was lost. All
 * else is done by this program, in two parts: the submitter, which is the user's own process, and a
 * task, which runs one stage on one partition with the operators of a local run. The plan
 * is cut by optimize/fragments.h, and its records move through exec/operators/exchange.h.
 *
 *     encoding.c  the messages between them: a fragment of the plan, and a task's report
 *     shares.c    which bytes of the input and which keys fall to which task
 *     parts.c     the output folder, put together from the tasks' parts
 *     run.c       one stage on one partition
 *     task.c      the process that Spark starts for that
 *     submit.c    the submitter's side of a job
 *     dispatch.c  its request for each stage
 *     spark.c     the spark-submit process, which runs driver.py
 *
 * A Cluster belongs to the interpreter's thread. */
#pragma once

#include "exec/job.h"

typedef struct Spark Spark;

/* Fill in the first members and zero the rest. */
typedef struct Cluster {
    const Registry *registry;
    const char *master; /* NULL leaves the choice to Spark's own configuration. */
    size_t task_memory; /* 0 for the default. */
    void (*notice)(const char *format, ...) PRINTF_LIKE(1, 2); /* Tells the user; may be NULL. */
    const char *program;                                       /* The trotter that tasks run. */
    Spark *spark; /* Started by the first job, and kept for later ones. */
} Cluster;

/* As job_run. Inputs and outputs are checked before Spark is started. */
bool cluster_run(Cluster *cluster, const Job *job);
void cluster_close(Cluster *cluster);

/* The whole life of a task's process: driver.py says what it reads and writes. `registry` holds
 * the builtins. What goes wrong with the rows is reported to the submitter and is no failure here.
 */
bool cluster_task(Registry *registry, const char *shipped_folder, Error *err);
