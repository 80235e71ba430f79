package org.apache.pig.builtin;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a function that may give different results for the same arguments. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
public @interface Nondeterministic {}
