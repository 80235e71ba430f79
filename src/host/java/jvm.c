/* Java 8 has no local sockets, and a port would be open to other users. So a connection is a pair
 * of our pipes, which the JVM opens by their names under /proc. */
#include "host/java/java.h"

#include "base/client.h"
#include "value/encode/row.h"

#include <stdlib.h>
#include <unistd.h>

#define SMALLEST_HEAP (64 * MIB)

static const char install_hint[] =
    "Install Java 8 or later, as with \"apt install default-jre-headless\", or set JAVA_HOME.";

static Process *start(const Java *java, const char *subject, Context *context)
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
        "-cp",
        own[0],
        "trotter.bridge.Boot",
        own[0],
        own[1],
        own[2],
        own[3],
        NULL
    };
    Process *jvm = process_start(&(HostProgram){ command, "", install_hint }, subject, context);
    if (jvm)
        jvm->channel.peer = "java";
    return jvm;
}

void jvm_stop(Java *java)
{
    while (java->idle) {
        Process *connection = java->idle;
        java->idle = connection->parked;
        process_free(connection, false);
    }
    process_free(java->jvm, false);
    java->jvm = NULL;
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
static Process *take_connection(Java *java, const char *subject, Context *context)
{
    const char *folder = client_current()->folder;
    if (java->jvm &&
        (strcmp(folder, java->folder) != 0 || (!java->idle && child_has_ended(&java->jvm->child))))
        jvm_stop(java);
    Process *connection = java->idle;
    if (connection) {
        java->idle = connection->parked;
        return connection;
    }
    if (!java->jvm && !(java->jvm = start(java, subject, context)))
        return NULL;
    memcpy(java->folder, folder, strlen(folder) + 1);
    connection = open_connection(java->jvm, subject, context);
    if (!connection) {
        process_free(java->jvm, true);
        java->jvm = NULL;
    }
    return connection;
}

Process *jvm_connect(Java *java, const char *subject, Context *context)
{
    pthread_mutex_lock(&java->lock);
    Process *connection = context_failed(context) ? NULL : take_connection(java, subject, context);
    pthread_mutex_unlock(&java->lock);
    if (connection)
        request_begin(connection, subject, context);
    return connection;
}

/* The failure may be the JVM's end, which the idle connections have then shared. */
void jvm_release(Java *java, Process *connection)
{
    bool failed = context_failed(connection->context);
    pthread_mutex_lock(&java->lock);
    connection->parked = java->idle;
    java->idle = failed ? NULL : connection;
    pthread_mutex_unlock(&java->lock);
    while (failed && connection) {
        Process *next = connection->parked;
        process_free(connection, true);
        connection = next;
    }
}
