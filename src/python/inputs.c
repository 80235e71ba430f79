/* Bound relations. Their readers run on the job's threads. */
#include "engine.h"

enum {
    READ_ROWS = 1024
};

struct PythonInput {
    PythonInput *next;
    PythonSession *session;
    PyObject *open;
    PyObject *source; /* What it last gave. */
    TrBatch batch;
    bool had_rows;

    /* For Arrow. The stream belongs to `source`. */
    ArrowArrayStream *stream;
    ArrowSchema type;
    ArrowArray array;
    int64_t taken; /* Rows of the array. */

    char schema[];
};

static const char *stream_error(ArrowArrayStream *stream, int code)
{
    const char *text = stream->get_last_error(stream);
    return text ? text : strerror(code);
}

static ArrowArrayStream *open_stream(PyObject *capsule, ArrowSchema *type)
{
    ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, ARROW_CAPSULE);
    if (!stream || (!stream->release && !py_refuse("the Arrow stream has been read already")))
        return NULL;
    int code;
    WITHOUT_GIL(code = stream->get_schema(stream, type));
    if (code == 0)
        return stream;
    type->release = NULL;
    py_refuse(stream_error(stream, code));
    return NULL;
}

static void close_source(PythonInput *input)
{
    if (input->array.release)
        input->array.release(&input->array);
    if (input->type.release)
        input->type.release(&input->type);
    input->stream = NULL;
    Py_CLEAR(input->source);
}

static bool open_source(PythonInput *input)
{
    close_source(input);
    input->source = PyObject_CallNoArgs(input->open);
    if (!input->source || !PyCapsule_CheckExact(input->source))
        return input->source != NULL;
    input->stream = open_stream(input->source, &input->type);
    return input->stream != NULL;
}

/* Cell c * READ_ROWS + r is field c of row r. */
static bool read_objects(PythonInput *input, TrCall *call, const TrField *schema, TrValue *cells)
{
    for (PyObject *object;
         input->batch.rows < READ_ROWS && (object = PyIter_Next(input->source));) {
        TrValue row;
        bool made = py_to_value(call, object, schema, &row);
        Py_DECREF(object);
        if (!made)
            return false;
        for (size_t i = 0; i < schema->count; i++)
            cells[i * READ_ROWS + input->batch.rows] = tr_field(row, i);
        input->batch.rows++;
    }
    return !PyErr_Occurred();
}

/* Needs no GIL. */
static void read_arrow(PythonInput *input, TrCall *call, const TrField *schema, TrValue *cells)
{
    ArrowArray *array = &input->array;
    if ((size_t)input->type.n_children != schema->count) {
        tr_fail(call, "it has %lld columns, but its schema has %zu",
                (long long)input->type.n_children, schema->count);
        return;
    }
    while (!array->release || input->taken == array->length) {
        if (array->release)
            array->release(array);
        input->taken = 0;
        int code = input->stream->get_next(input->stream, array);
        if (code != 0) {
            array->release = NULL;
            tr_fail(call, "%s", stream_error(input->stream, code));
        }
        if (!array->release)
            return;
    }
    int64_t rows = array->length - input->taken;
    rows = rows < READ_ROWS ? rows : READ_ROWS;
    for (size_t i = 0; i < schema->count; i++) {
        const TrField *field = &schema->fields[i];
        for (int64_t row = 0; row < rows; row++) {
            TrValue value = arrow_value(call, input->type.children[i], array->children[i],
                                        array->offset + input->taken + row);
            bool fits = value.type == TR_NULL || field->type == TR_BYTEARRAY ||
                        (value.type == field->type && value.type < TR_MAP);
            cells[i * READ_ROWS + row] = fits ? value : call->host->cast(call, value, field);
        }
    }
    input->taken += rows;
    input->batch.rows = (size_t)rows;
}

static void fail_with_exception(PythonInput *input, TrCall *call)
{
    PyObject *raised = py_take_exception();
    PyObject *text = PyObject_CallMethod(py_hooks, "summary", "(O)", raised);
    tr_fail(call, "%s", text ? PyBytes_AsString(text) : "Python raised an exception");
    PyErr_Clear();
    Py_XDECREF(text);
    Py_XDECREF(input->session->cause);
    input->session->cause = raised;
}

static const TrBatch *read_rows(void *self, TrCall *call, uint64_t row)
{
    PythonInput *input = self;
    const TrField *schema = tr_parse_schema(call, input->schema);
    TrValue *cells = schema ? tr_alloc(call, schema->count * READ_ROWS * sizeof *cells) : NULL;
    const TrValue **columns = cells ? tr_alloc(call, schema->count * sizeof *columns) : NULL;
    if (!columns)
        return NULL;
    for (size_t i = 0; i < schema->count; i++)
        columns[i] = cells + i * READ_ROWS;
    input->batch = (TrBatch){ 0, schema->count, columns };
    if (row == 0 || !input->stream) {
        PyGILState_STATE gil = PyGILState_Ensure();
        bool read = (row > 0 || open_source(input)) &&
                    (input->stream || read_objects(input, call, schema, cells));
        if (!read)
            fail_with_exception(input, call);
        PyGILState_Release(gil);
    }
    if (input->stream)
        read_arrow(input, call, schema, cells);
    /* Nothing in Arrow's interface says that a stream cannot start again. */
    if (input->stream && row == 0 && !input->batch.rows && input->had_rows)
        tr_fail(call, "it is empty now, as if it could be read only once; bind a table instead");
    input->had_rows |= input->batch.rows > 0;
    return input->batch.rows ? &input->batch : NULL;
}

bool py_bind(PythonSession *session, const char *alias, const char *schema, PyObject *open,
             unsigned flags)
{
    if (!py_begin(session))
        return false;
    size_t size = strlen(schema) + 1;
    PythonInput *input = calloc(1, sizeof *input + size);
    if (!input) {
        PyErr_NoMemory();
        return py_end(session, TR_OK);
    }
    memcpy(input->schema, schema, size);
    input->session = session;
    input->open = Py_NewRef(open);
    input->next = session->inputs;
    session->inputs = input;
    return py_end(session, tr_bind(session->library, alias, schema, read_rows, input, flags));
}

void py_free_inputs(PythonInput *inputs)
{
    while (inputs) {
        PythonInput *next = inputs->next;
        close_source(inputs);
        Py_DECREF(inputs->open);
        free(inputs);
        inputs = next;
    }
}

static PyObject *describe(const ArrowSchema *type, const char *name)
{
    if (type->dictionary)
        return describe(type->dictionary, name);
    PyObject *children = PyList_New(type->n_children);
    for (int64_t i = 0; children && i < type->n_children; i++) {
        PyObject *child = describe(type->children[i], type->children[i]->name);
        if (!child || PyList_SetItem(children, i, child) != 0)
            Py_CLEAR(children);
    }
    return children ? Py_BuildValue("ssN", type->format, name ? name : "", children) : NULL;
}

PyObject *py_arrow_schema(PyObject *capsule)
{
    ArrowSchema type;
    if (!open_stream(capsule, &type))
        return NULL;
    PyObject *description = describe(&type, "");
    type.release(&type);
    return description;
}
