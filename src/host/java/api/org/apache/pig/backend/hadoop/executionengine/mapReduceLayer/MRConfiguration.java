package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

/** The names of Hadoop's settings. */
public class MRConfiguration {
    public static final String INPUT_DIR_RECURSIVE = "mapred.input.dir.recursive";
    public static final String JOB_ID = "mapred.job.id";
    public static final String TASK_ID = "mapred.task.id";
    public static final String TASK_PARTITION = "mapred.task.partition";
    public static final String OUTPUT_DIR = "mapred.output.dir";
    public static final String OUTPUT_COMPRESS = "mapred.output.compress";
    public static final String OUTPUT_COMPRESSION_CODEC = "mapred.output.compression.codec";
    public static final String TEXTOUTPUTFORMAT_SEPARATOR = "mapred.textoutputformat.separator";
}
