package org.apache.pig.impl.util;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.parser.ParserException;

/** Helpers that functions call. */
public class Utils {
    public static Schema getSchemaFromString(String text) throws ParserException {
        return SchemaParser.parse(text);
    }

    /** Takes what Schema.toString() gives. */
    public static Schema getSchemaFromBagSchemaString(String text) throws ParserException {
        return getSchemaFromString(text.substring(1, text.length() - 1));
    }

    public static LogicalSchema parseSchema(String text) throws ParserException {
        return Util.translateSchema(getSchemaFromString(text));
    }

    public static Object parseConstant(String text) throws ParserException {
        return ConstantParser.parse(text);
    }

    public static FuncSpec buildSimpleFuncSpec(String className, byte... types) {
        Schema schema = new Schema();
        for (byte type : types)
            schema.add(new FieldSchema(null, type));
        return new FuncSpec(className, schema);
    }

    public static String getStackStraceStr(Throwable thrown) {
        StringWriter text = new StringWriter();
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    public static boolean checkNullEquals(Object a, Object b, boolean compare) {
        return a == null || b == null ? a == b : !compare || a.equals(b);
    }

    public static boolean checkNullAndClass(Object a, Object b) {
        return a == null || b == null ? a == b : a.getClass() == b.getClass();
    }

    public static String getStringFromArray(String[] items) {
        return String.join(", ", items);
    }

    public static String slashisize(String text) {
        return text.replace("\\\\", "\\");
    }

    public static ResourceSchema getSchemaWithInputSourceTag(ResourceSchema schema, String name) {
        List<ResourceFieldSchema> fields = new ArrayList<>(Arrays.asList(schema.getFields()));
        fields.add(0, new ResourceFieldSchema(new FieldSchema(name, DataType.CHARARRAY)));
        return schema.setFields(fields.toArray(new ResourceFieldSchema[0]));
    }
}
