package org.apache.pig;

import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.builtin.OutputSchema;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.parser.ParserException;

/** A function from a tuple of arguments to a value of type T. */
public abstract class EvalFunc<T> {
    public enum SchemaType { NORMAL, VARARG }

    private static final AtomicInteger NEXT_NAME = new AtomicInteger();

    protected PigProgressable reporter;
    protected Log log = LogFactory.getLog(getClass());
    protected PigLogger pigLogger;
    protected Type returnType =
            argumentOf(getClass(), EvalFunc.class, EvalFunc.class.getTypeParameters()[0]);
    private Schema inputSchema;

    public EvalFunc() {}

    /** Follows a type parameter of the base down to a subclass, through those between. */
    static Type argumentOf(Class<?> type, Class<?> base, Type parameter) {
        if (type == base)
            return parameter;
        Type result = argumentOf(type.getSuperclass(), base, parameter);
        int index = Arrays.<Type>asList(type.getSuperclass().getTypeParameters()).indexOf(result);
        if (index >= 0) {
            Type parent = type.getGenericSuperclass();
            result = parent instanceof ParameterizedType
                    ? ((ParameterizedType) parent).getActualTypeArguments()[index]
                    : Object.class;
        }
        return result instanceof ParameterizedType ? ((ParameterizedType) result).getRawType()
                                                   : result;
    }

    public abstract T exec(Tuple input) throws IOException;

    protected String getSchemaName(String name, Schema input) {
        boolean named = input != null && !input.getAliases().isEmpty();
        return name + "_" + (named ? input.getAliases().iterator().next() + "_" : "")
                + NEXT_NAME.incrementAndGet();
    }

    public Type getReturnType() {
        return returnType;
    }

    public final void progress() {
        if (reporter != null)
            reporter.progress();
    }

    @SuppressWarnings("rawtypes")
    public final void warn(String message, Enum kind) {
        if (pigLogger == null)
            log.warn(message);
        else
            pigLogger.warn(this, message, kind);
    }

    public void finish() {}

    public Schema outputSchema(Schema input) {
        OutputSchema declared = getClass().getAnnotation(OutputSchema.class);
        if (declared == null)
            return null;
        try {
            return Utils.getSchemaFromString(declared.value());
        } catch (ParserException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    public boolean isAsynchronous() {
        return false;
    }

    public PigProgressable getReporter() {
        return reporter;
    }

    public final void setReporter(PigProgressable reporter) {
        this.reporter = reporter;
    }

    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return null;
    }

    public List<String> getCacheFiles() {
        return null;
    }

    public List<String> getShipFiles() {
        return null;
    }

    public PigLogger getPigLogger() {
        return pigLogger;
    }

    public final void setPigLogger(PigLogger pigLogger) {
        this.pigLogger = pigLogger;
    }

    public Log getLogger() {
        return log;
    }

    public void setUDFContextSignature(String signature) {}

    public void setInputSchema(Schema input) {
        inputSchema = input;
    }

    public Schema getInputSchema() {
        return inputSchema;
    }

    public SchemaType getSchemaType() {
        return SchemaType.NORMAL;
    }

    public boolean allowCompileTimeCalculation() {
        return false;
    }

    public boolean needEndOfAllInputProcessing() {
        return false;
    }

    public void setEndOfAllInput(boolean endOfAllInput) {}

    public LoadCaster getLoadCaster() throws IOException {
        return null;
    }

    public void addCredentials(Credentials credentials, Configuration conf) {}
}
