package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import java.util.StringTokenizer;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A bag of the words of a text. */
public class TOKENIZE extends EvalFunc<DataBag> {
    @Override
    public DataBag exec(Tuple input) throws IOException {
        if (input == null || input.size() == 0 || input.isNull(0))
            return null;
        String delimiters = input.size() == 2 ? (String) input.get(1) : " \",()*";
        DataBag bag = new DefaultDataBag();
        for (StringTokenizer words = new StringTokenizer((String) input.get(0), delimiters); words.hasMoreTokens();)
            bag.add(Builtins.tuple(words.nextToken()));
        return bag;
    }

    @Override
    public Schema outputSchema(Schema input) {
        Schema word = new Schema(new FieldSchema("token", DataType.CHARARRAY));
        FieldSchema bag = new FieldSchema("bag_of_tokenTuples_from_" + input.getFields().get(0).alias, DataType.BAG);
        bag.schema = new Schema(new FieldSchema("tuple_of_tokens", word));
        return new Schema(bag);
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(this, "chararray", "chararray, chararray");
    }
}
