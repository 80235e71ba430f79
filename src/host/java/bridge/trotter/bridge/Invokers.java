package trotter.bridge;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** The builtins that call a Java method by its name. */
final class Invokers {
    private static final List<Class<?>> PRIMITIVES = Arrays.<Class<?>>asList(
        int.class, long.class, float.class, double.class, boolean.class);
    private static final List<Class<?>> BOXES = Arrays.<Class<?>>asList(
        Integer.class, Long.class, Float.class, Double.class, Boolean.class);

    private Invokers() {}

    private static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() && PRIMITIVES.contains(type) ? BOXES.get(PRIMITIVES.indexOf(type))
                                                               : type;
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Spec.load(name.contains(".") ? name : "java.lang." + name);
    }

    private static Class<?> parameter(String name) {
        if (name.endsWith("[]"))
            return Array.newInstance(parameter(name.substring(0, name.length() - 2)), 0).getClass();
        for (Class<?> type : PRIMITIVES) {
            if (type.getName().equalsIgnoreCase(name))
                return type;
        }
        if (name.toLowerCase(Locale.ROOT).equals("string"))
            return String.class;
        throw new Failure("it cannot pass a " + name,
                          "The types are int, long, float, double, boolean, String and their arrays.", "");
    }

    /** A bag becomes an array of its first fields, and an untyped field is read as the type asks. */
    private static Object convert(Object value, Class<?> type) throws IOException {
        if (value instanceof DataBag && type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), (int) ((DataBag) value).size());
            int i = 0;
            for (Tuple tuple : (DataBag) value)
                Array.set(array, i++, convert(tuple.get(0), type.getComponentType()));
            return array;
        }
        if (!(value instanceof DataByteArray))
            return value;
        switch (DataType.findType(boxed(type))) {
        case DataType.INTEGER:
            return DataType.toInteger(value);
        case DataType.LONG:
            return DataType.toLong(value);
        case DataType.FLOAT:
            return DataType.toFloat(value);
        case DataType.DOUBLE:
            return DataType.toDouble(value);
        default:
            return value.toString();
        }
    }

    /** Unless the method is static, the first argument is the object. */
    private static Object invoke(Method method, Tuple input) throws IOException {
        int first = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        Class<?>[] types = method.getParameterTypes();
        if (input.size() != first + types.length)
            throw new Failure("it takes " + (first + types.length) + " arguments for " + method);
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++)
            arguments[i] = convert(input.get(first + i), types[i]);
        try {
            return method.invoke(first == 0 ? null : convert(input.get(0), method.getDeclaringClass()),
                                 arguments);
        } catch (InvocationTargetException | IllegalAccessException e) {
            throw Failure.of(e);
        }
    }

    /** Takes the method's full name, its parameters' types, and "false" if it is not static. */
    abstract static class InvokeFor<T> extends EvalFunc<T> {
        private final Method method;

        InvokeFor(String[] options) throws ReflectiveOperationException {
            int dot = options.length == 0 ? -1 : options[0].lastIndexOf('.');
            if (dot < 0)
                throw new Failure("it needs a method's full name", "That is its first argument.",
                                  "Write DEFINE Hex InvokeForString('java.lang.Long.toHexString', 'long');");
            List<Class<?>> types = new ArrayList<>();
            for (String name : options.length < 2 ? new String[0] : options[1].split(" ")) {
                if (!name.isEmpty())
                    types.add(parameter(name));
            }
            if (options.length > 2 && !options[2].matches("(?i)true|static") && !types.isEmpty())
                types.remove(0);
            method = load(options[0].substring(0, dot))
                         .getMethod(options[0].substring(dot + 1), types.toArray(new Class<?>[0]));
        }

        @Override
        @SuppressWarnings("unchecked")
        public T exec(Tuple input) throws IOException {
            return (T) invoke(method, input);
        }
    }

    static final class InvokeForString extends InvokeFor<String> {
        InvokeForString(String... options) throws ReflectiveOperationException {
            super(options);
        }
    }

    static final class InvokeForInt extends InvokeFor<Integer> {
        InvokeForInt(String... options) throws ReflectiveOperationException {
            super(options);
        }
    }

    static final class InvokeForLong extends InvokeFor<Long> {
        InvokeForLong(String... options) throws ReflectiveOperationException {
            super(options);
        }
    }

    static final class InvokeForFloat extends InvokeFor<Float> {
        InvokeForFloat(String... options) throws ReflectiveOperationException {
            super(options);
        }
    }

    static final class InvokeForDouble extends InvokeFor<Double> {
        InvokeForDouble(String... options) throws ReflectiveOperationException {
            super(options);
        }
    }

    /**
     * What INVOKE becomes. A method with no class is the first argument's. The arguments' types
     * choose among the methods of that name.
     */
    static final class Invoke extends EvalFunc<Object> {
        private final String owner;
        private final String name;
        private Method method;

        Invoke(String fullName) {
            int dot = fullName.lastIndexOf('.');
            owner = fullName.substring(0, Math.max(dot, 0));
            name = fullName.substring(dot + 1);
        }

        private static Class<?> classOf(FieldSchema field) {
            Class<?> type = boxed(DataType.findTypeClass(field.type));
            return type == DataByteArray.class ? String.class : type;
        }

        private Method find() {
            List<Class<?>> given = new ArrayList<>();
            Schema input = getInputSchema();
            for (int i = 0; input != null && i < input.size(); i++)
                given.add(classOf(input.getFields().get(i)));
            try {
                Class<?> type = owner.isEmpty() ? given.get(0) : load(owner);
                for (Method candidate : type.getMethods()) {
                    List<Class<?>> wanted = new ArrayList<>();
                    if (!Modifier.isStatic(candidate.getModifiers()))
                        wanted.add(type);
                    else if (owner.isEmpty())
                        continue;
                    for (Class<?> parameter : candidate.getParameterTypes())
                        wanted.add(boxed(parameter));
                    if (candidate.getName().equals(name) && !candidate.isBridge() && wanted.equals(given))
                        return candidate;
                }
                throw new Failure(type.getName() + " has no method " + name + " for these arguments",
                                  "They are " + given + ".", "Cast them to the method's own types.");
            } catch (ClassNotFoundException e) {
                throw Failure.of(e);
            }
        }

        @Override
        public Schema outputSchema(Schema input) {
            return new Schema(new FieldSchema(null, DataType.findType(boxed(find().getReturnType()))));
        }

        @Override
        public Object exec(Tuple input) throws IOException {
            if (method == null)
                method = find();
            return invoke(method, input);
        }
    }
}
