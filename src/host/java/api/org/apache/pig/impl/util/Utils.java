package org.apache.pig.impl.util;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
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
