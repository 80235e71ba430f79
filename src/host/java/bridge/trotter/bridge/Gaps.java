package trotter.bridge;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import trotter.bridge.ClassFile.Reference;

/**
 * Finds the parts of Apache Pig's API that a class may reach and that Trotter lacks. The JVM would say so
 * only once a row got there. This is for --check alone, as no row may ever get there.
 */
final class Gaps {
    private final Map<String, ClassFile> files = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Queue<Reference> pending = new ArrayDeque<>();
    private final Set<String> missing = new TreeSet<>();

    private Gaps() {}

    static void check(String className) throws IOException {
        Gaps gaps = new Gaps();
        gaps.pending.add(new Reference(className.replace('.', '/'), null));
        while (!gaps.pending.isEmpty())
            gaps.follow(gaps.pending.remove());
        if (!gaps.missing.isEmpty())
            throw new Failure("it uses what Trotter's version of Apache Pig's API lacks: "
                              + String.join(", ", gaps.missing),
                              "A run fails if it reaches that code.", "");
    }

    private ClassFile file(String name) throws IOException {
        if (!files.containsKey(name))
            files.put(name, ClassFile.read(name));
        return files.get(name);
    }

    private static boolean isPigs(String name) {
        return name.startsWith("org/apache/pig/");
    }

    private void follow(Reference reference) throws IOException {
        String owner = reference.owner;
        if (owner.startsWith("java/") || !seen.add(owner + " " + reference.member))
            return;
        ClassFile file = file(owner);
        if (file == null && isPigs(owner))
            missing.add(owner.replace('/', '.'));
        if (file == null || !file.mentionsPig)
            return;
        if (reference.member != null) {
            pending.add(new Reference(owner, null));
            if (!resolve(owner, reference.member))
                missing.add(owner.replace('/', '.') + "." + spell(reference.member));
            return;
        }
        for (String parent : file.supers)
            pending.add(new Reference(parent, null));
        for (Map.Entry<String, List<Reference>> member : file.members.entrySet()) {
            if (!file.statics.contains(member.getKey()))
                pending.addAll(member.getValue());
        }
    }

    /** True also if a class that might have the member is absent, as Hadoop's may be. */
    private boolean resolve(String owner, String member) throws IOException {
        ClassFile file = file(owner);
        if (file == null)
            return true;
        if (file.members.containsKey(member)) {
            pending.addAll(file.members.get(member));
            return true;
        }
        for (int i = 0; i < file.supers.size() && !member.startsWith("<"); i++) {
            String parent = file.supers.get(i);
            /* Our thin versions of Hadoop's types are no guide to the real ones. */
            if (parent.startsWith("org/apache/hadoop/") && !parent.contains("Writable") || resolve(parent, member))
                return true;
        }
        return false;
    }

    /** "open:(Ljava/lang/String;I)V" becomes "open(String, int)". */
    private static String spell(String member) {
        String name = member.substring(0, member.indexOf(':'));
        int close = member.indexOf(')');
        if (close < 0)
            return name;
        String[] primitives = {"byte", "char", "double", "float", "int", "long", "short", "boolean"};
        StringBuilder out = new StringBuilder();
        String brackets = "";
        for (int at = name.length() + 2; at < close; at++) {
            char code = member.charAt(at);
            if (code == '[') {
                brackets += "[]";
                continue;
            }
            int start = at + 1;
            at = code == 'L' ? member.indexOf(';', at) : at;
            String type = code == 'L' ? member.substring(start, at) : primitives["BCDFIJSZ".indexOf(code)];
            out.append(out.length() == 0 ? "" : ", ").append(type.replaceFirst(".*/", "")).append(brackets);
            brackets = "";
        }
        return name + "(" + out + ")";
    }
}
