package org.apache.pig.impl.util;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Base64;
import org.apache.pig.impl.PigContext;

/** Turns an object into text that fits in a property, and back. */
public class ObjectSerializer {
    public static String serialize(Serializable object) throws IOException {
        if (object == null)
            return "";
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        }
        return encodeBytes(bytes.toByteArray());
    }

    public static Object deserialize(String text) throws IOException {
        if (text == null || text.isEmpty())
            return null;
        try (ObjectInputStream in = new ContextInput(new ByteArrayInputStream(decodeBytes(text)))) {
            return in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    public static String encodeBytes(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    public static byte[] decodeBytes(String text) {
        return Base64.getDecoder().decode(text);
    }

    /** Sees the classes of registered jars. */
    private static final class ContextInput extends ObjectInputStream {
        ContextInput(InputStream in) throws IOException {
            super(in);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass type)
                throws IOException, ClassNotFoundException {
            try {
                return Class.forName(type.getName(), false, PigContext.getClassLoader());
            } catch (ClassNotFoundException e) {
                return super.resolveClass(type);
            }
        }
    }
}
