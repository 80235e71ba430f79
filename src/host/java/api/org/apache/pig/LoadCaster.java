package org.apache.pig;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Turns a loader's bytes into typed values. Null means that the bytes do not fit. */
public interface LoadCaster {
    Boolean bytesToBoolean(byte[] bytes) throws IOException;
    Long bytesToLong(byte[] bytes) throws IOException;
    Float bytesToFloat(byte[] bytes) throws IOException;
    Double bytesToDouble(byte[] bytes) throws IOException;
    DateTime bytesToDateTime(byte[] bytes) throws IOException;
    Integer bytesToInteger(byte[] bytes) throws IOException;
    String bytesToCharArray(byte[] bytes) throws IOException;
    Map<String, Object> bytesToMap(byte[] bytes, ResourceFieldSchema field) throws IOException;
    Tuple bytesToTuple(byte[] bytes, ResourceFieldSchema field) throws IOException;
    DataBag bytesToBag(byte[] bytes, ResourceFieldSchema field) throws IOException;
    BigInteger bytesToBigInteger(byte[] bytes) throws IOException;
    BigDecimal bytesToBigDecimal(byte[] bytes) throws IOException;
}
