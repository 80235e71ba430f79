package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A tuple of the arguments. */
public class TOTUPLE extends EvalFunc<Tuple> {
    @Override
    public Tuple exec(Tuple input) throws IOException {
        return input;
    }

    @Override
    public Schema outputSchema(Schema input) {
        if (input == null)
            return null;
        String name = getSchemaName(getClass().getName().toLowerCase(java.util.Locale.ROOT), input);
        return new Schema(new FieldSchema(name, new Schema(input)));
    }
}
