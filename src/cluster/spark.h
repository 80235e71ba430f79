/* spark.h - one spark-submit that runs driver.py, and the exchange with it.
 * The two share a private folder, which holds two named pipes and the files that requests name.
 * driver.py lists the requests. A Spark belongs to one thread. */
#pragma once

#include "base/buffer.h"
#include "base/guarded.h"
#include "runtime/settings.h"

typedef struct Spark Spark;

/* Waits until Spark is up. Properties that start with "spark." configure it. NULL on failure. */
Spark *spark_start(const char *master, const Settings *settings, Error *err);
void spark_stop(Spark *spark);           /* Accepts NULL. */
bool spark_is_ready(const Spark *spark); /* False once it has died or was interrupted. */

size_t spark_cores(const Spark *spark);
bool spark_is_local(const Spark *spark); /* It runs on this machine alone. */
const char *spark_folder(const Spark *spark);

/* Sends one request, which is JSON, and waits until it has been carried out. */
bool spark_ask(Spark *spark, const char *request, Error *err);

/* A name for a new file in the folder, which no other on the cluster has. */
const char *spark_new_name(Spark *spark, const char *extension, GuardedArena *arena);
/* Has a file of the folder sent to every node. */
bool spark_distribute(Spark *spark, const char *name, Error *err);
/* The same for any file, unless it has gone already. Returns the name that it has there, or NULL.
 */
const char *spark_ship(Spark *spark, const char *path, const char *extension, GuardedArena *arena,
                       Error *err);
