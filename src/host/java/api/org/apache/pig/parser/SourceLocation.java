package org.apache.pig.parser;

/** A place in a script. */
public class SourceLocation {
    private final String file;
    private final int line;
    private final int offset;

    public SourceLocation() {
        this(null, -1, -1);
    }

    public SourceLocation(String file, int line, int offset) {
        this.file = file;
        this.line = line;
        this.offset = offset;
    }

    public SourceLocation(SourceLocation other) {
        this(other.file, other.line, other.offset);
    }

    public String file() {
        return file;
    }

    public int line() {
        return line;
    }

    public int offset() {
        return offset;
    }

    @Override
    public String toString() {
        return line < 0 ? ""
                        : "<" + (file == null ? "" : "file " + file + ", ") + "line " + line
                        + ", column " + offset + "> ";
    }
}
