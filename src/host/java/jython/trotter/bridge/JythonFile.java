package trotter.bridge;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.python.core.CompileMode;
import org.python.core.CompilerFlags;
import org.python.core.Py;
import org.python.core.PyBaseCode;
import org.python.core.PyCode;
import org.python.core.PyException;
import org.python.core.PyFunction;
import org.python.core.PyObject;
import org.python.core.PyStringMap;
import org.python.core.PySystemState;
import org.python.core.PyTraceback;

/** A file that is registered USING jython. jython.c sends its path and its bytes in hexadecimal. */
final class JythonFile implements Overloads.Listed {
    static final String HINT = "USING jython runs Python 2.7. If the file is Python 3, write USING python.";

    private static final Map<String, JythonFile> LATEST = new ConcurrentHashMap<>();
    private static final String PRELUDE = String.join("\n",
        "import sys",
        "def marker(attribute):",
        "    def decorator(text):",
        "        def mark(function):",
        "            setattr(function, attribute, text)",
        "            return function",
        "        return mark",
        "    return decorator",
        "util = sys.modules['pig_util'] = type(sys.modules['__builtin__'])('pig_util')",
        "for name in 'outputSchema', 'outputSchemaFunction', 'schemaFunction':",
        "    setattr(util, name, marker(name))",
        "sys.stdout = sys.stderr", "");
    private static final PyObject UTIL = start();

    private final String path;
    private final PyCode code;
    /** From the run that REGISTER made. They answer for schemas, and see no row. */
    final PyStringMap globals;

    JythonFile(String hexPath, String hexSource) {
        path = new String(decode(hexPath), StandardCharsets.UTF_8);
        String more = System.getenv("JYTHONPATH");
        String folders = new File(path).getParent() + ":" + new File("").getAbsolutePath();
        for (String folder : (folders + (more == null ? "" : ":" + more)).split(":")) {
            if (!Py.getSystemState().path.contains(folder))
                Py.getSystemState().path.append(Py.newStringOrUnicode(folder));
        }
        try {
            code = Py.compile_flags(new ByteArrayInputStream(decode(hexSource)), path, CompileMode.exec,
                                    new CompilerFlags());
        } catch (PyException e) {
            throw explain(e);
        }
        globals = run();
        LATEST.put(hexPath + " " + hexSource, this);
    }

    static JythonFile find(String hexPath, String hexSource) {
        JythonFile file = LATEST.get(hexPath + " " + hexSource);
        return file != null ? file : new JythonFile(hexPath, hexSource);
    }

    private static byte[] decode(String hex) {
        byte[] bytes = new BigInteger("1" + hex, 16).toByteArray();
        return Arrays.copyOfRange(bytes, 1, bytes.length);
    }

    /** Jython is to leave no cache and no compiled modules among the user's files. */
    private static PyObject start() {
        Properties options = new Properties();
        options.setProperty("python.home", "/usr/share/jython");
        options.setProperty("python.cachedir.skip", "true");
        options.setProperty("python.import.site", "false");
        options.setProperty("python.io.encoding", "UTF-8");
        PySystemState.initialize(System.getProperties(), options, new String[] {""},
                                 JythonFile.class.getClassLoader());
        Py.getSystemState().dont_write_bytecode = true;
        PyStringMap names = new PyStringMap();
        Py.exec(Py.newString(PRELUDE), names, names);
        return names.__finditem__("util");
    }

    /** Runs the file with new globals. */
    PyStringMap run() {
        PyStringMap names = new PyStringMap();
        for (String name : new String[] {"outputSchema", "outputSchemaFunction", "schemaFunction"})
            names.__setitem__(name, UTIL.__getattr__(name));
        /* Files that are also programs test for this name, which Apache Pig gives them. */
        names.__setitem__("__name__", Py.newString("__lib__"));
        names.__setitem__("__file__", Py.newStringOrUnicode(path));
        try {
            Py.runCode(code, names, names);
        } catch (PyException e) {
            throw explain(e);
        }
        return names;
    }

    /** Each function's name, with a NUL after it. */
    @Override
    public String listing() {
        StringBuilder out = new StringBuilder();
        for (PyObject key : globals.keys().asIterable()) {
            String name = key.toString();
            PyObject value = globals.__finditem__(key);
            if (value instanceof PyFunction && !name.startsWith("__") && UTIL.__findattr__(name.intern()) == null
                && value.__findattr__("schemaFunction") == null)
                out.append(name).append('\0');
        }
        return out.toString();
    }

    static boolean takesNothing(PyFunction function) {
        PyBaseCode body = (PyBaseCode) function.__code__;
        return body.co_argcount == 0 && !body.varargs;
    }

    static Failure explain(PyException e) {
        e.normalize();
        Object thrown = e.value.__tojava__(Throwable.class);
        if (thrown instanceof Connection.Closed)
            throw (Connection.Closed) thrown;
        StringBuilder detail = new StringBuilder("It happened in Jython");
        for (PyObject at = e.traceback; at instanceof PyTraceback; at = ((PyTraceback) at).tb_next) {
            PyTraceback step = (PyTraceback) at;
            if (step.tb_frame != null)
                detail.append("\n    in ").append(step.tb_frame.f_code.co_name).append(", at line ")
                    .append(step.tb_lineno).append(" of ").append(step.tb_frame.f_code.co_filename);
        }
        String message = thrown instanceof Throwable ? thrown.toString()
                                                     : Py.formatException(e.type, e.value);
        boolean mayBeNewer = e.match(Py.SyntaxError) || e.match(Py.ImportError) || e.match(Py.NameError)
                             || e.match(Py.AttributeError) || e.match(Py.TypeError)
                             || e.match(Py.UnicodeError);
        return new Failure(message.replace('\n', ' '), detail.toString(), mayBeNewer ? HINT : "");
    }
}
