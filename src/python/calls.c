/* What surrounds each call of the library. */
#include "engine.h"

#include <unistd.h>

enum {
    LONGEST_WAIT_MS = 10000
};

PyObject *py_hooks;

static void raise_error(const TrError *error, PyObject *cause)
{
    PyObject *raised =
        PyObject_CallMethod(py_hooks, "error", "iyyyynnyO", (int)error->status, error->message,
                            error->detail, error->hint, error->file, (Py_ssize_t)error->line,
                            (Py_ssize_t)error->column, error->report, cause ? cause : Py_None);
    if (raised)
        PyErr_SetObject((PyObject *)Py_TYPE(raised), raised);
    Py_XDECREF(raised);
}

bool py_refuse(const char *message)
{
    raise_error(&(TrError){ TR_BAD_USAGE, message, "", "", "", 0, 0, message }, NULL);
    return false;
}

PyObject *py_take_exception(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

static bool send_bytes(PyObject *function, const void *bytes, size_t length)
{
    PyObject *result = PyObject_CallFunction(function, "y#", bytes, (Py_ssize_t)length);
    Py_XDECREF(result);
    return result != NULL;
}

bool py_write_results(void *self, const void *bytes, size_t length)
{
    PythonSession *session = self;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool written = !session->cause && send_bytes(session->print, bytes, length);
    if (PyErr_Occurred())
        session->cause = py_take_exception();
    PyGILState_Release(gil);
    if (!written)
        errno = EIO;
    return written;
}

bool py_write_reports(void *self, const void *bytes, size_t length)
{
    PythonSession *session = self;
    char *longer = realloc(session->reports, session->reports_length + length + 1);
    if (!longer)
        return false;
    memcpy(longer + session->reports_length, bytes, length);
    session->reports = longer;
    session->reports_length += length;
    return true;
}

/* The error that is about to be raised is left out. */
static bool send_reports(PythonSession *session, const TrError *error)
{
    char *text = session->reports;
    size_t length = session->reports_length;
    size_t cut = error ? strlen(error->report) : 0;
    char *found = length && cut ? memmem(text, length, error->report, cut) : NULL;
    if (found) {
        length -= cut;
        memmove(found, found + cut, length - (size_t)(found - text));
    }
    session->reports_length = 0;
    return !length || send_bytes(session->report, text, length);
}

static bool is_free(const PythonSession *session)
{
    if (session->busy)
        return py_refuse("the session is busy with another call");
    return session->library || py_refuse("the session is closed");
}

static void occupy(PythonSession *session)
{
    session->busy = true;
    if (session->heeds_ctrl_c)
        py_watch_ctrl_c(session->library);
}

/* A consumer may go on reading ahead, on a thread of its own, after it has given its answer. The
 * wait is bounded, as the stream may itself be waiting for this call. */
static void await_stream(PythonSession *session)
{
    session->waiting++;
    for (int waited = 0; session->streaming && waited < LONGEST_WAIT_MS; waited++)
        WITHOUT_GIL(usleep(1000));
    session->waiting--;
}

bool py_begin(PythonSession *session)
{
    await_stream(session);
    if (!is_free(session))
        return false;
    session->busy = true;
    py_close_cursor(session);
    tr_resume(session->library);
    session->heeds_ctrl_c = gettid() == getpid();
    occupy(session);
    return true;
}

bool py_continue(PythonSession *session, unsigned long ticket)
{
    if (!is_free(session))
        return false;
    if (!session->cursor || session->ticket != ticket || session->waiting)
        return py_refuse("the session was used again before this relation was read to its end; "
                         "a session gives one relation at a time");
    occupy(session);
    return true;
}

bool py_end(PythonSession *session, TrStatus status)
{
    if (session->heeds_ctrl_c)
        py_ignore_ctrl_c(session->library);
    const TrError *error = status == TR_OK ? NULL : tr_error(session->library);
    PyObject *cause = session->cause;
    session->cause = NULL;
    bool fine = !PyErr_Occurred() && send_reports(session, error) && PyErr_CheckSignals() == 0;
    if (fine && error)
        raise_error(error, cause);
    session->busy = session->streaming = false;
    Py_XDECREF(cause);
    return fine && !error;
}

TrStatus py_close_cursor(PythonSession *session)
{
    TrCursor *cursor = session->cursor;
    session->cursor = NULL;
    TrStatus status = TR_OK;
    if (cursor)
        WITHOUT_GIL(status = tr_cursor_close(cursor));
    return status;
}

bool py_query(PythonSession *session, const char *alias)
{
    if (!py_begin(session))
        return false;
    session->ticket++;
    TrCursor *cursor;
    TrStatus status;
    WITHOUT_GIL(status = tr_query(session->library, alias, &cursor));
    session->cursor = cursor;
    return py_end(session, status);
}

bool py_finish(PythonSession *session, unsigned long ticket)
{
    if (session->busy || !session->cursor || session->ticket != ticket)
        return true;
    occupy(session);
    session->streaming = true;
    return py_end(session, py_close_cursor(session));
}
