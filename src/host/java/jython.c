/* USING jython. Each function is an instance of the class JythonFunction, whose arguments carry the
 * file as it was at REGISTER. An entry's text is that class, less its last argument, and then the
 * functions' names, each with a NUL after it; so a cluster's task need not run the file to have it.
 */
#include "host/java/java.h"

static const char *const languages[] = { "jython",
                                         "org.apache.pig.scripting.jython.JythonScriptEngine",
                                         NULL };

static void add_hex(Buffer *out, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_printf(out, "%02x", (unsigned char)bytes[i]);
}

/* Runs the file, and writes the entry's text. */
static bool list_functions(Java *java, HostRequest *request, HostedCode *code, Buffer *text)
{
    Context *context = &request->context;
    add_hex(text, code->name, strlen(code->name));
    buffer_add_text(text, "','");
    add_hex(text, code->text, code->length);
    const char *class =
        guarded_printf(&request->arena, "trotter.bridge.JythonFile('%s')", buffer_text(text));
    Callee callee = { .name = request->code.name, .where = request->where };
    JavaExchange exchange;
    if (!class_path_fetch(java, request) ||
        !exchange_begin(&exchange, java, "list", callee, context))
        return false;
    exchange_class(&exchange, class, callee);
    request_end(exchange.process);
    Value names = exchange_answer(&exchange, NULL);
    if (!exchange_end(&exchange))
        return host_blame_script(request);
    buffer_add_byte(text, '\0');
    buffer_add(text, names.as.text, names.length);
    code->text = text->bytes;
    code->length = text->length;
    return !text->failed || error_no_memory(&context->error);
}

static bool add_file(HostRequest *request)
{
    GuardedArena *arena = &request->arena;
    request->state = host_state(request->registry, &java_host);
    Java *java = java_of(request);
    Buffer *text = GUARDED_NEW(arena, Buffer);
    guarded_defer(arena, buffer_release, text);
    HostedCode code;
    if (!host_read_file(request, &code) ||
        (!request->code.text && !list_functions(java, request, &code, text)))
        return false;
    if (!class_path_restore(java, NULL, 0, request))
        return false;
    code.files = class_path_files(java, NULL, 0, arena);

    TrFunction *functions = NULL;
    size_t count = 0;
    for (const char *name = code.text; (name += strlen(name) + 1) < code.text + code.length;) {
        JavaClass class = { java, .name = guarded_printf(arena,
                                                         "trotter.bridge.JythonFunction('%s','%s')",
                                                         code.text, name) };
        TrFunction row = java_function(false);
        row.name = name;
        row.takes = "any?...";
        row.data = guarded_copy(arena, &class, sizeof class);
        GUARDED_PUSH(arena, functions, count, row);
    }
    GUARDED_PUSH(arena, functions, count, (TrFunction){ 0 });
    const char *package = request->code.package;
    TrPlugin tables = { .version = TR_VERSION,
                        .package = package ? guarded_printf(arena, "%s", package) : NULL,
                        .functions = functions };
    host_add_entry(request, guarded_copy(arena, &tables, sizeof tables), &code);
    return true;
}

const Host jython_host = { .languages = languages, .add = add_file };
