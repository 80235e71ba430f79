/* An entry is made from a listing, which is also what a cluster is sent, so that a task starts a
 * JVM only if it calls Java. The listing is texts that end in NULs: the class that the script
 * named; "file", a name and a path for each cache file that can be shipped; and then for each row
 * its kind, its own class and its parameters. Overloads.java writes it. A loader has only the kind
 * "source" after its class, and a storer "sink". */
#include "host/java/java.h"

#include <stdlib.h>

static const char *const languages[] = { "java", NULL };

/* The builtins that call a method by its name. They are part of the bridge. */
static const char *const invokers[] = { "InvokeForDouble", "InvokeForFloat", "InvokeForInt",
                                        "InvokeForLong", "InvokeForString" };

Java *java_of(HostRequest *request)
{
    if (!*request->state) {
        Java *java = guarded_check(&request->arena, calloc(1, sizeof *java));
        pthread_mutex_init(&java->lock, NULL);
        *request->state = java;
    }
    return *request->state;
}

static void close_host(void *state)
{
    Java *java = state;
    if (!java)
        return;
    jvm_stop(&java->usual);
    class_path_free(java);
    pthread_mutex_destroy(&java->lock);
    free(java);
}

static const char *take_text(const char **at)
{
    const char *text = *at;
    *at += strlen(text) + 1;
    return text;
}

static void add_storage(HostRequest *request, const HostedCode *code, bool loads)
{
    GuardedArena *arena = &request->arena;
    JavaClass class = { java_of(request), .name = code->text };
    TrSource sources[2] = { java_source() };
    TrSink sinks[2] = { java_sink() };
    sources->name = sinks->name = code->name;
    sources->data = sinks->data = guarded_copy(arena, &class, sizeof class);
    TrPlugin tables = { .version = TR_VERSION,
                        .sources = loads ? guarded_copy(arena, sources, sizeof sources) : NULL,
                        .sinks = loads ? NULL : guarded_copy(arena, sinks, sizeof sinks) };
    host_add_entry(request, guarded_copy(arena, &tables, sizeof tables), code);
}

static bool add_entry(HostRequest *request, const char *listing, size_t length)
{
    GuardedArena *arena = &request->arena;
    Java *java = java_of(request);
    HostedCode code = { .language = languages[0],
                        .name = guarded_printf(arena, "%s", request->code.name),
                        .text = guarded_copy(arena, listing, length),
                        .length = length,
                        .per_call = true };
    const char *at = code.text + strlen(code.text) + 1;
    ShippedFile *files = NULL;
    size_t file_count = 0;
    while (strcmp(at, "file") == 0) {
        take_text(&at);
        ShippedFile file = { .name = take_text(&at) };
        file.path = take_text(&at);
        GUARDED_PUSH(arena, files, file_count, file);
    }
    bool is_on_node = request->code.text == listing;
    if (is_on_node && !class_path_restore(java, files, file_count, request))
        return false;
    code.files = class_path_files(java, files, file_count, arena);
    if (strcmp(at, "source") == 0 || strcmp(at, "sink") == 0) {
        add_storage(request, &code, strcmp(at, "source") == 0);
        return true;
    }
    TrFunction *functions = NULL;
    size_t count = 0;
    while (at < code.text + length) {
        const char *kind = take_text(&at);
        JavaClass class = { java, take_text(&at), files, is_on_node ? file_count : 0 };
        TrFunction row = java_function(strcmp(kind, "aggregate") == 0);
        row.name = code.name;
        row.takes = take_text(&at);
        row.flags |= strcmp(kind, "parallel") == 0 ? TR_PARALLEL : 0;
        row.flags |= strcmp(kind, "serial") == 0 ? PER_PIG_TASK : 0;
        row.data = guarded_copy(arena, &class, sizeof class);
        GUARDED_PUSH(arena, functions, count, row);
    }
    GUARDED_PUSH(arena, functions, count, (TrFunction){ 0 });
    TrPlugin tables = { .version = TR_VERSION, .functions = functions };
    host_add_entry(request, guarded_copy(arena, &tables, sizeof tables), &code);
    return true;
}

static bool add(HostRequest *request)
{
    const HostedCode *code = &request->code;
    if (!code->text)
        return class_path_add(java_of(request), code->name, request);
    return add_entry(request, code->text, code->length);
}

static bool is_bundled(HostRequest *request, const char *class)
{
    const BundledIndex *index = bundled_index(request->registry, &request->context.error);
    for (size_t i = 0; index && i < index->count; i++) {
        if (name_fits(class, index->rows[i].package, index->rows[i].name))
            return true;
    }
    return false;
}

static const char *find_class(HostRequest *request)
{
    const char *name = request->code.name;
    if (strcmp(name, JAVA_CASTER) == 0)
        return name;
    const char *method = after_prefix(name, "INVOKE&");
    if (method)
        return guarded_printf(&request->arena, "trotter.bridge.Invokers$Invoke('%s')", method);
    for (size_t i = 0; i < COUNT_OF(invokers); i++) {
        if (name_fits(name, "org.apache.pig.builtin", invokers[i]))
            return guarded_printf(&request->arena, "trotter.bridge.Invokers$%s", invokers[i]);
    }
    /* Many scripts register piggybank from a cluster that is long gone. */
    bool has_imports = settings_property(request->context.workspace->settings, "udf.import.list");
    if ((has_imports || !is_bundled(request, name)) && !class_path_fetch(java_of(request), request))
        return NULL;
    const char *class = class_path_find(java_of(request), name, request);
    /* Our own versions of Apache Pig's classes, such as piggybank's, come before a jar's. */
    return class && !(after_prefix(class, "org.apache.pig.") && is_bundled(request, class)) ? class
                                                                                            : NULL;
}

/* The row only stands for the name, until `configure` has a call's arguments. */
static bool resolve(HostRequest *request)
{
    const char *class = find_class(request);
    if (!class || context_failed(&request->context))
        return !context_failed(&request->context);
    if (request->kind != ROW_FUNCTION) {
        const char *kind = request->kind == ROW_LOADER ? "source" : "sink";
        return add_entry(request, guarded_printf(&request->arena, "%s%c%s", class, 0, kind),
                         strlen(class) + strlen(kind) + 2);
    }
    const char *listing =
        guarded_printf(&request->arena, "%s%cserial%c%s%cany?...", class, 0, 0, class, 0);
    return add_entry(request, listing, 2 * strlen(class) + sizeof " serial  any?...");
}

static bool configure(HostRequest *request)
{
    Context *context = &request->context;
    JavaExchange exchange;
    if (!class_path_fetch(java_of(request), request) ||
        !exchange_begin(&exchange, java_of(request), "list", request->callee, context))
        return false;
    exchange_class(&exchange, request->code.text, request->callee);
    request_end(exchange.process);
    Value listing = exchange_answer(&exchange, NULL);
    if (exchange_end(&exchange))
        return add_entry(request, listing.as.text, listing.length);
    return host_blame_script(request);
}

const Host java_host = { .languages = languages,
                         .extension = ".jar",
                         .add = add,
                         .resolve = resolve,
                         .configure = configure,
                         .close = close_host };
