package org.apache.pig.impl.logicalLayer.schema;

import java.util.ArrayList;
import java.util.List;
import org.apache.pig.PigException;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** The three ways to merge schemas: those of UNION, of UNION ONSCHEMA and of AS. */
final class SchemaMerge {
    private SchemaMerge() {}

    static SchemaMergeException clash(Object a, Object b) {
        return new SchemaMergeException(
                "cannot merge " + a + " with " + b, 1031, PigException.INPUT);
    }

    private static FieldSchema named(FieldSchema a, FieldSchema b, boolean otherAlias, byte type) {
        return new FieldSchema(
                a.alias == null || otherAlias && b.alias != null ? b.alias : a.alias, type);
    }

    static Schema byPosition(Schema a, Schema b, boolean otherAlias, boolean anySize,
            boolean anyTypes) throws SchemaMergeException {
        if (a == null || b == null) {
            if (a != b && !anyTypes)
                throw clash(a, b);
            return null;
        }
        if (a.size() != b.size() && !anySize)
            throw clash(a, b);
        Schema merged = new Schema();
        int common = Math.min(a.size(), b.size());
        for (int i = 0; i < common; i++) {
            FieldSchema left = a.getFields().get(i);
            FieldSchema right = b.getFields().get(i);
            byte type = DataType.mergeType(left.type, right.type);
            if (type == DataType.ERROR && !anyTypes)
                throw clash(left, right);
            FieldSchema field = named(
                    left, right, otherAlias, type == DataType.ERROR ? DataType.BYTEARRAY : type);
            if (DataType.isSchemaType(type))
                field.schema = byPosition(left.schema, right.schema, otherAlias, anySize, anyTypes);
            merged.add(field);
        }
        Schema longer = a.size() > common ? a : b;
        for (FieldSchema field : longer.getFields().subList(common, longer.size()))
            merged.add(new FieldSchema(field));
        return merged;
    }

    static Schema byName(Schema a, Schema b) throws SchemaMergeException {
        Schema merged = new Schema();
        List<FieldSchema> rest = new ArrayList<>(b.getFields());
        for (FieldSchema left : a.getFields()) {
            FieldSchema right;
            try {
                right = b.getFieldSubNameMatch(left.alias);
            } catch (FrontendException e) {
                throw new SchemaMergeException(e.getMessage(), e.getErrorCode(), e);
            }
            if (right != null && !rest.remove(right))
                throw clash(a, b);
            merged.add(right == null ? left : namesakes(left, right));
        }
        for (FieldSchema field : rest)
            merged.add(new FieldSchema(field));
        for (FieldSchema field : merged.getFields()) {
            if (field.alias == null)
                throw clash(a, b);
        }
        return merged;
    }

    private static FieldSchema namesakes(FieldSchema a, FieldSchema b) throws SchemaMergeException {
        byte type = DataType.mergeType(a.type, b.type);
        if (type == DataType.ERROR
                || a.type == b.type && !Schema.equals(a.schema, b.schema, false, false))
            throw clash(a, b);
        FieldSchema field = named(a, b, b.alias.length() < a.alias.length(), type);
        field.schema = a.type == type ? a.schema : b.schema;
        return field;
    }

    static FieldSchema overlay(FieldSchema base, FieldSchema top, boolean otherAlias,
            boolean mayCast) throws SchemaMergeException {
        boolean keeps = !DataType.isUsableType(top.type) || top.type == base.type
                || mayCast && top.type == DataType.BYTEARRAY && DataType.isUsableType(base.type);
        boolean casts =
                mayCast && (!DataType.isUsableType(base.type) || FieldSchema.castable(top, base));
        FieldSchema field = named(base, top, otherAlias, keeps ? base.type : top.type);
        if (!keeps && !casts || !DataType.isUsableType(field.type))
            throw clash(base, top);
        field.schema = base.schema == null
                ? top.schema
                : base.schema.mergePrefixSchema(top.schema, otherAlias, mayCast);
        Schema.setSchemaDefaultType(field.schema, DataType.BYTEARRAY);
        return field;
    }
}
