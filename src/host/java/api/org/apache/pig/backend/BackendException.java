package org.apache.pig.backend;

import org.apache.pig.PigException;

/** A failure after the script was checked. */
public class BackendException extends PigException {
    private static final long serialVersionUID = 1L;

    public BackendException() {}

    public BackendException(String message) {
        super(message);
    }

    public BackendException(Throwable cause) {
        super(cause);
    }

    public BackendException(String message, Throwable cause) {
        super(message, cause);
    }

    public BackendException(String message, int code) {
        super(message, code);
    }

    public BackendException(String message, int code, Throwable cause) {
        super(message, code, cause);
    }

    public BackendException(String message, int code, byte source) {
        super(message, code, source);
    }

    public BackendException(String message, int code, byte source, Throwable cause) {
        super(message, code, source, cause);
    }

    public BackendException(String message, int code, boolean retriable) {
        super(message, code, retriable);
    }

    public BackendException(String message, int code, byte source, boolean retriable) {
        super(message, code, source, retriable);
    }

    public BackendException(
            String message, int code, byte source, boolean retriable, String detail) {
        super(message, code, source, retriable, detail);
    }

    public BackendException(String message, int code, byte source, boolean retriable, String detail,
            Throwable cause) {
        super(message, code, source, retriable, detail, cause);
    }
}
