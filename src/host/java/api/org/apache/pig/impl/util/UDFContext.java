package org.apache.pig.impl.util;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/**
 * Carries what a function learns while the script is checked to its instances that run. Each
 * thread has its own.
 */
public class UDFContext {
    private static final String PROPERTIES_KEY = "pig.udf.context";
    private static final String SYSTEM_KEY = "pig.client.sys.props";
    private static final ThreadLocal<UDFContext> CURRENT = new ThreadLocal<>();

    /** The key is the class name followed by the arguments. */
    private HashMap<List<String>, Properties> properties = new HashMap<>();
    private Properties system = System.getProperties();
    private Configuration job;

    private UDFContext() {}

    public static UDFContext getUDFContext() {
        if (CURRENT.get() == null)
            CURRENT.set(new UDFContext());
        return CURRENT.get();
    }

    /** Null gives the thread a fresh context. */
    public static void setUdfContext(UDFContext context) {
        CURRENT.set(context);
    }

    public static void staticDataCleanup() {
        CURRENT.remove();
    }

    public void setClientSystemProps(Properties values) {
        system = values;
    }

    public Properties getClientSystemProps() {
        return system;
    }

    public Properties getClientSysProps() {
        return system;
    }

    public void addJobConf(Configuration conf) {
        job = conf;
    }

    public Configuration getJobConf() {
        return job == null ? null : new Configuration(job);
    }

    @SuppressWarnings("rawtypes")
    public Properties getUDFProperties(Class type) {
        return getUDFProperties(type, null);
    }

    @SuppressWarnings("rawtypes")
    public Properties getUDFProperties(Class type, String[] arguments) {
        List<String> key = new ArrayList<>();
        key.add(type.getName());
        if (arguments != null)
            Collections.addAll(key, arguments);
        synchronized (properties) {
            if (!properties.containsKey(key))
                properties.put(key, new Properties());
            return properties.get(key);
        }
    }

    public void serialize(Configuration conf) throws IOException {
        conf.set(PROPERTIES_KEY, ObjectSerializer.serialize(properties));
        conf.set(SYSTEM_KEY, ObjectSerializer.serialize(system));
    }

    public String serialize() {
        try {
            return ObjectSerializer.serialize(properties);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void deserialize() throws IOException {
        deserializeForSpark(job.get(PROPERTIES_KEY), job.get(SYSTEM_KEY));
    }

    /** Takes what serialize() gave. A null leaves that part as it is. */
    @SuppressWarnings("unchecked")
    public void deserializeForSpark(String propertiesText, String systemText) throws IOException {
        if (propertiesText != null)
            properties = (HashMap<List<String>, Properties>) ObjectSerializer.deserialize(
                    propertiesText);
        if (systemText != null)
            system = (Properties) ObjectSerializer.deserialize(systemText);
    }

    public void reset() {
        properties.clear();
    }

    public boolean isUDFConfEmpty() {
        return properties.isEmpty();
    }

    public boolean isFrontend() {
        return job == null
                || job.get("mapred.task.id") == null
                && job.get("mapreduce.job.application.attempt.id") == null;
    }

    /** The copy shares the properties. */
    @Override
    public UDFContext clone() {
        UDFContext copy = new UDFContext();
        copy.properties = properties;
        copy.system = system;
        copy.job = job;
        return copy;
    }
}
