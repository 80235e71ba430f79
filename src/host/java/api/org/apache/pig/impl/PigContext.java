package org.apache.pig.impl;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Properties;
import org.apache.pig.FuncSpec;
import org.apache.pig.PigException;
import org.apache.pig.backend.executionengine.ExecException;

/** Finds and instantiates classes by name, through the thread's context class loader. */
public class PigContext implements Serializable {
    private static final long serialVersionUID = 1L;

    private static volatile ArrayList<String> packages = new ArrayList<>(Arrays.asList(
            "", "java.lang.", "org.apache.pig.builtin.", "org.apache.pig.impl.builtin."));

    private final Properties properties = new Properties();

    public Properties getProperties() {
        return properties;
    }

    public static ClassLoader getClassLoader() {
        return Thread.currentThread().getContextClassLoader();
    }

    public static ArrayList<String> getPackageImportList() {
        return packages;
    }

    public static void setPackageImportList(ArrayList<String> list) {
        packages = list;
    }

    public static void initializeImportList(String list) {
        ArrayList<String> longer = new ArrayList<>(packages);
        int at = 1;
        for (String name : list.split(":"))
            longer.add(at++, name.endsWith(".") ? name : name + ".");
        packages = longer;
    }

    @SuppressWarnings("rawtypes")
    public static Class resolveClassName(String name) throws IOException {
        for (String prefix : packages) {
            try {
                return Class.forName(prefix + name, true, getClassLoader());
            } catch (ClassNotFoundException e) {
                continue;
            }
        }
        throw new ExecException(
                "no registered jar has the class " + name, 1070, PigException.INPUT);
    }

    public static Object instantiateFuncFromSpec(String spec) {
        return instantiateFuncFromSpec(new FuncSpec(spec));
    }

    public static Object instantiateFuncFromSpec(FuncSpec spec) {
        String[] arguments = spec.getCtorArgs() == null ? new String[0] : spec.getCtorArgs();
        Class<?>[] strings = new Class<?>[ arguments.length ];
        Arrays.fill(strings, String.class);
        try {
            Class<?> type = resolveClassName(spec.getClassName());
            try {
                return type.getConstructor(strings).newInstance((Object[]) arguments);
            } catch (NoSuchMethodException e) {
                return type.getConstructor(String[].class).newInstance((Object) arguments);
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalArgumentException("cannot instantiate " + spec,
                    e instanceof InvocationTargetException ? e.getCause() : e);
        }
    }
}
