package org.apache.pig.backend.hadoop.datastorage;

import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/** Converts between Properties and Hadoop's Configuration. */
public class ConfigurationUtil {
    public static Configuration toConfiguration(Properties properties) {
        return toConfiguration(properties, true);
    }

    public static Configuration toConfiguration(Properties properties, boolean loadDefaults) {
        Configuration conf = new Configuration(loadDefaults);
        for (String name : properties.stringPropertyNames())
            conf.set(name, properties.getProperty(name));
        return conf;
    }

    public static Properties toProperties(Configuration conf) {
        Properties properties = new Properties();
        for (Map.Entry<String, String> entry : conf)
            properties.put(entry.getKey(), entry.getValue());
        return properties;
    }

    public static void mergeConf(Configuration target, Configuration source) {
        for (Map.Entry<String, String> entry : source)
            target.set(entry.getKey(), entry.getValue());
    }
}
