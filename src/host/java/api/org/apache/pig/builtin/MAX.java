package org.apache.pig.builtin;

import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The greatest of a bag of untyped values. */
public class MAX extends AlgebraicByteArrayMathBase {
    public static class Intermediate extends AlgebraicByteArrayMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicByteArrayMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public MAX() {
        setOp(KNOWN_OP.MAX);
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.byType(this, "Max", "Int", "Long", "Float", "Double", "BigInteger",
                "BigDecimal", "String");
    }
}
