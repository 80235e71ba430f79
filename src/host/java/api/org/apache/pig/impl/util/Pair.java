package org.apache.pig.impl.util;

import java.io.Serializable;
import java.util.Objects;

/** Two values. */
public class Pair<T, U> implements Serializable {
    private static final long serialVersionUID = 1L;

    public T first;
    public U second;

    public Pair(T first, U second) {
        this.first = first;
        this.second = second;
    }

    @Override
    public String toString() {
        return "[" + first + "," + second + "]";
    }

    @Override
    public int hashCode() {
        return Objects.hash(first, second);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Pair && Objects.equals(first, ((Pair<?, ?>) other).first)
                && Objects.equals(second, ((Pair<?, ?>) other).second);
    }
}
