package org.apache.pig.impl.io;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.apache.pig.impl.PigContext;

/** Opens a function's own files, which must be local. */
public class FileLocalizer {
    public static InputStream openDFSFile(String name) throws IOException {
        return new BufferedInputStream(new FileInputStream(name.replaceFirst("^file:(//)?", "")));
    }

    public static InputStream openDFSFile(String name, Properties properties) throws IOException {
        return openDFSFile(name);
    }

    public static InputStream open(String name, PigContext context) throws IOException {
        return openDFSFile(name);
    }
}
