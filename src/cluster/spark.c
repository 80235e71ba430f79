#include "cluster/spark.h"

#include "base/channel.h"
#include "base/client.h"
#include "base/file.h"
#include "base/secrets.h"
#include "fs/tree.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

extern const unsigned char driver_py[]; /* The text of driver.py. */

#define LOG_PROPERTY "trotter.spark.log"

enum {
    WAKE_MILLISECONDS = 50,
    STOP_MILLISECONDS = 20000, /* For Spark to release its executors and remove its files. */
    SHOWN_LOG = 1500,          /* Bytes from its end. */
    NAME_ROOM = 64,
};

typedef struct Shipped {
    struct stat file;
    char name[NAME_ROOM];
} Shipped;

struct Spark {
    char folder[PATH_MAX]; /* Empty until it is made. */
    int fd;                /* Of that folder. */
    /* We hold both pipes open both ways, so that opening never waits for the driver. */
    Channel channel;
    int log;
    Child child;
    bool ready;
    Buffer reply;
    size_t cores;
    bool is_local;
    size_t names_given;
    Buffer shipped; /* An array of Shipped. */
};

/* ---- Replies ---- */

static bool report_death(Spark *spark, Error *err)
{
    if (!child_await(&spark->child, err))
        return false;
    if (child_check(&spark->child, err, "spark-submit"))
        error_run(err, "spark-submit ended without an answer");
    char tail[SHOWN_LOG + 1] = { 0 };
    off_t size = lseek(spark->log, 0, SEEK_END);
    off_t start = size > SHOWN_LOG ? size - SHOWN_LOG : 0;
    ssize_t got = file_read_at(spark->log, tail, SHOWN_LOG, (uint64_t)start);
    if (got > 1)
        error_detail(err, "Its last words were:\n%.*s", (int)got - 1, tail);
    return error_hint(err, "-D" LOG_PROPERTY "=FILE keeps all that Spark says.");
}

/* Reads up to a NUL. */
static bool read_reply(Spark *spark, Error *err)
{
    Buffer *reply = &spark->reply;
    reply->length = 0;
    while (reply->length == 0 || reply->bytes[reply->length - 1]) {
        char *room = buffer_reserve(reply, PIPE_BUF);
        if (!room)
            return error_no_memory(err);
        ssize_t got = channel_receive(&spark->channel, room, PIPE_BUF, err);
        if (got <= 0)
            return got == 0 && report_death(spark, err);
        reply->length += (size_t)got;
    }
    return true;
}

static bool await_reply(Spark *spark, Error *err)
{
    spark->ready = read_reply(spark, err);
    if (!spark->ready)
        return false;
    const char *reply = spark->reply.bytes;
    if (reply[0] == '+')
        return true;
    size_t length = strcspn(reply, "\n");
    error_run(err, "%.*s", (int)length - 1, reply + 1);
    return error_detail(err, "%s", reply + length + (reply[length] != '\0'));
}

/* ---- Starting and stopping ---- */

static bool write_file(Spark *spark, const char *name, const char *text, size_t length)
{
    int fd = openat(spark->fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool written = fd >= 0 && file_write(fd, text, length);
    descriptor_close(&fd);
    return written;
}

static bool make_pipe(Spark *spark, const char *name, int *fd)
{
    if (mkfifoat(spark->fd, name, S_IRUSR | S_IWUSR) == 0)
        *fd = openat(spark->fd, name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return *fd >= 0;
}

static bool make_folder(Spark *spark, const Settings *settings, Error *err)
{
    char made[PATH_MAX];
    snprintf(made, sizeof made, "%s/trotter-spark-XXXXXX", settings->temp_dir);
    if (mkdtemp(made) && !realpath(made, spark->folder))
        memcpy(spark->folder, made, sizeof made);
    spark->fd = spark->folder[0] ? open(spark->folder, OPEN_FOLDER) : -1;
    if (spark->fd < 0 || !make_pipe(spark, "requests", &spark->channel.to_child) ||
        !make_pipe(spark, "replies", &spark->channel.from_child) ||
        !write_file(spark, "trotter_driver.py", (const char *)driver_py,
                    strlen((const char *)driver_py)))
        return error_system(err, "cannot make a folder for Spark in \"%s\"", settings->temp_dir);
    const char *kept = settings_property(settings, LOG_PROPERTY);
    spark->log = openat(kept ? AT_FDCWD : spark->fd, kept ? client_path(kept, made) : "log",
                        O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return spark->log >= 0 || error_system(err, "cannot create \"%s\"", kept ? kept : "log");
}

typedef struct Launch {
    Spark *spark;
    const char *master;
    const Settings *settings;
    GuardedArena arena;
    const char **arguments;
    size_t count;
} Launch;

static void add_option(Launch *launch, const char *name, const char *value)
{
    GUARDED_PUSH(&launch->arena, launch->arguments, launch->count, name);
    GUARDED_PUSH(&launch->arena, launch->arguments, launch->count, value);
}

static bool is_for_spark(Property property, bool secret)
{
    return strncmp(property.key, "spark.", strlen("spark.")) == 0 &&
           name_is_secret(property.key, strlen(property.key)) == secret;
}

/* Every user can read a command line, so the driver takes these from a file. */
static bool write_secrets(Spark *spark, const Settings *settings, Error *err)
{
    Buffer words = { 0 };
    for (size_t i = 0; i < settings->property_count; i++) {
        Property property = settings->properties[i];
        if (is_for_spark(property, true))
            buffer_printf(&words, "%s%c%s%c", property.key, '\0', property.value, '\0');
    }
    bool written = words.failed ? error_no_memory(err)
                                : write_file(spark, "secrets", buffer_text(&words), words.length) ||
                                      error_system(err, "cannot write to Spark");
    buffer_free(&words);
    return written;
}

/* Of two settings of a key, spark-submit takes the later. */
static bool list_arguments(void *argument)
{
    Launch *launch = argument;
    GuardedArena *arena = &launch->arena;
    const char *home = getenv("SPARK_HOME");
    GUARDED_PUSH(arena, launch->arguments, launch->count,
                 home && *home ? guarded_printf(arena, "%s/bin/spark-submit", home)
                               : "spark-submit");
    add_option(launch, "--name", "trotter");
    add_option(launch, "--deploy-mode", "client");
    if (launch->master)
        add_option(launch, "--master", launch->master);
    for (size_t i = 0; i < launch->settings->property_count; i++) {
        Property property = launch->settings->properties[i];
        if (is_for_spark(property, false))
            add_option(launch, "--conf",
                       guarded_printf(arena, "%s=%s", property.key, property.value));
    }
    const char *folder = launch->spark->folder;
    add_option(launch, guarded_printf(arena, "%s/trotter_driver.py", folder), folder);
    GUARDED_PUSH(arena, launch->arguments, launch->count, NULL);
    return true;
}

static bool refuse_missing(const char *program, Error *err)
{
    error_run(err, "Spark is not installed: \"%s\" was not found", program);
    return error_hint(err,
                      "Install it, as with \"micromamba create -n spark -c conda-forge pyspark "
                      "openjdk=17\", and put its bin folder on PATH or set SPARK_HOME. Or run "
                      "on this machine, with -x local.");
}

static bool start_child(Spark *spark, const char *master, const Settings *settings, Error *err)
{
    Arena memory = { 0 };
    Launch launch = {
        .arena.plain = &memory, .spark = spark, .master = master, .settings = settings
    };
    ChildSetup setup = {
        .input = -1, .output = spark->log, .errors_to_output = true, .apart = true
    };
    if (guarded_run(&launch.arena, list_arguments, &launch, err)) {
        setup.arguments = launch.arguments;
        if (!child_start(&spark->child, &setup) && errno == ENOENT)
            refuse_missing(setup.arguments[0], err);
        else if (!spark->child.pid)
            error_system(err, "cannot run \"%s\"", setup.arguments[0]);
    }
    arena_free(&memory);
    return spark->child.pid != 0;
}

Spark *spark_start(const char *master, const Settings *settings, Error *err)
{
    Spark *spark = malloc(sizeof *spark);
    if (!spark) {
        error_no_memory(err);
        return NULL;
    }
    *spark = (Spark){
        .fd = -1, .channel = { "Spark", &spark->child, -1, -1 }, .log = -1, .ready = true
    };
    if (!make_folder(spark, settings, err) || !write_secrets(spark, settings, err) ||
        !start_child(spark, master, settings, err) ||
        !spark_ask(spark, "{\"do\":\"describe\"}", err)) {
        spark_stop(spark);
        return NULL;
    }
    char *rest;
    spark->cores = strtoul(buffer_text(&spark->reply) + 1, &rest, 10);
    spark->is_local = strcmp(rest, " local") == 0;
    return spark;
}

/* The end of the requests tells the driver to stop, even in the middle of one. */
void spark_stop(Spark *spark)
{
    if (!spark)
        return;
    descriptor_close(&spark->channel.to_child);
    for (int waited = 0; spark->cores && spark->child.pid && waited < STOP_MILLISECONDS &&
                         !child_has_ended(&spark->child);
         waited += WAKE_MILLISECONDS)
        poll(NULL, 0, WAKE_MILLISECONDS);
    child_stop(&spark->child);
    descriptor_close(&spark->channel.from_child);
    descriptor_close(&spark->log);
    descriptor_close(&spark->fd);
    if (spark->folder[0])
        tree_remove(AT_FDCWD, spark->folder);
    buffer_free(&spark->reply);
    buffer_free(&spark->shipped);
    free(spark);
}

bool spark_is_ready(const Spark *spark)
{
    return spark->ready && !child_has_ended(&spark->child);
}

size_t spark_cores(const Spark *spark)
{
    return spark->cores;
}

bool spark_is_local(const Spark *spark)
{
    return spark->is_local;
}

const char *spark_folder(const Spark *spark)
{
    return spark->folder;
}

/* ---- Requests ---- */

/* The request lies in a file and the pipe carries one byte, so writing never waits. */
bool spark_ask(Spark *spark, const char *request, Error *err)
{
    if (!spark->ready)
        return error_run(err, "Spark has stopped");
    if (!write_file(spark, "request", request, strlen(request)))
        return error_system(err, "cannot write to Spark");
    return channel_send(&spark->channel, "\n", 1, err) && await_reply(spark, err);
}

const char *spark_new_name(Spark *spark, const char *extension, GuardedArena *arena)
{
    return guarded_printf(arena, "%s-%zu%s", strrchr(spark->folder, '/') + 1, spark->names_given++,
                          extension);
}

bool spark_distribute(Spark *spark, const char *name, Error *err)
{
    char request[2 * NAME_ROOM];
    snprintf(request, sizeof request, "{\"do\":\"distribute\",\"name\":\"%s\"}", name);
    return spark_ask(spark, request, err);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           memcmp(&a->st_ctim, &b->st_ctim, sizeof a->st_ctim) == 0;
}

const char *spark_ship(Spark *spark, const char *path, const char *extension, GuardedArena *arena,
                       Error *err)
{
    Shipped shipped = { 0 };
    if (stat(path, &shipped.file) != 0) {
        error_system(err, "cannot ship \"%s\"", path);
        return NULL;
    }
    for (size_t i = 0; i < spark->shipped.length / sizeof shipped; i++) {
        const Shipped *earlier = (const Shipped *)spark->shipped.bytes + i;
        if (is_same_file(&earlier->file, &shipped.file) && strstr(earlier->name, extension))
            return guarded_printf(arena, "%s", earlier->name);
    }
    const char *name = spark_new_name(spark, extension, arena);
    if (symlinkat(path, spark->fd, name) != 0) {
        error_system(err, "cannot ship \"%s\"", path);
        return NULL;
    }
    if (!spark_distribute(spark, name, err))
        return NULL;
    snprintf(shipped.name, sizeof shipped.name, "%s", name);
    buffer_add(&spark->shipped, &shipped, sizeof shipped);
    return name;
}
