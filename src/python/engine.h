/* engine.h - trotter._engine, the part of the Python package that calls libtrotter.
 *
 * It keeps to Python's stable ABI, so one build serves every version from 3.10. A function here
 * that fails has set an exception. All need the GIL, which also guards a PythonSession's members;
 * it is released around each call of the library, and taken again by callbacks. */
#pragma once

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "arrow.h"

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *saved_thread = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(saved_thread);                                                        \
    } while (0)

typedef struct PythonInput PythonInput;

/* Python holds it in a capsule. */
typedef struct PythonSession {
    TrSession *library; /* NULL once it is closed. */
    TrCursor *cursor;
    unsigned long ticket; /* Names the open cursor. */
    bool busy;
    bool streaming;    /* It is busy filling a stream or ending a reading, */
    int waiting;       /* and so many calls wait to take it over. */
    bool heeds_ctrl_c; /* The main thread began the call, or opened the cursor. */
    PyObject *print;   /* Takes the bytes of results, */
    PyObject *report;  /* and this takes those of reports, when a call ends. */
    char *reports;
    size_t reports_length;
    PyObject *cause; /* What a callback raised. */
    PythonInput *inputs;
} PythonSession;

/* ---- calls.c ---- */

extern PyObject *py_hooks; /* The module trotter._hooks. */

bool py_refuse(const char *message); /* Raises UsageError. */
PyObject *py_take_exception(void);
bool py_write_results(void *session, const void *bytes, size_t length);
bool py_write_reports(void *session, const void *bytes, size_t length);

/* Each begins a call, which py_end must end. py_begin closes the cursor, whose reader then gets an
 * error from py_continue. */
bool py_begin(PythonSession *session);
bool py_continue(PythonSession *session, unsigned long ticket);
/* Passes on the reports, and raises the error that goes with `status`. */
bool py_end(PythonSession *session, TrStatus status);

TrStatus py_close_cursor(PythonSession *session); /* Within a call. */
/* These are whole calls. The first leaves the cursor open, under a new ticket. */
bool py_query(PythonSession *session, const char *alias);
bool py_finish(PythonSession *session, unsigned long ticket); /* Its cursor may be gone. */

/* ---- ctrl_c.c ---- */

/* In between, SIGINT cancels the session, and then goes to the handler that it had. */
void py_watch_ctrl_c(TrSession *session);
void py_ignore_ctrl_c(TrSession *session);

/* ---- values.c ---- */

PyObject *py_from_value(TrCall *call, TrValue value);
bool py_to_value(TrCall *call, PyObject *object, const TrField *type, TrValue *out);

/* ---- inputs.c ---- */

/* A whole call. `open` is called for each job, and gives an iterator of rows or Arrow's capsule. */
bool py_bind(PythonSession *session, const char *alias, const char *schema, PyObject *open,
             unsigned flags);
void py_free_inputs(PythonInput *inputs);
/* (format, name, children) for the stream in a capsule. */
PyObject *py_arrow_schema(PyObject *capsule);

/* ---- stream.c ---- */

/* Arrow's capsule for a relation. It keeps `owner`, the session's capsule, alive. */
PyObject *py_stream(PyObject *owner, PythonSession *session, const char *alias,
                    const TrField *schema);
