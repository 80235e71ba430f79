package org.apache.pig;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A class with its constructor's arguments, written as {@code name('a','b')}. */
public class FuncSpec implements Serializable, Cloneable {
    private static final long serialVersionUID = 2L;

    private String className;
    private String[] ctorArgs;
    private Schema inputArgsSchema;

    public FuncSpec(String className, String argument) {
        this(className, new String[] {argument});
    }

    public FuncSpec(String className, String[] arguments) {
        this(className, arguments, null);
    }

    public FuncSpec(String className, String[] arguments, Schema input) {
        this.className = className;
        ctorArgs = arguments;
        inputArgsSchema = input;
    }

    public FuncSpec(String spec) {
        this(spec, (Schema) null);
    }

    public FuncSpec(String spec, Schema input) {
        this(getClassNameFromSpec(spec), null, input);
        List<String> arguments = parseArguments(getArgStringFromSpec(spec));
        if (!arguments.isEmpty())
            ctorArgs = arguments.toArray(new String[0]);
    }

    public static String getClassNameFromSpec(String spec) {
        return spec.contains("(") ? spec.substring(0, spec.indexOf('(')) : spec;
    }

    public static String getArgStringFromSpec(String spec) {
        return spec.contains("(") ? spec.substring(spec.indexOf('(') + 1) : "";
    }

    /** Returns what stands between quotes. Backslashes are kept. */
    public static List<String> parseArguments(String text) {
        List<String> arguments = new ArrayList<>();
        int start = -1;
        for (int i = 0; i < text.length(); i++) {
            if (start >= 0 && text.charAt(i) == '\\') {
                i++;
            } else if (text.charAt(i) == '\'') {
                if (start >= 0)
                    arguments.add(text.substring(start, i));
                start = start < 0 ? i + 1 : -1;
            }
        }
        return arguments;
    }

    public String getClassName() {
        return className;
    }

    public void setClassName(String name) {
        className = name;
    }

    public String[] getCtorArgs() {
        return ctorArgs;
    }

    public void setCtorArgs(String[] arguments) {
        ctorArgs = arguments;
    }

    public Schema getInputArgsSchema() {
        return inputArgsSchema;
    }

    public void setInputArgsSchema(Schema input) {
        inputArgsSchema = input;
    }

    @Override
    public String toString() {
        if (ctorArgs == null)
            return className;
        return className
                + (ctorArgs.length == 0 ? "()" : "('" + String.join("','", ctorArgs) + "')");
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof FuncSpec))
            return false;
        FuncSpec that = (FuncSpec) other;
        return className.equals(that.className) && Arrays.equals(ctorArgs, that.ctorArgs)
                && Schema.equals(inputArgsSchema, that.inputArgsSchema, false, true);
    }

    @Override
    public int hashCode() {
        return className.hashCode() + Arrays.hashCode(ctorArgs);
    }

    @Override
    public FuncSpec clone() throws CloneNotSupportedException {
        return new FuncSpec(className, ctorArgs == null ? null : ctorArgs.clone(),
                inputArgsSchema == null ? null : inputArgsSchema.clone());
    }
}
