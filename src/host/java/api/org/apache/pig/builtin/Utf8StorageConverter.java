package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.pig.LoadStoreCaster;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.CastUtils;
import org.joda.time.DateTime;

/** Casts between values and the text that PigStorage writes. */
public class Utf8StorageConverter implements LoadStoreCaster {
    protected BagFactory mBagFactory = BagFactory.getInstance();
    protected TupleFactory mTupleFactory = TupleFactory.getInstance();
    protected final Log mLog = LogFactory.getLog(getClass());

    private static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public String bytesToCharArray(byte[] bytes) throws IOException {
        return text(bytes);
    }

    @Override
    public Boolean bytesToBoolean(byte[] bytes) throws IOException {
        return CastUtils.stringToBoolean(text(bytes));
    }

    @Override
    public Integer bytesToInteger(byte[] bytes) throws IOException {
        return CastUtils.stringToInteger(text(bytes));
    }

    @Override
    public Long bytesToLong(byte[] bytes) throws IOException {
        return CastUtils.stringToLong(text(bytes));
    }

    @Override
    public Float bytesToFloat(byte[] bytes) throws IOException {
        return CastUtils.stringToFloat(text(bytes));
    }

    @Override
    public Double bytesToDouble(byte[] bytes) {
        return CastUtils.stringToDouble(text(bytes));
    }

    @Override
    public DateTime bytesToDateTime(byte[] bytes) throws IOException {
        try {
            return DataType.toDateTime(text(bytes));
        } catch (ExecException e) {
            return CastUtils.discard(text(bytes));
        }
    }

    @Override
    public BigInteger bytesToBigInteger(byte[] bytes) throws IOException {
        try {
            return DataType.toBigInteger(text(bytes));
        } catch (ExecException e) {
            return CastUtils.discard(text(bytes));
        }
    }

    @Override
    public BigDecimal bytesToBigDecimal(byte[] bytes) throws IOException {
        try {
            return DataType.toBigDecimal(text(bytes));
        } catch (ExecException e) {
            return CastUtils.discard(text(bytes));
        }
    }

    @Override
    public Map<String, Object> bytesToMap(byte[] bytes, ResourceFieldSchema field)
            throws IOException {
        return DataType.toMap(NestedText.parse(this, text(bytes), DataType.MAP, field));
    }

    @Override
    public Tuple bytesToTuple(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return DataType.toTuple(NestedText.parse(this, text(bytes), DataType.TUPLE, field));
    }

    @Override
    public DataBag bytesToBag(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return DataType.toBag(NestedText.parse(this, text(bytes), DataType.BAG, field));
    }

    @Override
    public byte[] toBytes(DataBag value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(String value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Double value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Float value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Integer value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Boolean value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Long value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(DateTime value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Map<String, Object> value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Tuple value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(DataByteArray value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(BigInteger value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(BigDecimal value) throws IOException {
        return DataType.toBytes(value);
    }
}
