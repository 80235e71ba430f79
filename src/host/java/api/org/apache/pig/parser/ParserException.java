package org.apache.pig.parser;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Text that is not a schema or a constant. */
public class ParserException extends FrontendException {
    private static final long serialVersionUID = 1L;

    public ParserException(String message) {
        super(message, 1200);
    }

    public ParserException(String message, SourceLocation location) {
        super(message, 1200, location);
    }

    public ParserException(String message, Throwable cause) {
        super(message, 1200, cause);
    }

    public ParserException(Exception cause) {
        super(cause);
    }
}
