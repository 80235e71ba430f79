/* A class may ask for files under names of its own, as in getCacheFiles. A JVM has one working
 * folder, so an instance that needs such links runs in another JVM, in a private folder. */
#include "host/java/java.h"

#include "fs/fs.h"

#include <stdlib.h>
#include <unistd.h>

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

static bool is_linked(const void *owner, const char *name)
{
    const Jvm *jvm = owner;
    const char *end = jvm->links.as.text + jvm->links.length;
    for (const char *at = jvm->links.as.text; at < end; at = next_text(next_text(at))) {
        if (strcmp(next_text(at), name) == 0)
            return true;
    }
    return false;
}

/* Where the file lies on this machine. NULL after an error. */
static const char *local_file(Jvm *jvm, const JavaClass *class, const char *file, const char *name,
                              Context *context)
{
    for (size_t i = 0; i < class->shipped_count; i++) {
        if (strcmp(class->shipped[i].name, name) == 0)
            return class->shipped[i].path;
    }
    const Settings *settings = context->workspace->settings;
    return client_current()->mounts->fetch(file, settings, &jvm->arena, &context->error);
}

static bool add_link(Jvm *jvm, const JavaClass *class, const char *file, const char *subject,
                     Context *context)
{
    const char *name = next_text(file);
    const char *path = local_file(jvm, class, file, name, context);
    char room[PATH_MAX];
    char whole[PATH_MAX];
    return path && ((realpath(client_path(path, room), whole) &&
                     symlinkat(whole, jvm->folder.fd, name) == 0) ||
                    error_system(&context->error, "%s: cannot open \"%s\" as \"./%s\"", subject,
                                 file, name));
}

bool links_make(Jvm *jvm, const JavaClass *class, const char *subject, Context *context)
{
    jvm->folder = (PrivateFolder){ jvm->home, is_linked, .owner = jvm };
    const char *parent = context->workspace->settings->temp_dir;
    char room[PATH_MAX];
    if (!private_folder_make(&jvm->folder, client_path(parent, room), "java"))
        return error_system(&context->error, "%s: cannot make a folder in \"%s\"", subject, parent);
    const char *end = jvm->links.as.text + jvm->links.length;
    for (const char *at = jvm->links.as.text; at < end; at = next_text(next_text(at))) {
        if (!add_link(jvm, class, at, subject, context))
            return false;
    }
    return true;
}
