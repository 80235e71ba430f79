package org.apache.pig.builtin;

import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds the jars that hold classes, for getShipFiles. */
@SuppressWarnings("rawtypes")
public class FuncUtils {
    public static List<String> getShipFiles(Class[] classes) {
        return getShipFiles(Arrays.asList(classes));
    }

    public static List<String> getShipFiles(List<Class> classes) {
        List<String> jars = new ArrayList<>();
        for (Class<?> type : classes) {
            java.security.CodeSource source = type.getProtectionDomain().getCodeSource();
            if (source != null)
                jars.add(URI.create(source.getLocation().toString()).getPath());
        }
        return jars;
    }
}
