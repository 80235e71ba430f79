package org.apache.pig.builtin;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Declares a function's result, in the notation of AS. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
public @interface OutputSchema {
    String value();
}
