package org.apache.pig;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.StringJoiner;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** The schema of stored data, as loaders give it and storers take it. */
public class ResourceSchema implements Serializable {
    private static final long serialVersionUID = 1L;

    public enum Order { ASCENDING, DESCENDING }

    /** One field. */
    public static class ResourceFieldSchema implements Serializable {
        private static final long serialVersionUID = 1L;

        private String name;
        private byte type;
        private String description;
        private ResourceSchema schema;

        public ResourceFieldSchema() {}

        public ResourceFieldSchema(LogicalSchema.LogicalFieldSchema field) {
            this(Util.translateFieldSchema(field));
        }

        /** A bag's fields are put in a tuple, if they are not in one. */
        public ResourceFieldSchema(FieldSchema field) {
            name = field.alias;
            type = field.type;
            Schema inner = field.schema;
            if (type == DataType.BAG && inner != null
                    && !(inner.size() == 1 && inner.getFields().get(0).type == DataType.TUPLE))
                inner = new Schema(new FieldSchema(null, inner));
            schema = inner == null ? null : new ResourceSchema(inner);
        }

        public String getName() {
            return name;
        }

        public ResourceFieldSchema setName(String value) {
            name = value;
            return this;
        }

        public byte getType() {
            return type;
        }

        public ResourceFieldSchema setType(byte value) {
            type = value;
            return this;
        }

        public String getDescription() {
            return description;
        }

        public ResourceFieldSchema setDescription(String value) {
            description = value;
            return this;
        }

        public ResourceSchema getSchema() {
            return schema;
        }

        public ResourceFieldSchema setSchema(ResourceSchema value) throws IOException {
            if (type == DataType.BAG && value != null
                    && (value.fields.length != 1 || value.fields[0].type != DataType.TUPLE))
                throwInvalidSchemaException();
            schema = value;
            return this;
        }

        public static void throwInvalidSchemaException() throws FrontendException {
            throw new FrontendException("a bag's schema must be one tuple", 2218, PigException.BUG);
        }

        @Override
        public String toString() {
            return text(true);
        }

        public String calcCastString() {
            return text(false);
        }

        private String text(boolean named) {
            String inner = schema == null ? "" : schema.text(named);
            String head = named && name != null ? name + ":" : "";
            switch (type) {
                case DataType.TUPLE:
                    return head + "(" + inner + ")";
                case DataType.BAG:
                    return head + "{" + inner + "}";
                case DataType.MAP:
                    return head + "[" + inner + "]";
                default:
                    return head + DataType.findTypeName(type);
            }
        }
    }

    private ResourceFieldSchema[] fields = {};
    private int[] sortKeys = {};
    private Order[] sortKeyOrders = {};
    private int version;

    public ResourceSchema() {}

    public ResourceSchema(LogicalSchema schema) {
        this(Util.translateSchema(schema));
    }

    public ResourceSchema(Schema schema) {
        fields = new ResourceFieldSchema[schema.size()];
        for (int i = 0; i < fields.length; i++)
            fields[i] = new ResourceFieldSchema(schema.getFields().get(i));
    }

    public int getVersion() {
        return version;
    }

    public ResourceSchema setVersion(int value) {
        version = value;
        return this;
    }

    public ResourceFieldSchema[] getFields() {
        return fields;
    }

    public ResourceSchema setFields(ResourceFieldSchema[] value) {
        if (value != null)
            fields = value.clone();
        return this;
    }

    public String[] fieldNames() {
        return Arrays.stream(fields).map(ResourceFieldSchema::getName).toArray(String[] ::new);
    }

    public int[] getSortKeys() {
        return sortKeys;
    }

    public ResourceSchema setSortKeys(int[] value) {
        if (value != null)
            sortKeys = value.clone();
        return this;
    }

    public Order[] getSortKeyOrders() {
        return sortKeyOrders;
    }

    public ResourceSchema setSortKeyOrders(Order[] value) {
        if (value != null)
            sortKeyOrders = value.clone();
        return this;
    }

    public static boolean equals(ResourceSchema a, ResourceSchema b) {
        if (a == null || b == null)
            return a == b;
        return a.version == b.version && Arrays.equals(a.sortKeys, b.sortKeys)
                && Arrays.equals(a.sortKeyOrders, b.sortKeyOrders)
                && a.toString().equals(b.toString());
    }

    @Override
    public String toString() {
        return text(true);
    }

    private String text(boolean named) {
        StringJoiner out = new StringJoiner(",");
        for (ResourceFieldSchema field : fields)
            out.add(field.text(named));
        return out.toString();
    }
}
