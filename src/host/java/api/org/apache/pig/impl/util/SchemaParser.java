package org.apache.pig.impl.util;

import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.parser.ParserException;

/** Reads a schema in the notation of AS. */
final class SchemaParser extends TextParser {
    private SchemaParser(String text) {
        super(text, "schema");
    }

    static Schema parse(String text) throws ParserException {
        SchemaParser parser = new SchemaParser(text);
        Schema schema = parser.fields();
        if (parser.peek() != 0)
            throw parser.expected("a comma");
        return schema;
    }

    private String word() {
        peek();
        int start = at;
        while (at < text.length()) {
            if (text.startsWith("::", at))
                at += 2;
            else if (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_')
                at++;
            else
                break;
        }
        return at == start ? null : text.substring(start, at);
    }

    private Schema fields() throws ParserException {
        Schema schema = new Schema();
        do {
            FieldSchema field = field();
            if (schema.getAliases().contains(field.alias))
                throw expected("no second field \"" + field.alias + "\"");
            schema.add(field);
        } while (take(','));
        return schema;
    }

    private FieldSchema field() throws ParserException {
        String alias = null;
        String word = word();
        if (word != null && take(':')) {
            alias = word.equalsIgnoreCase("null") ? null : word;
            word = word();
        } else if (word != null && DataType.findTypeByName(word) == DataType.UNKNOWN) {
            if ("({[".indexOf(peek()) < 0)
                return new FieldSchema(word, DataType.BYTEARRAY);
            alias = word;
            word = null;
        }
        FieldSchema field = new FieldSchema(alias, DataType.findTypeByName(word));
        if (take('('))
            inner(field, DataType.TUPLE, ')');
        else if (take('{'))
            inner(field, DataType.BAG, '}');
        else if (take('['))
            inner(field, DataType.MAP, ']');
        if (!DataType.isUsableType(field.type))
            throw expected("a type");
        return field;
    }

    private void inner(FieldSchema field, byte type, char closer) throws ParserException {
        if (field.type != DataType.NULL && field.type != type)
            throw expected("a type");
        field.type = type;
        if (take(closer))
            return;
        field.schema = fields();
        if (!take(closer))
            throw expected("\"" + closer + "\"");
        if (type == DataType.BAG
                && (field.schema.size() > 1
                        || field.schema.getFields().get(0).type != DataType.TUPLE))
            field.schema = new Schema(new FieldSchema(null, field.schema));
    }
}
