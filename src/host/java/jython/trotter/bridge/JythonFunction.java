package trotter.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.EvalFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.Utils;
import org.python.core.BaseSet;
import org.python.core.Py;
import org.python.core.PyByteArray;
import org.python.core.PyDictionary;
import org.python.core.PyException;
import org.python.core.PyFunction;
import org.python.core.PyIterator;
import org.python.core.PyList;
import org.python.core.PyLong;
import org.python.core.PyObject;
import org.python.core.PyTuple;

/** A function of a JythonFile. Each instance runs the file for itself, so calls share no globals. */
final class JythonFunction extends EvalFunc<Object> {
    private final JythonFile file;
    private final String name;
    private PyFunction function;

    JythonFunction(String hexPath, String hexSource, String name) {
        file = JythonFile.find(hexPath, hexSource);
        this.name = name.intern();
    }

    @Override
    public Schema outputSchema(Schema input) {
        PyObject own = file.globals.__finditem__(name);
        PyObject declared = own.__findattr__("outputSchema");
        PyObject deciding = own.__findattr__("outputSchemaFunction");
        if (declared == null && deciding == null)
            return null;
        try {
            if (deciding != null)
                declared = schemaFunction(deciding).__call__(Py.java2py(input));
            Object schema = declared.__tojava__(Object.class);
            if (schema instanceof ResourceSchema)
                return Schema.getPigSchema((ResourceSchema) schema);
            if (schema instanceof Schema.FieldSchema)
                return new Schema((Schema.FieldSchema) schema);
            return schema == null || schema instanceof Schema ? (Schema) schema
                                                              : Utils.getSchemaFromString(schema.toString());
        } catch (PyException e) {
            throw JythonFile.explain(e);
        } catch (IOException e) {
            throw new Failure("its output schema is wrong: " + e.getMessage(), "It is " + declared + ".", "");
        }
    }

    private PyObject schemaFunction(PyObject label) {
        PyObject found = file.globals.__finditem__(label);
        for (PyObject value : file.globals.values().asIterable()) {
            if (found == null && value instanceof PyFunction
                && label.equals(value.__findattr__("schemaFunction")))
                found = value;
        }
        if (found == null)
            throw new Failure("its schema function \"" + label + "\" does not exist",
                              "No function has that name.", "");
        return found;
    }

    @Override
    public Object exec(Tuple input) {
        if (function == null)
            function = (PyFunction) file.run().__finditem__(name);
        try {
            return toPig(JythonFile.takesNothing(function) ? function.__call__()
                                                           : function.__call__(toPython(input.getAll())));
        } catch (PyException e) {
            throw JythonFile.explain(e);
        }
    }

    private static PyObject[] toPython(Iterable<?> values) {
        List<PyObject> converted = new ArrayList<>();
        for (Object value : values)
            converted.add(valueToPython(value));
        return converted.toArray(new PyObject[0]);
    }

    private static PyObject valueToPython(Object value) {
        if (value instanceof Tuple)
            return new PyTuple(toPython(((Tuple) value).getAll()), false);
        if (value instanceof DataBag)
            return new PyList(toPython((DataBag) value));
        if (value instanceof Map) {
            PyDictionary dictionary = new PyDictionary();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet())
                dictionary.__setitem__(Py.java2py(entry.getKey()), valueToPython(entry.getValue()));
            return dictionary;
        }
        return Py.java2py(value instanceof DataByteArray ? ((DataByteArray) value).get() : value);
    }

    private static Object toPig(PyObject value) {
        if (value instanceof PyTuple) {
            List<Object> fields = new ArrayList<>();
            for (PyObject field : value.asIterable())
                fields.add(toPig(field));
            return TupleFactory.getInstance().newTupleNoCopy(fields);
        }
        if (value instanceof PyList || value instanceof BaseSet || value instanceof PyIterator) {
            DataBag bag = BagFactory.getInstance().newDefaultBag();
            for (PyObject item : value.asIterable())
                bag.add((Tuple) toPig(item instanceof PyTuple ? item : new PyTuple(item)));
            return bag;
        }
        if (value instanceof PyDictionary) {
            Map<Object, Object> map = new HashMap<>();
            for (PyObject key : value.asIterable())
                map.put(toPig(key), toPig(value.__finditem__(key)));
            return map;
        }
        if (value instanceof PyLong && ((PyLong) value).getValue().bitLength() < Long.SIZE)
            return ((PyLong) value).getValue().longValue();
        if (value instanceof PyByteArray)
            return value.__str__().toBytes();
        return value.__tojava__(Object.class);
    }
}
