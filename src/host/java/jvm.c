/* Java 8 has no local sockets, and a port would be open to other users. So a connection is a pair
 * of our pipes, which the JVM opens by their names under /proc. */
#include "host/java/java.h"

#include "base/client.h"
#include "value/copy.h"
#include "value/encode/row.h"

#include <stdlib.h>
#include <unistd.h>

#define SMALLEST_HEAP (64 * MIB)

static const char install_hint[] =
    "Install Java 8 or later, as with \"apt install default-jre-headless\", or set JAVA_HOME.";

static Process *start(const Java *java, const Jvm *jvm, const char *subject, Context *context)
{
    char own[OWN_JARS][PATH_MAX];
    size_t found = 0;
    while (found < OWN_JARS && class_path_own_jar(java, found, own[found]))
        found++;
    if (found < OWN_JARS) {
        error_run(&context->error, "%s is written in Java, and this Trotter was built without it",
                  subject);
        error_hint(&context->error, "Install a JDK, as \"make deps\" does, and build it again.");
        return NULL;
    }
    char program[PATH_MAX] = "java";
    const char *home = getenv("JAVA_HOME");
    if (home && *home)
        snprintf(program, sizeof program, "%s/bin/java", home);
    char heap[32];
    snprintf(heap, sizeof heap, "-Xmx%zum",
             size_max(context->workspace->settings->memory, SMALLEST_HEAP) / MIB);
    char room[PATH_MAX];
    char spills[PATH_MAX + 32];
    snprintf(spills, sizeof spills, "-Djava.io.tmpdir=%s",
             client_path(context->workspace->settings->temp_dir, room));
    /* Without its counters the JVM leaves no file in /tmp. */
    const char *command[] = {
        program,
        heap,
        "-Xmn24m", /* A batch's objects die young, so this is used again and again. */
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-XX:-OmitStackTraceInFastThrow",
        "-Xshare:auto",
        "-Dfile.encoding=UTF-8",
        spills,
        jvm->folder.made ? "-Dtrotter.linked=true" : "-Dtrotter.linked=false",
        "-cp",
        own[0],
        "trotter.bridge.Boot",
        own[0],
        own[1],
        own[2],
        own[3],
        NULL
    };
    const char *folder = jvm->folder.made ? jvm->folder.path : NULL;
    Process *process =
        process_start(&(HostProgram){ command, "", install_hint, folder }, subject, context);
    if (process)
        process->channel.peer = "java";
    return process;
}

void jvm_stop(Jvm *jvm)
{
    while (jvm->idle) {
        Process *connection = jvm->idle;
        jvm->idle = connection->parked;
        process_free(connection, false);
    }
    process_free(jvm->process, false);
    jvm->process = NULL;
}

static Process *open_connection(Process *jvm, const char *subject, Context *context)
{
    int theirs[2] = { -1, -1 };
    Process *connection = process_attach("java", theirs, subject, context);
    request_begin(jvm, subject, context);
    for (size_t i = 0; connection && i < COUNT_OF(theirs); i++) {
        char path[64];
        int length = snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), theirs[i]);
        row_encode(&jvm->request, value_text(path, (size_t)length));
    }
    bool opened = connection && request_end(jvm) && reply_begin(jvm);
    descriptor_close(&theirs[0]);
    descriptor_close(&theirs[1]);
    if (opened)
        return connection;
    process_free(connection, true);
    return NULL;
}

/* A JVM cannot change its folder, so after `cd` it is replaced, as is one that has ended. */
static Process *take_connection(Java *java, Jvm *jvm, const char *subject, Context *context)
{
    const char *folder = client_current()->folder;
    if (jvm->process &&
        (strcmp(folder, jvm->home) != 0 || (!jvm->idle && child_has_ended(&jvm->process->child))))
        jvm_stop(jvm);
    Process *connection = jvm->idle;
    if (connection) {
        jvm->idle = connection->parked;
        return connection;
    }
    if (!jvm->process && !(jvm->process = start(java, jvm, subject, context)))
        return NULL;
    memcpy(jvm->home, folder, strlen(folder) + 1);
    connection = open_connection(jvm->process, subject, context);
    if (!connection) {
        process_free(jvm->process, true);
        jvm->process = NULL;
    }
    return connection;
}

Process *jvm_connect(Java *java, Jvm *jvm, const char *subject, Context *context)
{
    pthread_mutex_lock(&java->lock);
    Process *connection =
        context_failed(context) ? NULL : take_connection(java, jvm, subject, context);
    pthread_mutex_unlock(&java->lock);
    if (connection)
        request_begin(connection, subject, context);
    return connection;
}

/* The failure may be the JVM's end, which the idle connections have then shared. */
void jvm_release(Java *java, Jvm *jvm, Process *connection)
{
    bool failed = context_failed(connection->context);
    pthread_mutex_lock(&java->lock);
    connection->parked = jvm->idle;
    jvm->idle = failed ? NULL : connection;
    pthread_mutex_unlock(&java->lock);
    while (failed && connection) {
        Process *next = connection->parked;
        process_free(connection, true);
        connection = next;
    }
}

/* ---- JVMs in private folders ---- */

static void free_linked(Jvm *jvm, Context *context)
{
    jvm_stop(jvm);
    if (!context_failed(context) && !private_folder_keep_new_files(&jvm->folder))
        error_system(&context->error, "cannot keep the files that a Java class wrote");
    private_folder_remove(&jvm->folder);
    arena_free(&jvm->arena);
    free(jvm);
}

static Jvm *add_linked(const JavaClass *class, Value links, const char *subject, Context *context)
{
    Jvm *jvm = calloc(1, sizeof *jvm);
    if (!jvm) {
        error_no_memory(&context->error);
        return NULL;
    }
    memcpy(jvm->home, client_current()->folder, sizeof jvm->home);
    jvm->links = links;
    bool kept = value_keep(&jvm->links, &jvm->arena) || error_no_memory(&context->error);
    if (!kept || !links_make(jvm, class, subject, context)) {
        free_linked(jvm, context);
        return NULL;
    }
    jvm->next = class->java->linked;
    return class->java->linked = jvm;
}

Jvm *jvm_enter_linked(const JavaClass *class, Value links, const char *subject, Context *context)
{
    pthread_mutex_lock(&class->java->lock);
    Jvm *jvm = class->java->linked;
    while (jvm && (jvm->links.length != links.length ||
                   memcmp(jvm->links.as.text, links.as.text, links.length) != 0))
        jvm = jvm->next;
    if (jvm || (jvm = add_linked(class, links, subject, context)))
        jvm->instances++;
    pthread_mutex_unlock(&class->java->lock);
    return jvm;
}

void jvm_leave_linked(Java *java, Jvm *jvm, Context *context)
{
    if (!jvm)
        return;
    pthread_mutex_lock(&java->lock);
    if (--jvm->instances == 0) {
        Jvm **link = &java->linked;
        while (*link != jvm)
            link = &(*link)->next;
        *link = jvm->next;
        free_linked(jvm, context);
    }
    pthread_mutex_unlock(&java->lock);
}
