package org.apache.pig.impl.logicalLayer.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.LogFactory;
import org.apache.pig.PigException;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The names and types of a tuple's fields. */
public class Schema implements Serializable, Cloneable {
    private static final long serialVersionUID = 2L;

    /** One field. A tuple, a bag or a map may have an inner schema. */
    public static class FieldSchema implements Serializable, Cloneable {
        private static final long serialVersionUID = 2L;
        private static final AtomicLong NEXT_NAME = new AtomicLong();

        public String alias;
        public byte type;
        public Schema schema;
        public String canonicalName = Long.toString(NEXT_NAME.getAndIncrement());

        public FieldSchema(String alias, byte type) {
            this.alias = alias;
            this.type = type;
        }

        public FieldSchema(String alias, Schema schema) {
            this(alias, DataType.TUPLE);
            this.schema = schema;
        }

        public FieldSchema(String alias, Schema schema, byte type) throws FrontendException {
            this(alias, type);
            if (schema != null && !DataType.isSchemaType(type))
                throw new FrontendException(
                        "a field of type " + DataType.findTypeName(type) + " has no inner schema",
                        1020, PigException.INPUT);
            this.schema = schema;
        }

        public FieldSchema(FieldSchema other) {
            if (other != null) {
                alias = other.alias;
                type = other.type;
                schema = other.schema == null ? null : new Schema(other.schema);
            }
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof FieldSchema && equals(this, (FieldSchema) other, false, false);
        }

        public static boolean equals(
                FieldSchema a, FieldSchema b, boolean anyInner, boolean anyAlias) {
            return a != null && b != null && a.type == b.type
                    && (anyAlias || Objects.equals(a.alias, b.alias))
                    && (anyInner || !DataType.isSchemaType(a.type)
                            || Schema.equals(a.schema, b.schema, false, anyAlias));
        }

        @Override
        public int hashCode() {
            return Objects.hash(alias, type, schema);
        }

        public static boolean castable(FieldSchema to, FieldSchema from) {
            if (to == null || from == null)
                return false;
            if (from.type == DataType.BYTEARRAY)
                return true;
            if (DataType.isSchemaType(to.type))
                return to.type == from.type
                        && (to.schema == from.schema || Schema.castable(to.schema, from.schema));
            boolean truthAndTime = to.type == DataType.BOOLEAN && from.type == DataType.DATETIME
                    || to.type == DataType.DATETIME && from.type == DataType.BOOLEAN;
            return to.type == from.type
                    || DataType.isAtomic(to.type) && DataType.isAtomic(from.type) && !truthAndTime;
        }

        @Override
        public String toString() {
            return (alias == null ? "" : alias + ": ") + DataType.findTypeName(type)
                    + (schema == null ? "" : "(" + schema + ")");
        }

        @Override
        public FieldSchema clone() throws CloneNotSupportedException {
            return new FieldSchema(this);
        }

        public FieldSchema mergePrefixFieldSchema(FieldSchema other) throws SchemaMergeException {
            return mergePrefixFieldSchema(other, true, false);
        }

        public FieldSchema mergePrefixFieldSchema(FieldSchema other, boolean otherAlias)
                throws SchemaMergeException {
            return mergePrefixFieldSchema(other, otherAlias, false);
        }

        public FieldSchema mergePrefixFieldSchema(FieldSchema other, boolean otherAlias,
                boolean mayCast) throws SchemaMergeException {
            return other == null ? this : SchemaMerge.overlay(this, other, otherAlias, mayCast);
        }

        public static void setFieldSchemaDefaultType(FieldSchema field, byte type) {
            if (field == null)
                return;
            if (field.type == DataType.NULL)
                field.type = type;
            setSchemaDefaultType(field.schema, type);
        }

        public FieldSchema findFieldSchema(String name) {
            return canonicalName.equals(name) ? this
                    : schema == null          ? null
                                              : schema.findFieldSchema(name);
        }
    }

    private final List<FieldSchema> fields;
    private final Map<String, FieldSchema> aliases = new HashMap<>();
    private boolean twoLevelAccess;

    public Schema() {
        this(new ArrayList<>());
    }

    /** Shares the list. */
    public Schema(List<FieldSchema> fields) {
        this.fields = fields;
        for (FieldSchema field : fields)
            index(field);
    }

    public Schema(FieldSchema field) {
        this();
        add(field);
    }

    public Schema(Schema other) {
        this();
        if (other != null) {
            twoLevelAccess = other.twoLevelAccess;
            for (FieldSchema field : other.fields)
                add(new FieldSchema(field));
        }
    }

    private void index(FieldSchema field) {
        if (field != null)
            addAlias(field.alias, field);
    }

    public void add(FieldSchema field) {
        fields.add(field);
        index(field);
    }

    public void addAlias(String alias, FieldSchema field) {
        if (alias != null)
            aliases.put(alias, field);
    }

    public Set<String> getAliases() {
        return aliases.keySet();
    }

    public void printAliases() {
        LogFactory.getLog(Schema.class).debug(getAliases());
    }

    public List<FieldSchema> getFields() {
        return fields;
    }

    public int size() {
        return fields.size();
    }

    public FieldSchema getField(int position) throws FrontendException {
        if (position >= size())
            throw new FrontendException(
                    "the schema " + this + " has no field " + position, 1026, PigException.INPUT);
        return fields.get(position);
    }

    /** "x" also finds "a::x". Returns null if there is no such field. */
    public FieldSchema getField(String alias) throws FrontendException {
        return aliases.containsKey(alias) ? aliases.get(alias) : match(alias, false);
    }

    /** "a::x" also finds "x". */
    public FieldSchema getFieldSubNameMatch(String alias) throws FrontendException {
        if (alias == null)
            return null;
        FieldSchema field = getField(alias);
        return field == null ? match(alias, true) : field;
    }

    private FieldSchema match(String alias, boolean shorter) throws FrontendException {
        FieldSchema found = null;
        for (Map.Entry<String, FieldSchema> entry : aliases.entrySet()) {
            if (shorter ? alias.endsWith("::" + entry.getKey())
                        : entry.getKey().endsWith("::" + alias)) {
                if (found != null && found != entry.getValue())
                    throw new FrontendException(
                            "\"" + alias + "\" matches more than one field of " + this, 1025,
                            PigException.INPUT);
                found = entry.getValue();
            }
        }
        return found;
    }

    public int getPosition(String alias) throws FrontendException {
        return twoLevelAccess ? row().getPosition(alias) : positionOf(getField(alias));
    }

    public int getPositionSubName(String alias) throws FrontendException {
        return positionOf(getFieldSubNameMatch(alias));
    }

    private int positionOf(FieldSchema field) {
        int position = size() - 1;
        while (position >= 0 && fields.get(position) != field)
            position--;
        return position;
    }

    private Schema row() {
        return twoLevelAccess ? fields.get(0).schema : this;
    }

    /** Takes every name, type and inner schema that the other has. */
    public void reconcile(Schema other) throws FrontendException {
        if (other == null)
            return;
        if (other.size() != size())
            throw new FrontendException(
                    this + " and " + other + " differ in size", 1027, PigException.INPUT);
        for (int i = 0; i < size(); i++) {
            FieldSchema ours = fields.get(i);
            FieldSchema theirs = other.fields.get(i);
            if (theirs.alias != null) {
                aliases.remove(ours.alias, ours);
                ours.alias = theirs.alias;
                index(ours);
            }
            if (theirs.type != DataType.UNKNOWN)
                ours.type = theirs.type;
            if (theirs.schema != null)
                ours.schema = theirs.schema;
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Schema && equals(this, (Schema) other, false, false);
    }

    public static boolean equals(Schema a, Schema b, boolean anyInner, boolean anyAlias) {
        if (a == null || b == null)
            return a == b;
        if (a.twoLevelAccess || b.twoLevelAccess)
            return equals(a.row(), b.row(), anyInner, anyAlias);
        boolean same = a.size() == b.size();
        for (int i = 0; same && i < a.size(); i++)
            same = FieldSchema.equals(a.fields.get(i), b.fields.get(i), anyInner, anyAlias);
        return same;
    }

    public static boolean castable(Schema to, Schema from) {
        boolean fits = to != null && from != null && to.size() <= from.size();
        for (int i = 0; fits && i < to.size(); i++)
            fits = FieldSchema.castable(to.fields.get(i), from.fields.get(i));
        return fits;
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    @Override
    public Schema clone() throws CloneNotSupportedException {
        return new Schema(this);
    }

    @Override
    public String toString() {
        return text(this, DataType.BAG, -1);
    }

    public String prettyPrint() {
        return text(this, DataType.BAG, 0);
    }

    public static void stringifySchema(StringBuilder out, Schema schema, byte type)
            throws FrontendException {
        stringifySchema(out, schema, type, 0);
    }

    public static void stringifySchema(StringBuilder out, Schema schema, byte type, int depth)
            throws FrontendException {
        out.append(text(schema, type, depth));
    }

    /** A negative depth keeps it all on one line. */
    private static String text(Schema schema, byte type, int depth) {
        int inner = depth < 0 ? depth : depth + 1;
        StringJoiner items = new StringJoiner(",");
        for (FieldSchema field :
                schema == null ? Collections.<FieldSchema>emptyList() : schema.fields)
            items.add(newLine(inner) + (field == null ? "" : text(field, inner)));
        String body = items + newLine(depth);
        return type == DataType.TUPLE  ? "(" + body + ")"
                : type == DataType.BAG ? "{" + body + "}"
                                       : body;
    }

    private static String text(FieldSchema field, int depth) {
        String name = field.alias == null ? "" : field.alias + ": ";
        if (field.type == DataType.MAP)
            return name + "map["
                    + (field.schema == null ? "" : text(field.schema, field.type, depth)) + "]";
        return name
                + (DataType.isSchemaType(field.type) ? text(field.schema, field.type, depth)
                                                     : DataType.findTypeName(field.type));
    }

    private static String newLine(int depth) {
        return depth < 0 ? "" : "\n" + String.join("", Collections.nCopies(depth, "    "));
    }

    public Schema merge(Schema other, boolean otherAlias) {
        return mergeSchema(this, other, otherAlias);
    }

    /** Returns null if they have no common form. */
    public static Schema mergeSchema(Schema a, Schema b, boolean otherAlias) {
        try {
            return mergeSchema(a, b, otherAlias, false, false);
        } catch (SchemaMergeException e) {
            return null;
        }
    }

    public static Schema mergeSchema(Schema a, Schema b, boolean otherAlias, boolean anySize,
            boolean anyTypes) throws SchemaMergeException {
        return SchemaMerge.byPosition(a, b, otherAlias, anySize, anyTypes);
    }

    public static Schema mergeSchemasByAlias(Collection<Schema> schemas)
            throws SchemaMergeException {
        Schema merged = null;
        for (Schema schema : schemas)
            merged = merged == null ? new Schema(schema) : mergeSchemaByAlias(merged, schema);
        return merged;
    }

    public static Schema mergeSchemaByAlias(Schema a, Schema b) throws SchemaMergeException {
        return SchemaMerge.byName(a, b);
    }

    public Schema mergePrefixSchema(Schema other, boolean otherAlias) throws SchemaMergeException {
        return mergePrefixSchema(other, otherAlias, false);
    }

    public Schema mergePrefixSchema(Schema other, boolean otherAlias, boolean mayCast)
            throws SchemaMergeException {
        if (other == null)
            return this;
        if (other.size() > size())
            throw SchemaMerge.clash(this, other);
        Schema merged = new Schema();
        for (int i = 0; i < size(); i++)
            merged.add(fields.get(i).mergePrefixFieldSchema(
                    i < other.size() ? other.fields.get(i) : null, otherAlias, mayCast));
        return merged;
    }

    public static Schema generateNestedSchema(byte outer, byte... types) throws FrontendException {
        Schema inner = new Schema();
        for (byte type : types)
            inner.add(new FieldSchema(null, type));
        return new Schema(new FieldSchema(null, inner, outer));
    }

    public static void setSchemaDefaultType(Schema schema, byte type) {
        if (schema == null)
            return;
        for (FieldSchema field : schema.fields)
            FieldSchema.setFieldSchemaDefaultType(field, type);
    }

    public boolean isTwoLevelAccessRequired() {
        return twoLevelAccess;
    }

    public void setTwoLevelAccessRequired(boolean required) {
        twoLevelAccess = required;
    }

    public static Schema getPigSchema(ResourceSchema resource) throws FrontendException {
        if (resource == null)
            return null;
        Schema schema = new Schema();
        for (ResourceFieldSchema field : resource.getFields())
            schema.add(new FieldSchema(
                    field.getName(), getPigSchema(field.getSchema()), field.getType()));
        return schema;
    }

    public FieldSchema findFieldSchema(String canonicalName) {
        FieldSchema found = null;
        for (int i = 0; found == null && i < size(); i++)
            found = fields.get(i).findFieldSchema(canonicalName);
        return found;
    }
}
