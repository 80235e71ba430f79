package org.apache.pig.builtin;

import java.io.IOException;
import java.util.Random;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** A random number from 0 up to 1. */
@Nondeterministic
public class RANDOM extends EvalFunc<Double> {
    private final Random random;

    public RANDOM() {
        random = new Random();
    }

    public RANDOM(String seed) {
        random = new Random(Long.parseLong(seed));
    }

    @Override
    public Double exec(Tuple input) throws IOException {
        return random.nextDouble();
    }
}
