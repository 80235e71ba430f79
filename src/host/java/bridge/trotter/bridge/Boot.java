package trotter.bridge;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/**
 * The one class loader of all but this class, so that the API and a user's code agree on every type.
 * It looks in our API, then in the user's jars, which may grow in number, and last in the libraries.
 * Lambdas cost the JVM's start some 50 ms, so the bridge has none.
 */
public final class Boot extends URLClassLoader {
    private static final String[] DEBIAN_JARS = {
        "joda-time", "commons-logging", "slf4j-api", "slf4j-simple", "guava",
    };

    static {
        registerAsParallelCapable();
    }

    private final File jython;
    private final URLClassLoader libraries;

    /** The arguments are our jars (bridge, API, Hadoop types, Jython), and then the Server's. */
    private Boot(String[] arguments) throws IOException {
        super(new URL[] {url(new File(arguments[0])), url(new File(arguments[1]))},
              getSystemClassLoader().getParent());
        jython = new File(arguments[3]);
        List<URL> urls = expand(System.getenv("HADOOP_CLASSPATH"));
        urls.add(url(new File(arguments[2])));
        for (String name : DEBIAN_JARS)
            urls.add(url(new File("/usr/share/java", name + ".jar")));
        libraries = new URLClassLoader(urls.toArray(new URL[0]), null);
    }

    public static void main(String[] arguments) throws Exception {
        Boot loader = new Boot(arguments);
        Thread.currentThread().setContextClassLoader(loader);
        ((Runnable) loader.loadClass("trotter.bridge.Server")
             .getConstructor(String.class, String.class).newInstance(arguments[4], arguments[5]))
            .run();
    }

    private static URL url(File file) throws IOException {
        return file.toURI().toURL();
    }

    /** Reads a class path as the java command does, where folder/* stands for the folder's jars. */
    private static List<URL> expand(String classPath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String part : classPath == null ? new String[0] : classPath.split(":")) {
            File[] files = part.endsWith("*") ? new File(part).getAbsoluteFile().getParentFile()
                                                    .listFiles()
                                              : null;
            if (files != null) {
                Arrays.sort(files);
                for (File file : files) {
                    if (file.getName().endsWith(".jar"))
                        urls.add(url(file));
                }
            } else if (!part.isEmpty()) {
                urls.add(url(new File(part)));
            }
        }
        return urls;
    }

    public void add(String path) throws IOException {
        addURL(url(new File(path)));
    }

    /** Jython brings two dozen jars, which would slow down every search for what is not there. */
    public boolean addJython() {
        File[] jars = {jython, new File("/usr/share/java/jython.jar")};
        try {
            for (File jar : jars) {
                if (!jar.exists())
                    return false;
                addURL(url(jar));
            }
        } catch (IOException e) {
            return false;
        }
        return findResource("trotter/bridge/JythonFile.class") != null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return name.equals(Boot.class.getName()) ? Boot.class : super.loadClass(name, resolve);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String file = name.replace('.', '/') + ".class";
        URL found = super.findResource(file) == null ? libraries.findResource(file) : null;
        if (found == null)
            return super.findClass(name);
        try (InputStream in = found.openStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] piece = new byte[8192];
            for (int got; (got = in.read(piece)) > 0;)
                bytes.write(piece, 0, got);
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    @Override
    public URL findResource(String name) {
        URL found = super.findResource(name);
        return found != null ? found : libraries.findResource(name);
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        List<URL> all = Collections.list(super.findResources(name));
        /* slf4j complains of a second binding. */
        if (all.isEmpty() || !name.startsWith("org/slf4j/"))
            all.addAll(Collections.list(libraries.findResources(name)));
        return Collections.enumeration(all);
    }
}
