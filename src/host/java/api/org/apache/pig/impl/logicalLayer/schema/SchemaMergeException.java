package org.apache.pig.impl.logicalLayer.schema;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Two schemas have no common form. */
public class SchemaMergeException extends FrontendException {
    private static final long serialVersionUID = 1L;

    public SchemaMergeException() {}

    public SchemaMergeException(String message) {
        super(message);
    }

    public SchemaMergeException(Throwable cause) {
        super(cause);
    }

    public SchemaMergeException(String message, Throwable cause) {
        super(message, cause);
    }

    public SchemaMergeException(String message, int code) {
        super(message, code);
    }

    public SchemaMergeException(String message, int code, Throwable cause) {
        super(message, code, cause);
    }

    public SchemaMergeException(String message, int code, byte source) {
        super(message, code, source);
    }

    public SchemaMergeException(String message, int code, byte source, Throwable cause) {
        super(message, code, source, cause);
    }

    public SchemaMergeException(String message, int code, boolean retriable) {
        super(message, code, retriable);
    }

    public SchemaMergeException(String message, int code, byte source, boolean retriable) {
        super(message, code, source, retriable);
    }

    public SchemaMergeException(
            String message, int code, byte source, boolean retriable, String detail) {
        super(message, code, source, retriable, detail);
    }

    public SchemaMergeException(String message, int code, byte source, boolean retriable,
            String detail, Throwable cause) {
        super(message, code, source, retriable, detail, cause);
    }
}
