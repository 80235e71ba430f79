package org.apache.pig.impl.logicalLayer;

import org.apache.pig.PigException;
import org.apache.pig.parser.SourceLocation;

/** A failure while the script is checked. */
public class FrontendException extends PigException {
    private static final long serialVersionUID = 1L;

    public FrontendException() {}

    public FrontendException(String message) {
        super(message);
    }

    public FrontendException(Throwable cause) {
        super(cause);
    }

    public FrontendException(String message, Throwable cause) {
        super(message, cause);
    }

    public FrontendException(String message, int code) {
        super(message, code);
    }

    public FrontendException(String message, int code, Throwable cause) {
        super(message, code, cause);
    }

    public FrontendException(String message, int code, byte source) {
        super(message, code, source);
    }

    public FrontendException(String message, int code, byte source, Throwable cause) {
        super(message, code, source, cause);
    }

    public FrontendException(String message, int code, boolean retriable) {
        super(message, code, retriable);
    }

    public FrontendException(String message, int code, byte source, boolean retriable) {
        super(message, code, source, retriable);
    }

    public FrontendException(
            String message, int code, byte source, boolean retriable, String detail) {
        super(message, code, source, retriable, detail);
    }

    public FrontendException(String message, int code, byte source, boolean retriable,
            String detail, Throwable cause) {
        super(message, code, source, retriable, detail, cause);
    }

    public FrontendException(String message, int code, SourceLocation location) {
        super(message, code, location);
    }

    public FrontendException(
            String message, int code, byte source, Throwable cause, SourceLocation location) {
        super(message, code, source, cause, location);
    }
}
