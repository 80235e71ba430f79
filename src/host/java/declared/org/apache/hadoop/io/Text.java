package org.apache.hadoop.io;

public class Text {
    public Text() {}

    public native byte[] getBytes();
    public native int getLength();
    public native void set(byte[] bytes);
}
