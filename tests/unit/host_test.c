/* The table of hosts, and the exchange with a child, with a host that is not Python. */
#include "host/host.h"
#include "host/process.h"
#include "random_values.h"
#include "value/encode/row.h"

static const Field untyped = { .type = TR_BYTEARRAY };

static void request_value(Process *process, Value value)
{
    Buffer *packed = &process->context->scratch;
    packed->length = 0;
    row_encode(packed, value);
    process->request.failed |= packed->failed;
    if (!packed->failed)
        row_export(&process->request, packed->bytes, packed->length);
}

/* Starts a child that sends its one request back, once that has ended. */
static Process *start_echo(void)
{
    static const char *const command[] = { "bash", "-c",
                                           "exec dd bs=32M iflag=fullblock status=none <&$0 >&$1",
                                           NULL };
    Process *process =
        process_start(&(HostProgram){ command, "", "", NULL }, "echo", test_context());
    ck_assert_ptr_nonnull(process);
    request_value(process, tr_null());
    return process;
}

static void turn_around(Process *process)
{
    ck_assert(request_end(process));
    descriptor_close(&process->channel.to_child);
    ck_assert(reply_begin(process));
}

START_TEST(values_come_back_as_they_went)
{
    enum {
        COUNT = 20000
    };
    Value *values = context_cells(test_context(), COUNT);
    BagBuilder builder = bag_begin(test_context());
    Process *process = start_echo();
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = random_value(2);
        request_value(process, values[i]);
        bag_add(&builder, &values[i], 1);
    }
    Value bag = bag_end(&builder);
    ck_assert(bag_is_large(bag));
    request_value(process, bag);
    turn_around(process);
    for (size_t i = 0; i < COUNT; i++)
        assert_same_value(reply_value(process, &untyped), values[i]);
    assert_same_value(reply_value(process, &untyped), bag);
    ck_assert(!context_failed(test_context()));
    reply_value(process, &untyped);
    ck_assert_str_eq(test_context()->error.message, "echo: bash ended without an answer");
    process_free(process, true);
}
END_TEST

/* A datetime spelled as a number, a number of nine bytes, and a tuple as text. */
static const char *const garbled[] = { "\xF1\x06\x21\x01", "\x29", "\xF1\x0C\x81\x01x" };

START_TEST(a_garbled_reply_is_refused)
{
    Process *process = start_echo();
    buffer_add_text(&process->request, garbled[_i]);
    buffer_add_text(&process->request, "and some more bytes");
    turn_around(process);
    ck_assert_int_eq(reply_value(process, &untyped).type, TR_NULL);
    ck_assert_str_eq(test_context()->error.message, "echo: bash sent a garbled answer");
    process_free(process, true);
}
END_TEST

/* ---- A host that takes .box files, and then has one function ---- */

static const char *const box_files[] = { "/a.box", NULL };
static const TrFunction box_functions[] = { { .name = "a.Known" }, { 0 } };
static const TrPlugin box_tables = { .version = TR_VERSION, .functions = box_functions };
static const HostedCode box_code = { "box", "a.Known", NULL, "x\0y", 3, .files = box_files };
static const void *closed_state;

static bool add_box(HostRequest *request)
{
    const HostedCode *code = &request->code;
    if (!code->text) {
        *request->state = (void *)code->name;
        return true;
    }
    ck_assert_str_eq(code->name, box_code.name);
    ck_assert_int_eq(bytes_compare(code->text, code->length, box_code.text, box_code.length), 0);
    ck_assert_ptr_eq(code->files, box_files);
    host_add_entry(request, &box_tables, code);
    return true;
}

static bool resolve_box(HostRequest *request)
{
    if (*request->state && request->kind == ROW_FUNCTION &&
        strcmp(request->code.name, box_code.name) == 0)
        host_add_entry(request, &box_tables, &box_code);
    return true;
}

static void close_box(void *state)
{
    closed_state = state;
}

static Registry *registry_with_boxes(void)
{
    static const char *const languages[] = { "box", NULL };
    static const Host box = { languages, ".box", add_box, resolve_box, .close = close_box };
    static const Host *const table[] = { &box, NULL };
    Error *err = &test_context()->error;
    Registry *registry = registry_new(err);
    ck_assert(hosts_attach(registry, table, test_context()->workspace->settings, err));
    return registry;
}

START_TEST(a_host_is_asked_for_a_missing_name_and_its_entry_travels)
{
    Error *err = &test_context()->error;
    Registry *registry = registry_with_boxes();
    ck_assert(hosts_know(registry, "BOX") && !hosts_know(registry, "jython"));
    Overloads found;
    ck_assert(hosts_register(registry, (HostRequest){ .code.name = "a.so" }, err));
    ck_assert(!registry_function(registry, "a.Known", NOWHERE, &found, &(Error){ 0 }));
    ck_assert(hosts_register(registry, (HostRequest){ .code.name = "a.box" }, err));
    ck_assert(!registry_function(registry, "a.Other", NOWHERE, &found, &(Error){ 0 }));
    ck_assert(registry_function(registry, "a.Known", NOWHERE, &found, err));
    ck_assert(found.first == box_functions && !found.builtin);

    Registry *node = registry_with_boxes();
    ck_assert(hosts_restore(node, &registry->entries[registry->count - 1], NULL, err));
    ck_assert(registry_function(node, "a.Known", NOWHERE, &found, err));
    registry_free(node);
    registry_free(registry);
    ck_assert_str_eq(closed_state, "a.box");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, values_come_back_as_they_went);
    tcase_add_loop_test(tests, a_garbled_reply_is_refused, 0, COUNT_OF(garbled));
    tcase_add_test(tests, a_host_is_asked_for_a_missing_name_and_its_entry_travels);
}
