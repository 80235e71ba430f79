package org.apache.hadoop.fs;

import java.io.IOException;

public abstract class FileSystem {
    public native FileStatus[] globStatus(Path pattern) throws IOException;
    public native FileStatus[] listStatus(Path folder) throws IOException;
}
