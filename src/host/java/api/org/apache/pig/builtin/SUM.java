package org.apache.pig.builtin;

import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The sum of a bag of untyped values. */
public class SUM extends AlgebraicByteArrayMathBase {
    public static class Intermediate extends AlgebraicByteArrayMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public static class Final extends AlgebraicByteArrayMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public SUM() {
        setOp(KNOWN_OP.SUM);
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.byType(
                this, "Sum", "Int", "Long", "Float", "Double", "BigInteger", "BigDecimal");
    }
}
