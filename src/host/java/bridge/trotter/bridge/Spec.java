package trotter.bridge;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.util.UDFContext;

/** A class, its constructor's arguments and the script's properties, as exchange_class sends them. */
final class Spec {
    private static final Boot LOADER = (Boot) Spec.class.getClassLoader();
    /** Its copies share what functions have put in it. */
    private static final UDFContext SHARED = UDFContext.getUDFContext().clone();

    final String name;
    final String[] arguments;
    private final List<String> properties;
    private final boolean onlyChecks;

    Spec(Input input) throws IOException {
        for (String jar : input.list(String.class))
            LOADER.add(jar);
        properties = input.list(String.class);
        name = input.text();
        arguments = input.list(String.class).toArray(new String[0]);
        onlyChecks = (Boolean) input.value();
    }

    /** Gives this thread a context, as for checking a script or as in a task. */
    UDFContext enter(boolean running) {
        return enter(running, 0);
    }

    UDFContext enter(boolean running, int task) {
        UDFContext context = SHARED.clone();
        Configuration job = new Configuration();
        for (int i = 0; i < properties.size(); i += 2) {
            job.set(properties.get(i), properties.get(i + 1));
            context.getClientSystemProps().setProperty(properties.get(i), properties.get(i + 1));
        }
        if (running)
            nameTask(job, task);
        context.addJobConf(running ? job : null);
        UDFContext.setUdfContext(context);
        return context;
    }

    /** Functions make their rows' ids unique with the task's number. */
    private static void nameTask(Configuration job, int task) {
        String id = "local_0001_m_" + Integer.toString(1000000 + task).substring(1);
        job.set("mapred.task.id", "attempt_" + id + "_0");
        job.set("mapreduce.task.attempt.id", "attempt_" + id + "_0");
        job.set("mapreduce.task.id", "task_" + id);
        for (String key : new String[] {"mapred.task.partition", "mapreduce.task.partition",
                                        "mapreduce.task.index"})
            job.set(key, Integer.toString(task));
    }

    /** For --check. `text` is a class, perhaps with arguments. */
    void seekGaps(String text) throws IOException {
        if (onlyChecks)
            Gaps.check(new FuncSpec(text).getClassName());
    }

    EvalFunc<?> function() throws ReflectiveOperationException {
        return function(name);
    }

    /** `text` is a class, perhaps with arguments, which serve where the script gave none. */
    EvalFunc<?> function(String text) throws ReflectiveOperationException {
        FuncSpec spec = new FuncSpec(text);
        String[] own = spec.getCtorArgs();
        return make(load(spec.getClassName()), EvalFunc.class,
                    arguments.length > 0 || own == null ? arguments : own);
    }

    static Class<?> load(String name) throws ClassNotFoundException {
        if (name.startsWith("trotter.bridge.Jython") && !LOADER.addJython())
            throw new Failure("USING jython needs Jython, which is not installed", "",
                              "If the file is Python 3, write USING python. Otherwise install Jython, as "
                              + "with \"apt install jython\", before building Trotter.");
        return Class.forName(name, true, LOADER);
    }

    static <T> T make(Class<?> type, Class<T> kind, String[] arguments)
            throws ReflectiveOperationException {
        if (!kind.isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers()))
            throw new Failure("class " + type.getName() + " is no " + kind.getSimpleName()
                              + " that can be made", "It is abstract, or of another kind.", "");
        Class<?>[] texts = new Class<?>[arguments.length];
        Arrays.fill(texts, String.class);
        Constructor<?> varying = null;
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            Class<?>[] parameters = constructor.getParameterTypes();
            constructor.setAccessible(true);
            if (Arrays.equals(parameters, texts))
                return kind.cast(constructor.newInstance((Object[]) arguments));
            if (parameters.length == 1 && parameters[0] == String[].class)
                varying = constructor;
        }
        if (varying != null)
            return kind.cast(varying.newInstance((Object) arguments.clone()));
        throw new Failure("class " + type.getName() + " has no constructor for " + arguments.length
                          + (arguments.length == 1 ? " argument" : " arguments"),
                          "It has " + Arrays.toString(type.getConstructors()) + ".",
                          "Give the arguments in a DEFINE, each in quotes.");
    }

    @Override
    public String toString() {
        return name + Arrays.toString(arguments);
    }
}
