package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import org.apache.pig.backend.executionengine.ExecException;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Values as BinStorage lays them out: a type code, then the contents. */
public class DataReaderWriter {
    public static final int UNSIGNED_SHORT_MAX = 65535;
    public static final String UTF8 = "UTF-8";

    public static Object readDatum(DataInput in) throws IOException, ExecException {
        return readDatum(in, in.readByte());
    }

    public static Object readDatum(DataInput in, byte type) throws IOException, ExecException {
        switch (type) {
            case DataType.NULL:
                return null;
            case DataType.BOOLEAN:
                return in.readBoolean();
            case DataType.BYTE:
                return in.readByte();
            case DataType.INTEGER:
                return in.readInt();
            case DataType.LONG:
                return in.readLong();
            case DataType.FLOAT:
                return in.readFloat();
            case DataType.DOUBLE:
                return in.readDouble();
            case DataType.DATETIME:
                return new DateTime(
                        in.readLong(), DateTimeZone.forOffsetMillis(in.readShort() * 60000));
            case DataType.BYTEARRAY:
                return read(in, in.readInt());
            case DataType.CHARARRAY:
                return bytesToCharArray(in);
            case DataType.BIGCHARARRAY:
                return bytesToBigCharArray(in);
            case DataType.BIGINTEGER:
                return new BigInteger(((DataByteArray) readDatum(in)).get());
            case DataType.BIGDECIMAL:
                return new BigDecimal((String) readDatum(in));
            case DataType.MAP:
                return bytesToMap(in);
            case DataType.TUPLE:
                return bytesToTuple(in);
            case DataType.BAG:
                return bytesToBag(in);
            default:
                throw new ExecException("no type has the code " + type, 2112);
        }
    }

    private static DataByteArray read(DataInput in, int size) throws IOException {
        byte[] bytes = new byte[size];
        in.readFully(bytes);
        return new DataByteArray(bytes);
    }

    public static String bytesToCharArray(DataInput in) throws IOException {
        return read(in, in.readUnsignedShort()).toString();
    }

    public static String bytesToBigCharArray(DataInput in) throws IOException {
        return read(in, in.readInt()).toString();
    }

    public static Tuple bytesToTuple(DataInput in) throws IOException {
        Tuple tuple = TupleFactory.getInstance().newTuple();
        for (int left = in.readInt(); left > 0; left--)
            tuple.append(readDatum(in));
        return tuple;
    }

    public static DataBag bytesToBag(DataInput in) throws IOException {
        DataBag bag = new DefaultDataBag();
        bag.readFields(in);
        return bag;
    }

    public static Map<String, Object> bytesToMap(DataInput in) throws IOException {
        Map<String, Object> map = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--)
            map.put((String) readDatum(in), readDatum(in));
        return map;
    }

    public static void writeDatum(DataOutput out, Object value) throws IOException {
        byte type = DataType.findType(value);
        if (type == DataType.CHARARRAY) {
            byte[] bytes = DataType.toBytes(value);
            if (bytes.length < UNSIGNED_SHORT_MAX) {
                out.writeByte(type);
                out.writeShort(bytes.length);
            } else {
                out.writeByte(DataType.BIGCHARARRAY);
                out.writeInt(bytes.length);
            }
            out.write(bytes);
            return;
        }
        out.writeByte(type);
        switch (type) {
            case DataType.NULL:
                break;
            case DataType.BOOLEAN:
                out.writeBoolean((Boolean) value);
                break;
            case DataType.BYTE:
                out.writeByte((Byte) value);
                break;
            case DataType.INTEGER:
                out.writeInt((Integer) value);
                break;
            case DataType.LONG:
                out.writeLong((Long) value);
                break;
            case DataType.FLOAT:
                out.writeFloat((Float) value);
                break;
            case DataType.DOUBLE:
                out.writeDouble((Double) value);
                break;
            case DataType.DATETIME:
                DateTime time = (DateTime) value;
                out.writeLong(time.getMillis());
                out.writeShort(time.getZone().getOffset(time) / 60000);
                break;
            case DataType.BYTEARRAY:
                out.writeInt(((DataByteArray) value).size());
                out.write(((DataByteArray) value).get());
                break;
            case DataType.BIGINTEGER:
                writeDatum(out, new DataByteArray(((BigInteger) value).toByteArray()));
                break;
            case DataType.BIGDECIMAL:
                writeDatum(out, value.toString());
                break;
            case DataType.MAP:
                out.writeInt(((Map<?, ?>) value).size());
                for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                    writeDatum(out, entry.getKey());
                    writeDatum(out, entry.getValue());
                }
                break;
            case DataType.TUPLE:
                out.writeInt(((Tuple) value).size());
                for (Object field : (Tuple) value)
                    writeDatum(out, field);
                break;
            case DataType.BAG:
                ((DataBag) value).write(out);
                break;
            default:
                throw new ExecException("cannot write a " + value.getClass().getName(), 2112);
        }
    }
}
