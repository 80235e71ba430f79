package org.apache.pig;

import java.io.IOException;
import org.apache.pig.parser.SourceLocation;

/** A failure with a numbered cause. */
public class PigException extends IOException {
    private static final long serialVersionUID = 1L;

    public static final byte INPUT = 2;
    public static final byte BUG = 4;
    public static final byte USER_ENVIRONMENT = 8;
    public static final byte REMOTE_ENVIRONMENT = 16;
    public static final byte ERROR = -1;

    protected int errorCode;
    protected byte errorSource = BUG;
    protected boolean retriable;
    protected String detailedMessage;
    protected boolean markedAsShowToUser;
    protected SourceLocation sourceLocation;

    public PigException() {}

    public PigException(String message) {
        super(message);
    }

    public PigException(Throwable cause) {
        super(cause);
    }

    public PigException(String message, Throwable cause) {
        super(message, cause);
    }

    public PigException(String message, int code) {
        super(message);
        errorCode = code;
    }

    public PigException(String message, int code, Throwable cause) {
        super(message, cause);
        errorCode = code;
    }

    public PigException(String message, int code, byte source) {
        super(message);
        errorCode = code;
        errorSource = source;
    }

    public PigException(String message, int code, byte source, Throwable cause) {
        super(message, cause);
        errorCode = code;
        errorSource = source;
    }

    public PigException(String message, int code, boolean retriable) {
        super(message);
        errorCode = code;
        this.retriable = retriable;
    }

    public PigException(String message, int code, byte source, boolean retriable) {
        super(message);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
    }

    public PigException(String message, int code, byte source, boolean retriable, String detail) {
        super(message);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
        detailedMessage = detail;
    }

    public PigException(String message, int code, byte source, boolean retriable, String detail,
            Throwable cause) {
        super(message, cause);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
        detailedMessage = detail;
    }

    public PigException(String message, SourceLocation location) {
        super(message);
        sourceLocation = location;
    }

    public PigException(String message, int code, SourceLocation location) {
        super(message);
        errorCode = code;
        sourceLocation = location;
    }

    public PigException(String message, int code, Throwable cause, SourceLocation location) {
        super(message, cause);
        errorCode = code;
        sourceLocation = location;
    }

    public PigException(String message, int code, byte source, SourceLocation location) {
        super(message);
        errorCode = code;
        errorSource = source;
        sourceLocation = location;
    }

    public PigException(
            String message, int code, byte source, Throwable cause, SourceLocation location) {
        super(message, cause);
        errorCode = code;
        errorSource = source;
        sourceLocation = location;
    }

    public PigException(String message, int code, byte source, boolean retriable, String detail,
            SourceLocation location) {
        super(message);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
        detailedMessage = detail;
        sourceLocation = location;
    }

    public PigException(String message, int code, byte source, boolean retriable, String detail,
            Throwable cause, SourceLocation location) {
        super(message, cause);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
        detailedMessage = detail;
        sourceLocation = location;
    }

    public static boolean isInput(byte source) {
        return (source & INPUT) != 0;
    }

    public static boolean isBug(byte source) {
        return (source & BUG) != 0;
    }

    public static boolean isUserEnvironment(byte source) {
        return (source & USER_ENVIRONMENT) != 0;
    }

    public static boolean isRemoteEnvironment(byte source) {
        return (source & REMOTE_ENVIRONMENT) != 0;
    }

    public static byte determineErrorSource(int code) {
        if (code < 100 || code > 6999)
            return ERROR;
        return code < 2000    ? INPUT
                : code < 3000 ? BUG
                : code < 5000 ? USER_ENVIRONMENT
                              : REMOTE_ENVIRONMENT;
    }

    public boolean retriable() {
        return retriable;
    }

    public void setRetriable(boolean value) {
        retriable = value;
    }

    public byte getErrorSource() {
        return errorSource;
    }

    public void setErrorSource(byte value) {
        errorSource = value;
    }

    public int getErrorCode() {
        return errorCode;
    }

    public void setErrorCode(int value) {
        errorCode = value;
    }

    public String getDetailedMessage() {
        return detailedMessage;
    }

    public void setDetailedMessage(String value) {
        detailedMessage = value;
    }

    public boolean getMarkedAsShowToUser() {
        return markedAsShowToUser;
    }

    public void setMarkedAsShowToUser(boolean value) {
        markedAsShowToUser = value;
    }

    public SourceLocation getSourceLocation() {
        return sourceLocation;
    }

    public void setSourceLocation(SourceLocation value) {
        sourceLocation = value;
    }

    @Override
    public String toString() {
        String place = sourceLocation == null ? "" : sourceLocation.toString();
        String head = getClass().getName() + ": ERROR " + errorCode;
        return getLocalizedMessage() == null ? head : head + ": " + place + getLocalizedMessage();
    }
}
