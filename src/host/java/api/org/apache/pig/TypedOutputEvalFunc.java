package org.apache.pig;

import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.data.Tuple;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** A function that knows the class of its result. */
public abstract class TypedOutputEvalFunc<OUT> extends EvalFunc<OUT> {
    protected Class<OUT> outTypeClass;

    @SuppressWarnings("unchecked")
    public TypedOutputEvalFunc() {
        outTypeClass = returnType instanceof Class ? (Class<OUT>) returnType : null;
    }

    public Class<OUT> getOutputTypeClass() {
        return outTypeClass;
    }

    protected String getCounterGroup() {
        return getClass().getName();
    }

    protected void verifyInput(Tuple input, int least) throws IOException {
        verifyUdfInput(getCounterGroup(), input, least);
    }

    protected static void verifyUdfInput(String function, Tuple input, int least)
            throws IOException {
        if (input == null || input.size() < least)
            throw new IOException(function + " takes at least " + least + " arguments");
    }

    protected static void safeIncrCounter(String group, String name, Long amount) {
        PigStatusReporter.getInstance().incrCounter(group, name, amount);
    }

    /**
     * What the subclass gives for each type parameter of the base, or null where that is no class.
     */
    protected static <T> List<Class<?>> getTypeArguments(
            Class<T> base, Class<? extends T> subclass) {
        List<Class<?>> classes = new ArrayList<>();
        for (Type parameter : base.getTypeParameters()) {
            Type type = argumentOf(subclass, base, parameter);
            classes.add(type instanceof Class ? (Class<?>) type : null);
        }
        return classes;
    }
}
