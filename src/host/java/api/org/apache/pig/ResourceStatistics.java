package org.apache.pig;

import java.io.Serializable;
import java.util.Arrays;

/** What is known of the size of stored data. Null is unknown. */
public class ResourceStatistics implements Cloneable { /** The same for one field. */

    public static class ResourceFieldStatistics implements Serializable {
        private static final long serialVersionUID = 1L;

        private int version;
        private Long numDistinctValues;
        private Object[] mostCommonValues;
        private float[] mostCommonValuesFreq;
        private Object[] valueHistogram;

        public int getVersion() {
            return version;
        }

        public ResourceFieldStatistics setVersion(int value) {
            version = value;
            return this;
        }

        public Long getNumDistinctValues() {
            return numDistinctValues;
        }

        public ResourceFieldStatistics setNumDistinctValues(Long value) {
            numDistinctValues = value;
            return this;
        }

        public Object[] getMostCommonValues() {
            return mostCommonValues;
        }

        public ResourceFieldStatistics setMostCommonValues(Object[] value) {
            mostCommonValues = value;
            return this;
        }

        public float[] getMostCommonValuesFreq() {
            return mostCommonValuesFreq;
        }

        public ResourceFieldStatistics setMostCommonValuesFreq(float[] value) {
            mostCommonValuesFreq = value;
            return this;
        }

        public Object[] getValueHistogram() {
            return valueHistogram;
        }

        public ResourceFieldStatistics setValueHistogram(Object[] value) {
            valueHistogram = value;
            return this;
        }

        private Object[] parts() {
            return new Object[] {version, numDistinctValues, mostCommonValues, mostCommonValuesFreq,
                    valueHistogram};
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof ResourceFieldStatistics
                    && Arrays.deepEquals(parts(), ((ResourceFieldStatistics) other).parts());
        }

        @Override
        public int hashCode() {
            return Arrays.deepHashCode(parts());
        }

        @Override
        public String toString() {
            return Arrays.deepToString(parts());
        }
    }

    private Long bytes;
    private Long recordSize;
    private Long numRecords;
    private ResourceFieldStatistics[] fields = {};

    public Long getNumRecords() {
        return numRecords;
    }

    public ResourceStatistics setNumRecords(Long value) {
        numRecords = value;
        return this;
    }

    public ResourceFieldStatistics[] getFields() {
        return fields;
    }

    public ResourceStatistics setFields(ResourceFieldStatistics[] value) {
        fields = value;
        return this;
    }

    public Long getmBytes() {
        return bytes == null ? null : bytes >> 20;
    }

    public ResourceStatistics setmBytes(Long value) {
        bytes = value == null ? null : value << 20;
        return this;
    }

    public Long getSizeInBytes() {
        return bytes;
    }

    public void setSizeInBytes(Long value) {
        bytes = value;
    }

    public Long getAvgRecordSize() {
        if (recordSize != null || bytes == null || numRecords == null || numRecords == 0)
            return recordSize;
        return bytes / numRecords;
    }

    public void setAvgRecordSize(Long value) {
        recordSize = value;
    }

    @Override
    public Object clone() throws CloneNotSupportedException {
        return super.clone();
    }

    private Object[] parts() {
        return new Object[] {bytes, recordSize, numRecords, fields};
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ResourceStatistics
                && Arrays.deepEquals(parts(), ((ResourceStatistics) other).parts());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(parts());
    }

    @Override
    public String toString() {
        return Arrays.deepToString(parts());
    }
}
