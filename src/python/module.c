/* The functions of trotter._engine, which trotter/_engine.pyi declares. */
#include "engine.h"

#define SESSION_CAPSULE "trotter.session"

static int as_session(PyObject *capsule, PythonSession **session)
{
    *session = PyCapsule_GetPointer(capsule, SESSION_CAPSULE);
    return *session != NULL;
}

static PyObject *none_if(bool succeeded)
{
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static void close_library(PythonSession *session)
{
    TrSession *library = session->library;
    PythonInput *inputs = session->inputs;
    session->library = NULL;
    session->cursor = NULL;
    session->inputs = NULL;
    WITHOUT_GIL(tr_close(library));
    py_free_inputs(inputs);
}

static void free_session(PyObject *capsule)
{
    PythonSession *session = PyCapsule_GetPointer(capsule, SESSION_CAPSULE);
    close_library(session);
    Py_XDECREF(session->cause);
    Py_DECREF(session->print);
    Py_DECREF(session->report);
    free(session->reports);
    free(session);
}

static PyObject *engine_open(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *print, *report;
    if (!PyArg_ParseTuple(args, "OO", &print, &report))
        return NULL;
    PythonSession *session = calloc(1, sizeof *session);
    TrSession *library = session ? tr_open() : NULL;
    PyObject *capsule =
        library ? PyCapsule_New(session, SESSION_CAPSULE, free_session) : PyErr_NoMemory();
    if (!library || !capsule) {
        tr_close(library);
        free(session);
        return NULL;
    }
    session->library = library;
    session->print = Py_NewRef(print);
    session->report = Py_NewRef(report);
    tr_use_writers(library, py_write_results, py_write_reports, session);
    return capsule;
}

static PyObject *engine_close(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    PythonSession *session;
    if (!as_session(capsule, &session))
        return NULL;
    if (session->library && !(py_begin(session) && py_end(session, TR_OK)))
        return NULL;
    close_library(session);
    Py_RETURN_NONE;
}

static PyObject *engine_cancel(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    PythonSession *session;
    if (!as_session(capsule, &session))
        return NULL;
    if (session->library)
        tr_cancel(session->library, 0);
    Py_RETURN_NONE;
}

static PyObject *engine_set(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    const char *option, *value;
    if (!PyArg_ParseTuple(args, "O&sz", as_session, &session, &option, &value) ||
        !py_begin(session))
        return NULL;
    TrStatus status;
    WITHOUT_GIL(status = tr_set(session->library, option, value));
    return none_if(py_end(session, status));
}

static PyObject *engine_execute(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    const char *text, *name;
    if (!PyArg_ParseTuple(args, "O&zy", as_session, &session, &text, &name) || !py_begin(session))
        return NULL;
    TrStatus status;
    WITHOUT_GIL(status = text ? tr_execute_at(session->library, text, name, 1)
                              : tr_execute_file(session->library, name));
    return none_if(py_end(session, status));
}

static PyObject *engine_bind(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    const char *alias, *schema;
    PyObject *open;
    int override;
    return none_if(
        PyArg_ParseTuple(args, "O&ssOp", as_session, &session, &alias, &schema, &open, &override) &&
        py_bind(session, alias, schema, open, override ? TR_OVERRIDE : 0));
}

static PyObject *list_of(const char *const *texts, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = PyBytes_FromString(texts[i]);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *engine_store(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "O&n", as_session, &session, &index) || !py_begin(session))
        return NULL;
    const TrStore *store = tr_store_at(session->library, (size_t)index);
    PyObject *options = store ? list_of(store->options, store->option_count) : NULL;
    PyObject *plugins = options ? list_of(store->plugins, store->plugin_count) : NULL;
    PyObject *result = plugins ? Py_BuildValue("[yyyy]OO", store->alias, store->location,
                                               store->path, store->function, options, plugins)
                       : store ? NULL
                               : Py_NewRef(Py_None);
    Py_XDECREF(options);
    Py_XDECREF(plugins);
    if (!py_end(session, TR_OK))
        Py_CLEAR(result);
    return result;
}

static PyObject *engine_replay_back_quotes(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session, *earlier;
    if (!PyArg_ParseTuple(args, "O&O&", as_session, &session, as_session, &earlier) ||
        !py_begin(earlier))
        return NULL;
    bool copied = py_begin(session) &&
                  py_end(session, tr_replay_back_quotes(session->library, earlier->library));
    return none_if(py_end(earlier, TR_OK) && copied);
}

static PyObject *describe(const TrField *field)
{
    size_t count = field->type == TR_MAP ? 1 : field->count;
    PyObject *inner = field->fields ? PyList_New((Py_ssize_t)count) : Py_NewRef(Py_None);
    for (size_t i = 0; inner && field->fields && i < count; i++) {
        PyObject *item = describe(&field->fields[i]);
        if (!item || PyList_SetItem(inner, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(inner);
    }
    return inner ? Py_BuildValue("ziN", field->name, (int)field->type, inner) : NULL;
}

/* The library tells a schema only through a cursor. */
static const TrField *find_schema(PyObject *args, PythonSession **session, const char **alias)
{
    if (!PyArg_ParseTuple(args, "O&s", as_session, session, alias) || !py_query(*session, *alias))
        return NULL;
    const TrField *schema = tr_cursor_schema((*session)->cursor);
    return py_finish(*session, (*session)->ticket) ? schema : NULL;
}

static PyObject *engine_schema(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    const char *alias;
    const TrField *schema = find_schema(args, &session, &alias);
    return schema ? describe(schema) : NULL;
}

static PyObject *engine_stream(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    const char *alias;
    const TrField *schema = find_schema(args, &session, &alias);
    return schema ? py_stream(PyTuple_GetItem(args, 0), session, alias, schema) : NULL;
}

static PyObject *engine_query(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    const char *alias;
    if (!PyArg_ParseTuple(args, "O&s", as_session, &session, &alias) || !py_query(session, alias))
        return NULL;
    return PyLong_FromUnsignedLong(session->ticket);
}

static PyObject *list_rows(TrCursor *cursor, const TrBatch *batch)
{
    TrCall *call = tr_cursor_call(cursor);
    TrValue *fields = tr_alloc(call, (batch->width + 1) * sizeof *fields);
    if (!fields)
        return PyErr_NoMemory();
    TrValue tuple = { TR_TUPLE, { (uint32_t)batch->width }, { .fields = fields } };
    const TrValue *whole = tr_cursor_schema(cursor)->fields ? &tuple : fields;
    PyObject *rows = PyList_New((Py_ssize_t)batch->rows);
    for (size_t row = 0; rows && row < batch->rows; row++) {
        for (size_t i = 0; i < batch->width; i++)
            fields[i] = batch->columns[i][row];
        PyObject *item = py_from_value(call, *whole);
        if (!item || PyList_SetItem(rows, (Py_ssize_t)row, item) != 0)
            Py_CLEAR(rows);
    }
    return rows;
}

static PyObject *engine_fetch(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    unsigned long ticket;
    if (!PyArg_ParseTuple(args, "O&k", as_session, &session, &ticket) ||
        !py_continue(session, ticket))
        return NULL;
    const TrBatch *batch;
    WITHOUT_GIL(batch = tr_fetch(session->cursor));
    PyObject *rows = batch ? list_rows(session->cursor, batch) : PyList_New(0);
    if (!py_end(session, batch ? TR_OK : py_close_cursor(session)))
        Py_CLEAR(rows);
    return rows;
}

static PyObject *engine_finish(PyObject *Py_UNUSED(module), PyObject *args)
{
    PythonSession *session;
    unsigned long ticket;
    return none_if(PyArg_ParseTuple(args, "O&k", as_session, &session, &ticket) &&
                   py_finish(session, ticket));
}

static PyObject *engine_arrow_schema(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    return py_arrow_schema(capsule);
}

/* The library tells what a name may be only through a TrCall, for which a cursor is needed. */
static const TrHost *find_host(void)
{
    TrSession *session = tr_open();
    TrCursor *cursor;
    bool opened = session && tr_bind(session, "a", "n:int", NULL, NULL, 0) == TR_OK &&
                  tr_query(session, "a", &cursor) == TR_OK;
    const TrHost *host = opened ? tr_cursor_call(cursor)->host : NULL;
    tr_close(session);
    return host;
}

static PyObject *engine_is_name(PyObject *Py_UNUSED(module), PyObject *name)
{
    static const TrHost *host;
    if (!host && !(host = find_host()))
        return PyErr_NoMemory();
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    return text ? PyBool_FromLong(host->is_name(text)) : NULL;
}

__attribute__((visibility("default"))) PyObject *PyInit__engine(void)
{
    static PyMethodDef functions[] = {
        { "open", engine_open, METH_VARARGS, NULL },
        { "close", engine_close, METH_O, NULL },
        { "cancel", engine_cancel, METH_O, NULL },
        { "set", engine_set, METH_VARARGS, NULL },
        { "execute", engine_execute, METH_VARARGS, NULL },
        { "bind", engine_bind, METH_VARARGS, NULL },
        { "store", engine_store, METH_VARARGS, NULL },
        { "replay_back_quotes", engine_replay_back_quotes, METH_VARARGS, NULL },
        { "schema", engine_schema, METH_VARARGS, NULL },
        { "stream", engine_stream, METH_VARARGS, NULL },
        { "query", engine_query, METH_VARARGS, NULL },
        { "fetch", engine_fetch, METH_VARARGS, NULL },
        { "finish", engine_finish, METH_VARARGS, NULL },
        { "arrow_schema", engine_arrow_schema, METH_O, NULL },
        { "is_name", engine_is_name, METH_O, NULL },
        { 0 },
    };
    static PyModuleDef module = { PyModuleDef_HEAD_INIT, .m_name = "trotter._engine", .m_size = -1,
                                  .m_methods = functions };
    py_hooks = PyImport_ImportModule("trotter._hooks");
    PyObject *made = py_hooks ? PyModule_Create(&module) : NULL;
    if (made && PyModule_AddStringConstant(made, "version", TROTTER_VERSION) != 0)
        Py_CLEAR(made);
    return made;
}
