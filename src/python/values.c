/* Python's objects to and from Trotter's values. Datetimes and big numbers go through _hooks.py. */
#include "engine.h"

/* ---- To Python ---- */

static PyObject *from_tuple(TrCall *call, TrValue value)
{
    PyObject *tuple = PyTuple_New(value.length);
    for (uint32_t i = 0; tuple && i < value.length; i++) {
        PyObject *field = py_from_value(call, value.as.fields[i]);
        if (!field || PyTuple_SetItem(tuple, i, field) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *from_map(TrCall *call, TrValue value)
{
    PyObject *map = PyDict_New();
    for (size_t i = 0; map && i < value.length; i++) {
        PyObject *key = py_from_value(call, value.as.fields[2 * i]);
        PyObject *item = key ? py_from_value(call, value.as.fields[2 * i + 1]) : NULL;
        if (!item || PyDict_SetItem(map, key, item) != 0)
            Py_CLEAR(map);
        Py_XDECREF(key);
        Py_XDECREF(item);
    }
    return map;
}

static PyObject *from_bag(TrCall *call, TrValue value)
{
    PyObject *list = PyList_New(0);
    TrBagReader reader = tr_bag_read(call, value);
    for (const TrValue *next; list && (next = tr_bag_next(&reader));) {
        PyObject *tuple = py_from_value(call, *next);
        if (!tuple || PyList_Append(list, tuple) != 0)
            Py_CLEAR(list);
        Py_XDECREF(tuple);
    }
    return list;
}

PyObject *py_from_value(TrCall *call, TrValue value)
{
    switch (value.type) {
    case TR_NULL:
        break;
    case TR_BOOLEAN:
        return PyBool_FromLong(value.as.integer);
    case TR_INT:
    case TR_LONG:
        return PyLong_FromLongLong(value.as.integer);
    case TR_FLOAT:
    case TR_DOUBLE:
        return PyFloat_FromDouble(value.as.real);
    case TR_DATETIME:
        return PyObject_CallMethod(py_hooks, "instant", "Li", (long long)value.as.integer,
                                   (int)value.zone.offset);
    case TR_BYTEARRAY:
        return PyBytes_FromStringAndSize(value.as.text, value.length);
    case TR_CHARARRAY:
        return PyUnicode_DecodeUTF8(value.as.text, value.length, "surrogateescape");
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return PyObject_CallMethod(py_hooks, "big_number", "s#i", value.as.text,
                                   (Py_ssize_t)value.length, value.type == TR_BIGINTEGER);
    case TR_MAP:
        return from_map(call, value);
    case TR_TUPLE:
        return from_tuple(call, value);
    case TR_BAG:
        return from_bag(call, value);
    }
    Py_RETURN_NONE;
}

/* ---- From Python ---- */

static const TrField untyped = { .type = TR_BYTEARRAY };

static bool misfit(PyObject *object, const TrField *type)
{
    PyObject *result =
        PyObject_CallMethod(py_hooks, "refuse", "Ozi", object, type->name, (int)type->type);
    Py_XDECREF(result);
    return false;
}

static bool to_text(TrCall *call, PyObject *object, TrType type, TrValue *out)
{
    PyObject *bytes = PyUnicode_Check(object)
                          ? PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape")
                          : PyBytes_FromObject(object);
    if (!bytes)
        return false;
    *out = call->host->copy(call, type, PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes));
    Py_DECREF(bytes);
    return true;
}

/* By way of its printed form, which a cast reads. */
static bool to_parsed(TrCall *call, PyObject *object, const TrField *type, TrValue *out)
{
    PyObject *text = PyObject_CallMethod(py_hooks, "printed", "Oi", object, (int)type->type);
    bool read = text && (text == Py_None || to_text(call, text, TR_CHARARRAY, out));
    Py_XDECREF(text);
    if (!read)
        return false;
    *out = tr_cast(call, *out, type->type);
    return out->type != TR_NULL || misfit(object, type);
}

static bool to_number(PyObject *object, const TrField *type, TrValue *out)
{
    if (type->type == TR_FLOAT || type->type == TR_DOUBLE) {
        double real = PyFloat_AsDouble(object);
        *out = type->type == TR_FLOAT ? tr_float((float)real) : tr_double(real);
    } else {
        *out = tr_number(type->type, PyLong_AsLongLong(object));
    }
    bool fits =
        !PyErr_Occurred() && (type->type != TR_INT || out->as.integer == (int32_t)out->as.integer);
    PyErr_Clear();
    return fits || misfit(object, type);
}

/* `items` is a tuple: the fields of a tuple, the tuples of a bag, or a map's keys and values. */
static bool to_members(TrCall *call, PyObject *items, const TrField *type, TrValue *out)
{
    static const TrField key = { .name = "key", .type = TR_CHARARRAY };
    size_t count = (size_t)PyTuple_Size(items);
    if (type->type == TR_TUPLE && type->fields && count != type->count) {
        PyErr_Format(PyExc_ValueError, "%.200R has %zu fields, but its schema has %zu", items,
                     count, type->count);
        return false;
    }
    TrValue *members = tr_alloc(call, (count + 1) * sizeof *members);
    if (!members)
        return PyErr_NoMemory() != NULL;
    TrField tuple = { type->name, TR_TUPLE, type->fields, type->count, NULL };
    for (size_t i = 0; i < count; i++) {
        const TrField *inner = type->type == TR_BAG ? &tuple : &untyped;
        if (type->type == TR_MAP && i % 2 == 0)
            inner = &key;
        else if (type->type != TR_BAG && type->fields)
            inner = &type->fields[type->type == TR_MAP ? 0 : i];
        if (!py_to_value(call, PyTuple_GetItem(items, (Py_ssize_t)i), inner, &members[i]))
            return false;
        if (inner == &tuple && members[i].type == TR_NULL)
            return misfit(Py_None, inner);
    }
    if (type->type != TR_BAG) {
        *out = type->type == TR_MAP ? tr_map(call, members, count / 2)
                                    : tr_tuple(call, members, count);
        return true;
    }
    TrBagBuilder *bag = tr_bag_begin(call);
    for (size_t i = 0; i < count; i++)
        tr_bag_add(call, bag, members[i].as.fields, members[i].length);
    *out = tr_bag_end(call, bag);
    return true;
}

static bool to_nested(TrCall *call, PyObject *object, const TrField *type, TrValue *out)
{
    bool is_map = type->type == TR_MAP;
    if (is_map ? !PyDict_Check(object) : !PyTuple_Check(object) && !PyList_Check(object))
        return misfit(object, type);
    if (Py_EnterRecursiveCall(" in a bound row"))
        return false;
    PyObject *items =
        is_map ? PyObject_CallMethod(py_hooks, "entries", "(O)", object) : PySequence_Tuple(object);
    bool made = items && to_members(call, items, type, out);
    Py_XDECREF(items);
    Py_LeaveRecursiveCall();
    return made;
}

/* An untyped field holds whatever it is given. */
static bool to_own_type(TrCall *call, PyObject *object, const TrField *type, TrValue *out)
{
    PyObject *code = PyObject_CallMethod(py_hooks, "type_code", "(O)", object);
    if (!code)
        return false;
    TrField own = { .name = type->name, .type = (TrType)PyLong_AsLong(code) };
    Py_DECREF(code);
    return own.type == TR_BYTEARRAY ? to_text(call, object, TR_BYTEARRAY, out)
                                    : py_to_value(call, object, &own, out);
}

bool py_to_value(TrCall *call, PyObject *object, const TrField *type, TrValue *out)
{
    *out = tr_null();
    if (object == Py_None)
        return true;
    switch (type->type) {
    case TR_BOOLEAN:
        *out = tr_boolean(object == Py_True);
        return PyBool_Check(object) || misfit(object, type);
    case TR_INT:
    case TR_LONG:
    case TR_FLOAT:
    case TR_DOUBLE:
        return to_number(object, type, out);
    case TR_CHARARRAY:
        return PyUnicode_Check(object) ? to_text(call, object, TR_CHARARRAY, out)
                                       : misfit(object, type);
    case TR_DATETIME:
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return to_parsed(call, object, type, out);
    case TR_MAP:
    case TR_TUPLE:
    case TR_BAG:
        return to_nested(call, object, type, out);
    default:
        return to_own_type(call, object, type, out);
    }
}
