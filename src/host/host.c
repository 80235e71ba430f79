#include "host/host.h"

#include "base/file.h"
#include "fs/fs.h"
#include "host/java/java.h"
#include "host/python/python.h"

#include <errno.h>
#include <strings.h>

#define LONGEST_SOURCE (64 * MIB)

const Host *const host_table[] = { &python_host, &java_host, &jython_host, NULL };

struct Hosts {
    const Host *const *table;
    const Settings *settings;
    void *states[]; /* One for each host. */
};

typedef struct HostCall {
    bool (*callback)(HostRequest *);
    HostRequest *request;
} HostCall;

static bool call_host(void *argument)
{
    const HostCall *call = argument;
    return call->callback(call->request);
}

static bool ask(Registry *registry, size_t host, HostCall call, Error *err)
{
    HostRequest *request = call.request;
    request->registry = registry;
    request->state = &registry->hosts->states[host];
    request->arena.plain = &registry->arena;
    Workspace workspace;
    workspace_open(&workspace, request->settings ? request->settings : registry->hosts->settings);
    context_open(&request->context, &workspace);
    RegistryMark mark = registry_mark(registry);
    bool done = guarded_run(&request->arena, call_host, &call, &request->context.error);
    if (!done) {
        registry_rewind(registry, mark);
        *err = request->context.error;
        error_locate(err, request->where);
    }
    context_close(&request->context);
    workspace_close(&workspace);
    return done;
}

static bool resolve_name(Registry *registry, RowKind kind, const char *name, Span where, Error *err)
{
    const Host *const *table = registry->hosts->table;
    for (size_t i = 0, count = registry->count; table[i] && registry->count == count; i++) {
        HostRequest request = { .code.name = name, .where = where, .kind = kind };
        if (table[i]->resolve && !ask(registry, i, (HostCall){ table[i]->resolve, &request }, err))
            return false;
    }
    return true;
}

static void close_hosts(void *argument)
{
    Hosts *hosts = argument;
    for (size_t i = 0; hosts->table[i]; i++) {
        if (hosts->table[i]->close)
            hosts->table[i]->close(hosts->states[i]);
    }
}

static bool takes(const Host *host, const HostedCode *code)
{
    if (!code->language) {
        const char *extension = strrchr(code->name, '.');
        bool is_any = strcmp(path_base_name(code->name), "*") == 0;
        return host->extension &&
               (is_any || (extension && strcasecmp(extension, host->extension) == 0));
    }
    const char *const *language = host->languages;
    while (*language && strcasecmp(*language, code->language) != 0)
        language++;
    return *language != NULL;
}

static size_t find_host(const Registry *registry, const HostedCode *code)
{
    size_t i = 0;
    while (registry->hosts->table[i] && !takes(registry->hosts->table[i], code))
        i++;
    return i;
}

bool hosts_know(const Registry *registry, const char *language)
{
    return registry->hosts->table[find_host(registry, &(HostedCode){ .language = language })];
}

bool hosts_register(Registry *registry, HostRequest request, Error *err)
{
    size_t i = find_host(registry, &request.code);
    const Host *host = registry->hosts->table[i];
    return !host || ask(registry, i, (HostCall){ host->add, &request }, err);
}

/* An entry's source is the language, a NUL, and the text. */
static HostedCode code_of(const Entry *entry)
{
    const char *language = entry->source->bytes;
    size_t start = strlen(language) + 1;
    return (HostedCode){ .language = language,
                         .name = entry->origin,
                         .text = language + start,
                         .length = entry->source->length - start,
                         .files = entry->files };
}

static bool configure_call(Registry *registry, const Entry *entry, const Callee *callee, Error *err)
{
    HostRequest request = { .code = code_of(entry), .where = callee->where, .callee = *callee };
    size_t i = find_host(registry, &request.code);
    return ask(registry, i, (HostCall){ registry->hosts->table[i]->configure, &request }, err);
}

bool hosts_attach(Registry *registry, const Host *const *table, const Settings *settings,
                  Error *err)
{
    size_t count = 0;
    while (table[count])
        count++;
    Hosts *hosts = arena_zeroed(&registry->arena, 1, sizeof *hosts + count * sizeof(void *));
    if (!hosts)
        return error_no_memory(err);
    hosts->table = table;
    hosts->settings = settings;
    registry->hosts = hosts;
    registry->resolve = resolve_name;
    registry->configure = configure_call;
    return arena_defer(&registry->arena, close_hosts, hosts) || error_no_memory(err);
}

bool hosts_restore(Registry *registry, const Entry *shipped, const Settings *settings, Error *err)
{
    HostRequest request = { .code = code_of(shipped), .settings = settings };
    return hosts_register(registry, request, err);
}

void host_add_entry(HostRequest *request, const TrPlugin *tables, const HostedCode *code)
{
    GuardedArena *arena = &request->arena;
    size_t start = strlen(code->language) + 1;
    Buffer *source = GUARDED_NEW(arena, Buffer);
    source->length = start + code->length;
    source->bytes = guarded_alloc(arena, source->length);
    memcpy(source->bytes, code->language, start);
    bytes_copy(source->bytes + start, code->text, code->length);
    Entry entry = { tables,           code->name,           .supersedes = true,
                    .source = source, .files = code->files, .per_call = code->per_call };
    GUARDED_PUSH(arena, request->registry->entries, request->registry->count, entry);
}

bool host_read_file(HostRequest *request, HostedCode *code)
{
    GuardedArena *arena = &request->arena;
    Buffer *source = GUARDED_NEW(arena, Buffer);
    guarded_defer(arena, buffer_release, source);
    char whole[PATH_MAX];
    const HostedCode *given = &request->code;
    const char *path = given->name;
    const char *folder = request->script_folder;
    Error *err = &request->context.error;
    if (given->text) {
        buffer_add(source, given->text, given->length);
    } else {
        if (strncmp(path, "file://", strlen("file://")) == 0)
            path += strlen("file://");
        if (path[0] != '/' && folder && folder[0] && !fs_exists(path))
            path = guarded_printf(arena, "%s/%s", folder, path);
        char room[PATH_MAX];
        if (!(path = realpath(client_path(path, room), whole)) ||
            !file_load(path, LONGEST_SOURCE, source))
            return errno == ENOENT
                       ? error_script(err, NOWHERE, "Python file \"%s\" does not exist",
                                      given->name)
                       : error_system(err, "cannot read Python file \"%s\"", given->name);
    }
    *code = (HostedCode){ .language = guarded_printf(arena, "%s", given->language),
                          .name = guarded_printf(arena, "%s", path),
                          .text = buffer_text(source),
                          .length = source->length };
    return !source->failed || error_no_memory(err);
}

/* Of a child's failures, only an exception has a detail. */
bool host_blame_script(HostRequest *request)
{
    Error *err = &request->context.error;
    err->kind = err->detail[0] ? ERROR_SCRIPT : err->kind;
    return false;
}

void **host_state(const Registry *registry, const Host *host)
{
    size_t i = 0;
    while (registry->hosts->table[i] != host)
        i++;
    return &registry->hosts->states[i];
}
