package trotter.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** A field travels as the tuple (name, type, tuple name, members...), in which a bag has its tuples' members. */
final class Schemas {
    private static final int FIRST_MEMBER = 3;

    private Schemas() {}

    /** Null if they are unknown. */
    static Schema members(Tuple field) throws IOException {
        if (field.size() == FIRST_MEMBER)
            return null;
        Schema schema = new Schema();
        for (int i = FIRST_MEMBER; i < field.size(); i++)
            schema.add(read((Tuple) field.get(i)));
        return schema;
    }

    static FieldSchema read(Tuple field) throws IOException {
        String name = (String) field.get(0);
        byte type = Code.toDataType((Integer) field.get(1));
        Schema members = members(field);
        if (members == null)
            return new FieldSchema(name, type);
        if (type == DataType.BAG)
            members = new Schema(new FieldSchema((String) field.get(2), members, DataType.TUPLE));
        return new FieldSchema(name, members, type);
    }

    /** A bag's schema may hold its tuple, or that tuple's fields. */
    static FieldSchema tupleOf(FieldSchema field) {
        boolean wraps = field.type == DataType.BAG && field.schema != null && field.schema.size() == 1
                        && field.schema.getFields().get(0).type == DataType.TUPLE;
        return wraps ? field.schema.getFields().get(0) : field;
    }

    private static List<FieldSchema> membersOf(FieldSchema field) {
        Schema schema = Code.of(field.type) >= Code.MAP ? tupleOf(field).schema : null;
        return schema == null ? new ArrayList<FieldSchema>() : schema.getFields();
    }

    static Tuple write(FieldSchema given) {
        FieldSchema field = given == null ? new FieldSchema(null, DataType.BYTEARRAY) : given;
        FieldSchema tuple = tupleOf(field);
        boolean bare = field.type == DataType.BAG && field.schema == null;
        List<Object> parts = new ArrayList<>(Arrays.<Object>asList(
            field.alias, Code.of(field.type), bare ? "" : tuple == field ? null : tuple.alias));
        for (FieldSchema member : membersOf(field))
            parts.add(write(member));
        return TupleFactory.getInstance().newTupleNoCopy(parts);
    }

    /** The types as a TrFunction's `takes` lists them. */
    static String spell(List<FieldSchema> fields) {
        StringBuilder out = new StringBuilder();
        for (FieldSchema field : fields) {
            int code = Code.of(field.type);
            String members = spell(membersOf(field));
            out.append(out.length() > 0 ? ", " : "");
            if (code == Code.BAG)
                out.append(members.isEmpty() ? "{}" : "{(" + members + ")}");
            else if (code == Code.TUPLE)
                out.append("(" + members + ")");
            else if (code == Code.MAP)
                out.append("[" + members + "]");
            else
                out.append(DataType.findTypeName(Code.toDataType(code)));
        }
        return out.toString();
    }
}
