package org.apache.pig.newplan.logical.relational;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** A schema as Utils.parseSchema gives it. What only a planner needs is left out. */
public class LogicalSchema {
    public static class LogicalFieldSchema {
        public String alias;
        public byte type;
        public long uid;
        public LogicalSchema schema;

        public LogicalFieldSchema(String alias, LogicalSchema schema, byte type) {
            this(alias, schema, type, -1);
        }

        public LogicalFieldSchema(LogicalFieldSchema other) {
            this(other.alias, other.schema, other.type, other.uid);
        }

        public LogicalFieldSchema(String alias, LogicalSchema schema, byte type, long uid) {
            this.alias = alias;
            this.schema = schema;
            this.type = type;
            this.uid = uid;
        }

        public LogicalFieldSchema deepCopy() {
            return new LogicalFieldSchema(alias, schema == null ? null : schema.deepCopy(), type, uid);
        }

        public boolean isEqual(Object other) {
            return isEqual(other, false);
        }

        public boolean isEqual(Object other, boolean compareAlias) {
            if (!(other instanceof LogicalFieldSchema))
                return false;
            LogicalFieldSchema that = (LogicalFieldSchema) other;
            return type == that.type && (!compareAlias || Objects.equals(alias, that.alias))
                   && (schema == null ? that.schema == null : schema.isEqual(that.schema, compareAlias));
        }

        public String toString(boolean verbose) {
            String inner = schema == null ? "" : schema.toString(verbose);
            if (type == DataType.BAG)
                inner = "{" + inner + "}";
            else if (type == DataType.TUPLE || schema != null)
                inner = "(" + inner + ")";
            return Objects.toString(alias, "") + (verbose ? "#" + uid : "") + ":"
                   + DataType.findTypeName(type) + inner;
        }

        @Override
        public String toString() {
            return toString(true);
        }
    }

    private final List<LogicalFieldSchema> fields = new ArrayList<>();

    public void addField(LogicalFieldSchema field) {
        fields.add(field);
    }

    public List<LogicalFieldSchema> getFields() {
        return fields;
    }

    public int size() {
        return fields.size();
    }

    public LogicalFieldSchema getField(int position) {
        return fields.get(position);
    }

    /** A name also means the one field that has it after "::". Null if there is none. */
    public LogicalFieldSchema getField(String alias) throws FrontendException {
        List<LogicalFieldSchema> endings = new ArrayList<>();
        for (LogicalFieldSchema field : fields) {
            if (alias.equals(field.alias))
                return field;
            if (field.alias != null && field.alias.endsWith("::" + alias))
                endings.add(field);
        }
        if (endings.size() > 1)
            throw new FrontendException("several fields are called " + alias, 1025);
        return endings.isEmpty() ? null : endings.get(0);
    }

    public int getFieldPosition(String alias) {
        try {
            return fields.indexOf(getField(alias));
        } catch (FrontendException e) {
            return -1;
        }
    }

    public LogicalSchema deepCopy() {
        LogicalSchema copy = new LogicalSchema();
        for (LogicalFieldSchema field : fields)
            copy.addField(field.deepCopy());
        return copy;
    }

    public boolean isEqual(Object other) {
        return isEqual(other, false);
    }

    public boolean isEqual(Object other, boolean compareAlias) {
        boolean equal = other instanceof LogicalSchema && ((LogicalSchema) other).size() == size();
        for (int i = 0; equal && i < size(); i++)
            equal = getField(i).isEqual(((LogicalSchema) other).getField(i), compareAlias);
        return equal;
    }

    public String toString(boolean verbose) {
        StringJoiner text = new StringJoiner(",");
        for (LogicalFieldSchema field : fields)
            text.add(field.toString(verbose));
        return text.toString();
    }

    @Override
    public String toString() {
        return toString(true);
    }
}
