package org.apache.pig.newplan.logical;

import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;

/** Between the two kinds of schema. */
public class Util {
    public static LogicalSchema translateSchema(Schema schema) {
        if (schema == null)
            return null;
        LogicalSchema result = new LogicalSchema();
        for (FieldSchema field : schema.getFields())
            result.addField(translateFieldSchema(field));
        return result;
    }

    public static LogicalFieldSchema translateFieldSchema(FieldSchema field) {
        return new LogicalFieldSchema(field.alias, translateSchema(field.schema), field.type);
    }

    public static Schema translateSchema(LogicalSchema schema) {
        if (schema == null)
            return null;
        Schema result = new Schema();
        for (LogicalFieldSchema field : schema.getFields())
            result.add(translateFieldSchema(field));
        return result;
    }

    public static FieldSchema translateFieldSchema(LogicalFieldSchema field) {
        FieldSchema result = new FieldSchema(field.alias, field.type);
        result.schema = translateSchema(field.schema);
        return result;
    }
}
