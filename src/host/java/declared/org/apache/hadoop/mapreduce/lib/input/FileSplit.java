package org.apache.hadoop.mapreduce.lib.input;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputSplit;

public abstract class FileSplit extends InputSplit {
    public native Path getPath();
    public native long getStart();
}
