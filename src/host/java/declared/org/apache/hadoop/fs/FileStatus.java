package org.apache.hadoop.fs;

public class FileStatus {
    public native Path getPath();
    public native boolean isDirectory();
}
