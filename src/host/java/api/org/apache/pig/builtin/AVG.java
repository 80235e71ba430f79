package org.apache.pig.builtin;

import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The average of a bag of untyped values. */
public class AVG extends DoubleAvg {
    public static class Initial extends DoubleAvg.Initial {}

    public static class Intermediate extends DoubleAvg.Intermediate {}

    public static class Final extends DoubleAvg.Final {}

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.byType(
                this, "Avg", "Int", "Long", "Float", "Double", "BigInteger", "BigDecimal");
    }
}
