package trotter.bridge;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.EvalFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.impl.util.Utils;

/** Casts a loader's bytes by its own LoadCaster. */
public final class Caster extends EvalFunc<Object> {
    private final LoadCaster caster;
    private final Schema type;
    private final ResourceFieldSchema field;

    /** Takes the loader's class, that class's arguments and the type to cast to. */
    public Caster(String... options) throws IOException, ReflectiveOperationException {
        int last = options.length - 1;
        caster = Spec.make(Spec.load(options[0]), LoadFunc.class,
                             Arrays.copyOfRange(options, 1, last))
                         .getLoadCaster();
        type = Utils.getSchemaFromString(options[last]);
        field = new ResourceFieldSchema(type.getField(0));
    }

    @Override
    public Schema outputSchema(Schema input) {
        return type;
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        Object value = input.get(0);
        return value instanceof DataByteArray ? CastUtils.convertToType(
                       caster, ((DataByteArray) value).get(), field, field.getType())
                                              : value;
    }
}
