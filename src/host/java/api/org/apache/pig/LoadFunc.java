package org.apache.pig;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.security.Credentials;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigHadoopLogger;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** Makes tuples from the records of a Hadoop InputFormat. */
@SuppressWarnings("rawtypes")
public abstract class LoadFunc {
    public abstract void setLocation(String location, Job job) throws IOException;
    public abstract InputFormat getInputFormat() throws IOException;
    public abstract void prepareToRead(RecordReader reader, PigSplit split)
            throws IOException; /** Returns null after the split's last row. */
    public abstract Tuple getNext() throws IOException;

    public String relativeToAbsolutePath(String location, Path folder) throws IOException {
        return getAbsolutePath(location, folder);
    }

    public LoadCaster getLoadCaster() throws IOException {
        return new Utf8StorageConverter();
    }

    public void setUDFContextSignature(String signature) {}

    public final void warn(String message, Enum kind) {
        PigHadoopLogger.getInstance().warn(this, message, kind);
    }

    public List<String> getCacheFiles() {
        return null;
    }

    public List<String> getShipFiles() {
        return null;
    }

    public void addCredentials(Credentials credentials, Configuration conf) {}

    public static String join(java.util.AbstractCollection<String> items, String delimiter) {
        return String.join(delimiter, items);
    }

    /** Splits at the commas that lie outside a glob's braces. */
    public static String[] getPathStrings(String paths) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (int i = 0; i < paths.length(); i++) {
            char c = paths.charAt(i);
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
            if (c == ',' && depth == 0) {
                parts.add(paths.substring(start, i));
                start = i + 1;
            }
        }
        parts.add(paths.substring(start));
        return parts.toArray(new String[0]);
    }

    public static Set<Path> getGlobPaths(String paths, Configuration conf, boolean mustMatch)
            throws IOException {
        Set<Path> found = new LinkedHashSet<>();
        for (String pattern : getPathStrings(paths)) {
            Path glob = new Path(pattern);
            FileStatus[] matches = glob.getFileSystem(conf).globStatus(glob);
            if (mustMatch && (matches == null || matches.length == 0))
                throw new FileNotFoundException("nothing matches " + pattern);
            for (int i = 0; matches != null && i < matches.length; i++)
                found.add(matches[i].getPath());
        }
        return found;
    }

    public static String getAbsolutePath(String location, Path folder) throws FrontendException {
        if (location == null || folder == null)
            throw new FrontendException("the location or the working folder is null");
        StringJoiner absolute = new StringJoiner(",");
        for (String part : getPathStrings(location)) {
            String path = part.trim();
            absolute.add(path.matches("(?s)([A-Za-z][\\w+.-]*:|/).*")
                            ? path
                            : new Path(folder, "./" + path).toString());
        }
        return absolute.toString();
    }
}
