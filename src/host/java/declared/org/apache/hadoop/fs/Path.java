package org.apache.hadoop.fs;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;

public class Path {
    public Path(String path) {}

    public Path(URI uri) {}

    public Path(Path parent, String child) {}

    public native String getName();
    public native URI toUri();
    public native FileSystem getFileSystem(Configuration conf) throws IOException;
}
