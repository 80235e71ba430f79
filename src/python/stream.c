/* A relation as an Arrow stream. Its consumer may call from any thread, with or without the GIL.
 * The cursor is opened for the first rows, as some consumers make a stream just for its schema. */
#include "engine.h"

typedef struct RelationStream {
    PyObject *owner;
    PythonSession *session;
    const TrField *schema;
    unsigned long ticket; /* 0 until it has a cursor. */
    bool ended;
    PyObject *failure; /* Bytes. */
    char alias[];
} RelationStream;

static bool same_types(const TrField *a, const TrField *b)
{
    if (a->type != b->type || !a->fields != !b->fields)
        return false;
    size_t count = !a->fields ? 0 : a->type == TR_MAP ? 1 : a->count;
    for (size_t i = 0; i < count; i++) {
        if (a->count != b->count || !same_types(&a->fields[i], &b->fields[i]))
            return false;
    }
    return true;
}

static bool next_rows(RelationStream *self, ArrowArray *out)
{
    PythonSession *session = self->session;
    if (!self->ticket) {
        if (!py_query(session, self->alias))
            return false;
        self->ticket = session->ticket;
        if (!same_types(self->schema, tr_cursor_schema(session->cursor)))
            return py_refuse("the alias was given other fields after its stream was made");
    }
    if (!py_continue(session, self->ticket))
        return false;
    ArrowChunk chunk;
    session->streaming = true;
    WITHOUT_GIL(chunk = arrow_export_rows(session->cursor, out));
    self->ended = chunk.is_last || chunk.failed;
    if (!py_end(session, self->ended ? py_close_cursor(session) : TR_OK))
        return false;
    if (chunk.bad_text) {
        PyErr_Format(PyExc_UnicodeError,
                     "field \"%s\" holds text that is not UTF-8: convert the file with iconv, or "
                     "declare the field a bytearray",
                     chunk.bad_text);
    } else if (chunk.failed) {
        PyErr_NoMemory();
    }
    return !chunk.failed;
}

/* Arrow carries only a message. */
static void keep_failure(RelationStream *self)
{
    PyObject *raised = py_take_exception();
    Py_XDECREF(self->failure);
    self->failure = PyObject_CallMethod(py_hooks, "summary", "(O)", raised);
    PyErr_Clear();
    Py_XDECREF(raised);
}

static int get_next(ArrowArrayStream *stream, ArrowArray *out)
{
    RelationStream *self = stream->private_data;
    out->release = NULL;
    if (self->failure || self->ended)
        return self->failure ? EIO : 0;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool fetched = next_rows(self, out);
    if (!fetched)
        keep_failure(self);
    PyGILState_Release(gil);
    if (!fetched && out->release)
        out->release(out);
    return fetched ? 0 : EIO;
}

static int get_schema(ArrowArrayStream *stream, ArrowSchema *out)
{
    RelationStream *self = stream->private_data;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool made = self->session->library ? arrow_export_schema(self->schema, out) || PyErr_NoMemory()
                                       : py_refuse("the session is closed");
    if (!made)
        keep_failure(self);
    PyGILState_Release(gil);
    return made ? 0 : EIO;
}

static const char *get_last_error(ArrowArrayStream *stream)
{
    RelationStream *self = stream->private_data;
    return self->failure ? PyBytes_AsString(self->failure) : NULL;
}

static void release_stream(ArrowArrayStream *stream)
{
    RelationStream *self = stream->private_data;
    if (Py_IsInitialized()) {
        PyGILState_STATE gil = PyGILState_Ensure();
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback); /* One may be on its way up. */
        if (!py_finish(self->session, self->ticket))
            keep_failure(self);
        Py_XDECREF(self->failure);
        Py_DECREF(self->owner);
        PyErr_Restore(type, value, traceback);
        PyGILState_Release(gil);
    }
    free(self);
    stream->release = NULL;
}

static void free_capsule(PyObject *capsule)
{
    ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, ARROW_CAPSULE);
    if (stream->release)
        stream->release(stream);
    free(stream);
}

PyObject *py_stream(PyObject *owner, PythonSession *session, const char *alias,
                    const TrField *schema)
{
    size_t size = strlen(alias) + 1;
    RelationStream *self = calloc(1, sizeof *self + size);
    ArrowArrayStream *stream = self ? malloc(sizeof *stream) : NULL;
    PyObject *capsule =
        stream ? PyCapsule_New(stream, ARROW_CAPSULE, free_capsule) : PyErr_NoMemory();
    if (!stream || !capsule) {
        free(self);
        free(stream);
        return NULL;
    }
    self->owner = Py_NewRef(owner);
    self->session = session;
    self->schema = schema;
    memcpy(self->alias, alias, size);
    *stream = (ArrowArrayStream){ get_schema, get_next, get_last_error, release_stream, self };
    return capsule;
}
