package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.InputSplit;

/** The split that a loader is about to read. It always wraps one. */
public class PigSplit extends InputSplit implements Configurable {
    private final InputSplit[] splits;
    private final int inputIndex;
    private final int splitIndex;
    private int current;
    private int totalSplits;
    private Configuration conf;

    public PigSplit() {
        this(new InputSplit[0], 0, null, 0);
    }

    public PigSplit(InputSplit[] splits, int inputIndex, List<?> targets, int splitIndex) {
        this.splits = splits.clone();
        this.inputIndex = inputIndex;
        this.splitIndex = splitIndex;
    }

    public InputSplit getWrappedSplit() {
        return splits[current];
    }

    public InputSplit getWrappedSplit(int index) {
        return splits[index];
    }

    public void setCurrentIdx(int index) {
        current = index;
    }

    @Override
    public String[] getLocations() throws IOException, InterruptedException {
        return getWrappedSplit().getLocations();
    }

    @Override
    public long getLength() throws IOException, InterruptedException {
        return getLength(current);
    }

    public long getLength(int index) throws IOException, InterruptedException {
        return splits[index].getLength();
    }

    public int getSplitIndex() {
        return splitIndex;
    }

    public int getInputIndex() {
        return inputIndex;
    }

    public int getNumPaths() {
        return splits.length;
    }

    public int getTotalSplits() {
        return totalSplits;
    }

    public void setTotalSplits(int count) {
        totalSplits = count;
    }

    public boolean isMultiInputs() {
        return false;
    }

    @Override
    public Configuration getConf() {
        return conf;
    }

    @Override
    public void setConf(Configuration value) {
        conf = value;
    }

    @Override
    public String toString() {
        return Arrays.toString(splits);
    }
}
