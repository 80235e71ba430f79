/* java.h - classes written for Apache Pig, which run in a child JVM.
 *
 * A name is sought in the jars' own directories, so a script that uses no class starts no JVM.
 *
 *     class_path.c   the jars, and the class that a name means
 *     classes.c      the host: REGISTER, and the registry's entry for a class
 *     jvm.c          the session's JVM, and a connection to it for each busy thread
 *     links.c        the folder of a further JVM, for classes that have cache files
 *     exchange.c     requests, and what the JVM may say ahead of each answer
 *     instance.c     making and releasing the object behind a call
 *     function.c     the callbacks of an EvalFunc
 *     source.c, sink.c, storage.c   those of a LoadFunc and of a StoreFunc, and what they share
 *     jython.c       the host of Python 2 files, which jython/ runs in the same JVM
 *     bridge/        the other side; Connection.java lists the requests
 *     api/           our implementation of Apache Pig's public classes */
#pragma once

#include "fs/private_folder.h"
#include "host/host.h"
#include "host/process.h"

#include <pthread.h>
#include <trotter/io.h>

extern const Host java_host, jython_host;

/* A jar, or a folder of classes. */
typedef struct Jar {
    struct Jar *next;
    bool is_folder;
    bool is_remote;      /* It is a path or a glob, and the copies of its jars come before it. */
    const char *failure; /* Of fetching those: NULL until that is tried, and "" if it worked. */
    Buffer directory;    /* Read when a name is first sought in it. */
    char path[];         /* Absolute. */
} Jar;

/* A JVM, which starts when it is first needed. */
typedef struct Jvm {
    Process *process;    /* Its one request asks for a connection. */
    Process *idle;       /* Connections, linked by `parked`. */
    char home[PATH_MAX]; /* The working folder when it started. */

    /* One that runs in a private folder lasts only while it has instances. */
    struct Jvm *next;
    size_t instances;
    Value links; /* Pairs of a file and its name, each with a NUL after it. */
    PrivateFolder folder;
    Arena arena;
} Jvm;

/* The host's state. Jars are added between jobs, and stay for the session. */
typedef struct Java {
    Jar *jars;
    Arena fetched;              /* Keeps the copies of remote jars. */
    const char *const *shipped; /* On a node of a cluster, our own jars. */
    bool has_environment;       /* The jars of PIG_CLASSPATH have been added. */

    pthread_mutex_t lock; /* Guards the rest. */
    Jvm usual;
    Jvm *linked;
} Java;

/* A cache file or ship file that has travelled to a cluster's node. */
typedef struct ShippedFile {
    const char *name; /* By which the class opens it. */
    const char *path;
} ShippedFile;

/* The `data` of a descriptor. */
typedef struct JavaClass {
    Java *java;
    const char *name;
    const ShippedFile *shipped;
    size_t shipped_count;
} JavaClass;

/* A function, LOAD or STORE that a JVM holds. Any connection to that can reach it. */
typedef struct JavaInstance {
    Jvm *jvm;       /* NULL for the usual one. */
    int64_t number; /* 0 until it has been made. */
} JavaInstance;

Java *java_of(HostRequest *request); /* Makes it on first use. */

/* ---- class_path.c ---- */

/* `pattern` may be a glob. What does not exist is left out. */
bool class_path_add(Java *java, const char *pattern, HostRequest *request);
bool class_path_fetch(Java *java,
                      HostRequest *request); /* One that cannot be had is only missing. */
/* The full name of the class that a script means by `name`. NULL if there is none, or on failure.
 */
const char *class_path_find(Java *java, const char *name, HostRequest *request);
/* Our own jars, in the order of Boot's arguments. False if this Trotter has none. */
enum {
    OWN_JARS = 4
};
bool class_path_own_jar(const Java *java, size_t index, char path[PATH_MAX]);
/* What a cluster is sent: our own jars, the user's, `more`, and NULL. A node takes them from its
 * request, and learns the paths of `more`. */
const char *const *class_path_files(const Java *java, const ShippedFile *more, size_t more_count,
                                    GuardedArena *arena);
bool class_path_restore(Java *java, ShippedFile *more, size_t more_count, HostRequest *request);
void class_path_free(Java *java);

/* ---- jvm.c ---- */

/* Lends a connection, and starts the JVM if need be. NULL after failing the context. */
Process *jvm_connect(Java *java, Jvm *jvm, const char *subject, Context *context);
/* Takes it back, or frees it if its context has failed. */
void jvm_release(Java *java, Jvm *jvm, Process *connection);
void jvm_stop(Jvm *jvm);
/* The JVM that has these links, for one more instance. NULL after failing the context. */
Jvm *jvm_enter_linked(const JavaClass *class, Value links, const char *subject, Context *context);
void jvm_leave_linked(Java *java, Jvm *jvm, Context *context); /* Accepts NULL. */

/* ---- links.c ---- */

bool links_make(Jvm *jvm, const JavaClass *class, const char *subject, Context *context);

/* ---- exchange.c ----
 * An exchange is: exchange_begin, the request's values, request_end, an exchange_answer for each
 * value of the reply, exchange_end. Failures land in the context, so only the first needs a check.
 */

typedef struct JavaExchange {
    Java *java;
    Jvm *jvm;
    Process *process;
    Buffer bags;    /* The large ones in the request, which the JVM fetches in pieces, */
    Buffer readers; /* and how far each of its iterators has come. */
} JavaExchange;

bool exchange_begin(JavaExchange *exchange, Java *java, const char *verb, Callee callee,
                    Context *context);
/* The same for a call, in its instance's JVM. If that has been made, its number follows the verb.
 */
bool exchange_begin_call(JavaExchange *exchange, const char *verb, TrCall *call,
                         const JavaInstance *instance);
void exchange_value(JavaExchange *exchange, Value value);
void exchange_row(JavaExchange *exchange, const Value *cells, size_t count); /* As a tuple. */
void exchange_text(JavaExchange *exchange, const char *text);
void exchange_field(JavaExchange *exchange, const Field *field);
/* What an instance is made from: the class path, the properties, the class and its arguments. */
void exchange_class(JavaExchange *exchange, const char *name, Callee callee);
Value exchange_answer(JavaExchange *exchange, const Field *type);   /* `type` may be NULL. */
bool exchange_end(JavaExchange *exchange);                          /* False if anything failed. */
Value exchange_conclude(JavaExchange *exchange, const Field *type); /* The rest, for one answer. */

/* ---- instance.c: a TrCall's state is a JavaInstance ---- */

void instance_open(TrCall *call);
/* Takes the first answer to a request that makes the instance. True if the JVM lacks its links: the
 * exchange has then ended, and the request must be sent again. */
bool instance_must_move(JavaExchange *exchange, TrCall *call);
void instance_close(TrCall *call, const char *verb);

/* ---- function.c ---- */

/* With `combines`, the row is the aggregate that an Algebraic function's stages make. */
TrFunction java_function(bool combines);

/* ---- source.c, sink.c and storage.c ---- */

#define JAVA_CASTER "trotter.bridge.Caster" /* The function that runs a loader's LoadCaster. */

TrSource java_source(void);
TrSink java_sink(void);

/* Begins a request about a new LOAD or STORE. */
bool storage_begin(JavaExchange *exchange, const char *verb, TrCall *call, const char *written,
                   const char *resolved);
void storage_close(TrCall *call);
