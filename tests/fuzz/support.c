#include "support.h"

#include "base/file.h"
#include "format/scan.h"
#include "function/catalog.h"
#include "value/print.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "it is not true that %s\n", claim);
    abort();
}

FILE *nowhere(void)
{
    static FILE *stream;
    if (!stream)
        stream = fopen("/dev/null", "we");
    return stream;
}

void use_value(Value value)
{
    Buffer text = { 0 };
    value_print(&text, value);
    buffer_free(&text);
}

Input input_take(Context *context, Input *input, char separator)
{
    const char *end = memchr(input->bytes, separator, input->length);
    size_t length = end ? (size_t)(end - input->bytes) : input->length;
    char *copy = malloc(size_max(length, 1));
    require(copy && arena_defer(&context->arena, free, copy), "there is memory");
    bytes_copy(copy, input->bytes, length);
    input->bytes += length + (end != NULL);
    input->length -= length + (end != NULL);
    return (Input){ copy, length };
}

size_t input_choose(Input *input, size_t choices)
{
    if (input->length == 0)
        return 0;
    input->length--;
    return (uint8_t)*input->bytes++ % choices;
}

int input_file(Input input)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    require(ftruncate(fd, 0) == 0 && file_write_at(fd, input.bytes, input.length, 0),
            "the input can be saved");
    return fd;
}

static bool use_batch(void *self, const Batch *batch)
{
    (void)self;
    for (size_t row = 0; row < batch->rows; row++)
        use_value(batch->columns[0][row]);
    return true;
}

typedef struct Loading {
    StorageScope scope;
    char path[32];
    Callee loader;
    const LoadSpec *spec;
} Loading;

static bool plan_load(void *argument)
{
    Loading *loading = argument;
    loading->spec = load_spec_new(loading->scope, loading->path, NOWHERE, loading->loader);
    return loading->spec != NULL;
}

static void scan_all(Context *context, const LoadSpec *spec)
{
    Field unknown = field_of(TR_TUPLE);
    bool live = true;
    ScanRequest request = { .schema = &unknown, .live = &live };
    require(paths_list(&spec->paths, (FileChoice){ 0 }, &request.files, &context->error) &&
                request.files.count == 1,
            "the scan has the input to read");
    Scan *scan = scan_open(spec, request, context->workspace->settings, &context->error);
    ScanReader *reader = scan ? scan_reader_new(scan, context) : NULL;
    while (reader && scan_claim(reader) && scan_read(reader, (BatchSink){ .push = use_batch }))
        continue;
    scan_reader_free(reader);
    scan_close(scan);
}

Registry *shared_registry(const TrPlugin *plugin)
{
    static Registry *registry;
    if (registry)
        return registry;
    Error err = { 0 };
    registry = registry_new(&err);
    require(registry, "there is memory for a registry");
    registry->skips_checks = true; /* They need the index of bundled plugins. */
    require(registry_add_builtins(registry, storage_builtins(), &err) &&
                (!plugin ||
                 registry_add_checked(registry, (Entry){ .tables = plugin, .origin = "plugin" },
                                      NOWHERE, &err)),
            "the functions can be registered");
    return registry;
}

void input_load(Context *context, Input input, Registry *registry, Callee loader)
{
    Error *err = &context->error;
    Arena memory = { 0 };
    GuardedArena plans = { .plain = &memory };
    Loading loading = { { registry, context->workspace->settings, &plans, err, 0 },
                        .loader = loader };
    snprintf(loading.path, sizeof loading.path, "/proc/self/fd/%d", input_file(input));
    if (guarded_run(&plans, plan_load, &loading, err))
        scan_all(context, loading.spec);
    arena_free(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const Settings settings = { .threads = 1,
                                       .memory = SMALLEST_MEMORY,
                                       .batch_rows = BATCH_ROWS,
                                       .temp_dir = "/tmp",
                                       .rewrite = true };
    Workspace workspace;
    Context context;
    workspace_open(&workspace, &settings);
    context_open(&context, &workspace);
    fuzz_one(&context, (Input){ (const char *)bytes, length });
    warnings_print(nowhere(), &context.warnings, false);
    if (context_failed(&context))
        error_print(nowhere(), &context.error, false);
    context_close(&context);
    workspace_close(&workspace);
    return 0;
}
