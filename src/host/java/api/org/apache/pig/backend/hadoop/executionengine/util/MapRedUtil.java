package org.apache.pig.backend.hadoop.executionengine.util;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** What input formats use to look into folders. */
public class MapRedUtil {
    /** Inside a folder, names that start with "_" or "." are passed over. */
    public static List<FileStatus> getAllFileRecursively(List<FileStatus> entries, Configuration conf)
            throws IOException {
        List<FileStatus> files = new ArrayList<>();
        for (FileStatus entry : entries) {
            if (entry.isDirectory()) {
                FileSystem system = entry.getPath().getFileSystem(conf);
                List<FileStatus> inner = new ArrayList<>(Arrays.asList(system.listStatus(entry.getPath())));
                inner.removeIf(file -> file.getPath().getName().matches("(?s)[_.].*"));
                files.addAll(getAllFileRecursively(inner, conf));
            } else {
                files.add(entry);
            }
        }
        return files;
    }

    /** The thread's context is always ready. */
    public static void setupUDFContext(Configuration conf) throws IOException {}
}
