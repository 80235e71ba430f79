package org.apache.pig.builtin;

import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The least of a bag of untyped values. */
public class MIN extends AlgebraicByteArrayMathBase {
    public static class Intermediate extends AlgebraicByteArrayMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicByteArrayMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public MIN() {
        setOp(KNOWN_OP.MIN);
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.byType(this, "Min", "Int", "Long", "Float", "Double", "BigInteger",
                "BigDecimal", "String");
    }
}
