package trotter.bridge;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The files that a class opens by names of its own. Trotter makes the links; see links.c. */
final class Links {
    /** Ends a request for an instance, which Trotter then sends to a JVM that has the links. */
    static final class Needed extends Error {
        private static final long serialVersionUID = 1L;

        Needed(String links) {
            super(links);
        }
    }

    /** The file that each name stands for. */
    final Map<String, String> files = new TreeMap<>();

    Links(List<String> cached, List<String> shipped) throws IOException {
        for (int i = 0; cached != null && i < cached.size(); i++)
            add(cached.get(i));
        for (int i = 0; shipped != null && i < shipped.size(); i++) {
            if (shipped.get(i).endsWith(".jar"))
                ((Boot) Links.class.getClassLoader()).add(shipped.get(i));
            else
                add(shipped.get(i));
        }
    }

    private void add(String written) {
        String[] parts = written.replaceFirst("^file:(//)?", "").split("#", 2);
        String name = parts.length > 1 ? parts[1] : new File(parts[0]).getName();
        if (name.isEmpty() || name.contains("/") || written.contains("\0"))
            throw new Failure("it asks for \"" + written + "\", but the name after # must be a plain one");
        String other = files.put(name, parts[0]);
        if (other != null && !other.equals(parts[0]))
            throw new Failure("it asks for both \"" + other + "\" and \"" + parts[0] + "\" as \"./" + name + "\"");
    }

    /** Returns only if this JVM's folder has them. */
    void require() throws IOException {
        boolean present = true;
        StringBuilder links = new StringBuilder();
        for (Map.Entry<String, String> link : files.entrySet()) {
            File name = new File(link.getKey());
            File file = new File(link.getValue());
            present &= name.exists() && (Boolean.getBoolean("trotter.linked")
                                         || file.exists() && Files.isSameFile(name.toPath(), file.toPath()));
            links.append(link.getValue()).append('\0').append(link.getKey()).append('\0');
        }
        if (!present)
            throw new Needed(links.toString());
    }
}
