/* python.h - functions written in Python, which the system's python3 runs as a child process.
 *
 * REGISTER starts a process that runs the file and lists its functions. Each call in a script then
 * has a process to itself, which sees the call's rows in order, a batch at a time; so whatever a
 * function keeps in globals, its answers depend neither on threads nor on where batches are cut.
 *
 *     script.c    REGISTER, and the callbacks of each function
 *     pickle.c    requests
 *     host.py     the other side, which the build embeds; it also lists the requests */
#pragma once

#include "host/host.h"
#include "host/process.h"

extern const Host python_host;

/* A request: pickle_begin, its values, pickle_end. */
void pickle_begin(Process *process, const char *verb, const char *subject, Context *context);
void pickle_text(Process *process, const char *text);
void pickle_value(Process *process, Value value);
void pickle_field(Process *process, const Field *field);
bool pickle_end(Process *process);
