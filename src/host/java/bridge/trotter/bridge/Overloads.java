package trotter.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.builtin.Nondeterministic;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Writes the listing from which classes.c makes a function's rows. */
final class Overloads {
    /** Types that hold nothing, wherever they are kept. */
    private static final List<String> SERVICES = Arrays.asList(
        "org.apache.pig.data.TupleFactory", "org.apache.pig.data.BagFactory",
        "org.apache.commons.logging.Log", "org.slf4j.Logger", "org.apache.log4j.Logger",
        "java.util.logging.Logger");
    /** Types that never change, so that a final field of one is a constant. */
    private static final List<String> IMMUTABLE = Arrays.asList(
        "java.lang.String", "java.lang.Boolean", "java.lang.Integer", "java.lang.Long",
        "java.lang.Float", "java.lang.Double", "java.math.BigInteger", "java.math.BigDecimal",
        "java.util.regex.Pattern", "java.nio.charset.Charset", "java.util.Locale",
        "java.time.format.DateTimeFormatter", "org.joda.time.format.DateTimeFormatter");

    /** A class that writes a listing of its own. */
    interface Listed {
        String listing();
    }

    private final StringBuilder listing = new StringBuilder();

    private Overloads() {}

    static String list(Spec spec) throws IOException, ReflectiveOperationException {
        spec.enter(false);
        spec.seekGaps(spec.name);
        FuncSpec named = new FuncSpec(spec.name);
        Class<?> own = Spec.load(named.getClassName());
        if (Listed.class.isAssignableFrom(own))
            return Spec.make(own, Listed.class, named.getCtorArgs()).listing();
        EvalFunc<?> function = spec.function();
        Overloads rows = new Overloads();
        rows.listing.append(spec.name).append('\0');
        rows.addFiles(function);
        List<FuncSpec> mapping = function.getArgToFuncMapping();
        if (mapping == null || mapping.isEmpty()) {
            rows.add(spec.name, function.getClass(), "any?...", false);
            if (combines(function.getClass()))
                rows.add(spec.name, function.getClass(), "{}", true);
            return rows.listing.toString();
        }
        for (FuncSpec form : mapping) {
            spec.seekGaps(form.getClassName());
            Class<?> type = Spec.load(form.getClassName());
            if (form.getInputArgsSchema() == null) {
                rows.add(form.toString(), type, "any?...", false);
                continue;
            }
            List<FieldSchema> fields = form.getInputArgsSchema().getFields();
            boolean varies = function.getSchemaType() == EvalFunc.SchemaType.VARARG;
            boolean takesBag = !varies && fields.size() == 1 && fields.get(0).type == DataType.BAG;
            rows.add(form.toString(), type, Schemas.spell(fields) + (varies ? "?..." : ""),
                     takesBag && combines(type));
        }
        return rows.listing.toString();
    }

    /** Any other file is sought when an instance is made, which also reports what goes wrong here. */
    private void addFiles(EvalFunc<?> function) throws IOException {
        Links links;
        try {
            links = new Links(function.getCacheFiles(), function.getShipFiles());
        } catch (RuntimeException e) {
            return;
        }
        for (Map.Entry<String, String> link : links.files.entrySet()) {
            File file = new File(link.getValue());
            if (file.isFile())
                listing.append("file\0").append(link.getKey()).append('\0')
                    .append(file.getAbsolutePath()).append('\0');
        }
    }

    private void add(String spec, Class<?> type, String takes, boolean combines) {
        boolean parallel = Algebraic.class.isAssignableFrom(type) || hasOnlyConstants(type);
        listing.append(combines ? "aggregate" : parallel ? "parallel" : "serial").append('\0')
            .append(spec).append('\0').append(takes).append('\0');
    }

    private static boolean combines(Class<?> type) {
        return Algebraic.class.isAssignableFrom(type)
               && !type.isAnnotationPresent(Nondeterministic.class);
    }

    private static boolean hasOnlyConstants(Class<?> type) {
        for (; type != EvalFunc.class && type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                Class<?> kind = field.getType();
                boolean immutable = kind.isPrimitive() || kind.isEnum()
                                    || IMMUTABLE.contains(kind.getName());
                if (!SERVICES.contains(kind.getName())
                    && !(immutable && Modifier.isFinal(field.getModifiers())))
                    return false;
            }
        }
        return true;
    }
}
