package org.apache.hadoop.conf;

import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The job's settings, for functions that run without Hadoop's jars. */
public class Configuration implements Iterable<Map.Entry<String, String>> {
    private final Map<String, String> values = new TreeMap<>();

    public Configuration() {}

    public Configuration(boolean loadDefaults) {}

    public Configuration(Configuration other) {
        values.putAll(other.values);
    }

    public String get(String name) {
        return values.get(name);
    }

    public String getRaw(String name) {
        return get(name);
    }

    public String get(String name, String fallback) {
        return values.getOrDefault(name, fallback);
    }

    public String getTrimmed(String name) {
        return getTrimmed(name, null);
    }

    public String getTrimmed(String name, String fallback) {
        return get(name) == null ? fallback : get(name).trim();
    }

    public int getInt(String name, int fallback) {
        return get(name) == null ? fallback : Integer.parseInt(getTrimmed(name));
    }

    public long getLong(String name, long fallback) {
        return get(name) == null ? fallback : Long.parseLong(getTrimmed(name));
    }

    public float getFloat(String name, float fallback) {
        return get(name) == null ? fallback : Float.parseFloat(get(name));
    }

    public double getDouble(String name, double fallback) {
        return get(name) == null ? fallback : Double.parseDouble(get(name));
    }

    public boolean getBoolean(String name, boolean fallback) {
        String text = getTrimmed(name);
        return fallback ? !"false".equalsIgnoreCase(text) : "true".equalsIgnoreCase(text);
    }

    public String[] getStrings(String name) {
        return get(name, "").isEmpty() ? null : get(name).split(",");
    }

    public String[] getStrings(String name, String... fallback) {
        return get(name) == null ? fallback : getStrings(name);
    }

    public void set(String name, String value) {
        values.put(name, Objects.requireNonNull(value, name));
    }

    public void setIfUnset(String name, String value) {
        values.putIfAbsent(name, value);
    }

    public void setInt(String name, int value) {
        set(name, Integer.toString(value));
    }

    public void setLong(String name, long value) {
        set(name, Long.toString(value));
    }

    public void setFloat(String name, float value) {
        set(name, Float.toString(value));
    }

    public void setDouble(String name, double value) {
        set(name, Double.toString(value));
    }

    public void setBoolean(String name, boolean value) {
        set(name, Boolean.toString(value));
    }

    public void setStrings(String name, String... items) {
        set(name, String.join(",", items));
    }

    public void unset(String name) {
        values.remove(name);
    }

    public void clear() {
        values.clear();
    }

    public int size() {
        return values.size();
    }

    public ClassLoader getClassLoader() {
        return Thread.currentThread().getContextClassLoader();
    }

    @Override
    public Iterator<Map.Entry<String, String>> iterator() {
        return new TreeMap<>(values).entrySet().iterator();
    }
}
