package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.StorageUtil;

/** Writes each tuple as a line of delimited fields. */
@SuppressWarnings("rawtypes")
public class PigTextOutputFormat extends TextOutputFormat<WritableComparable, Tuple> {
    private final byte delimiter;

    public PigTextOutputFormat(byte delimiter) {
        this.delimiter = delimiter;
    }

    @Override
    @SuppressWarnings("unchecked")
    public RecordWriter<WritableComparable, Tuple> getRecordWriter(TaskAttemptContext task)
            throws IOException, InterruptedException {
        RecordWriter<Object, Text> lines = (RecordWriter) super.getRecordWriter(task);
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        Text text = new Text();
        return new RecordWriter<WritableComparable, Tuple>() {
            @Override
            public void write(WritableComparable key, Tuple row)
                    throws IOException, InterruptedException {
                line.reset();
                for (int i = 0; i < row.size(); i++) {
                    if (i > 0)
                        line.write(delimiter);
                    StorageUtil.putField(line, row.get(i));
                }
                text.set(line.toByteArray());
                lines.write(null, text);
            }
            @Override
            public void close(TaskAttemptContext context) throws IOException, InterruptedException {
                lines.close(context);
            }
        };
    }
}
