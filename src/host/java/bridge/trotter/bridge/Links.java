package trotter.bridge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** The links in the working folder through which functions open their cache files and ship files. */
final class Links {
    private static final List<Path> MADE = new ArrayList<>();

    private Links() {}

    static void make(List<String> cached, List<String> shipped) throws IOException {
        for (int i = 0; cached != null && i < cached.size(); i++)
            make(cached.get(i));
        for (int i = 0; shipped != null && i < shipped.size(); i++) {
            if (shipped.get(i).endsWith(".jar"))
                ((Boot) Links.class.getClassLoader()).add(shipped.get(i));
            else
                make(shipped.get(i));
        }
    }

    private static synchronized void make(String file) throws IOException {
        String[] parts = file.replaceFirst("^file:(//)?", "").split("#", 2);
        Path target = Paths.get(parts[0]).toAbsolutePath();
        Path link = parts.length > 1 ? Paths.get(parts[1]) : target.getFileName();
        if (!Files.exists(target))
            throw new Failure("it needs the local file \"" + parts[0] + "\", which does not exist");
        if (Files.exists(link) && Files.isSameFile(link, target))
            return;
        if (MADE.remove(link))
            Files.deleteIfExists(link);
        if (Files.exists(link, LinkOption.NOFOLLOW_LINKS))
            throw new Failure("it opens \"" + parts[0] + "\" as \"./" + link + "\", which is another file",
                              "", "Move that file, or run in another folder.");
        MADE.add(Files.createSymbolicLink(link, target));
    }

    static synchronized void removeAll() {
        for (Path link : MADE) {
            if (Files.isSymbolicLink(link) && !link.toFile().delete())
                System.err.println("cannot remove the link \"" + link + "\"");
        }
    }
}
