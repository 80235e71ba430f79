package org.apache.pig.builtin;

import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;

/** A builtin whose three stages are classes within it, or within a class that it extends. */
abstract class Aggregate<T> extends EvalFunc<T> implements Algebraic, Accumulator<T> {
    private String stage(String name) {
        for (Class<?> type = getClass();; type = type.getSuperclass()) {
            if (type.getPackage() != Aggregate.class.getPackage())
                continue;
            for (Class<?> inner : type.getDeclaredClasses()) {
                if (inner.getSimpleName().equals(name))
                    return inner.getName();
            }
        }
    }

    @Override
    public String getInitial() {
        return stage("Initial");
    }

    @Override
    public String getIntermed() {
        return stage("Intermediate");
    }

    @Override
    public String getFinal() {
        return stage("Final");
    }
}
