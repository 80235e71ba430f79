/* Binding and calling functions. */
#include "function/builtins/builtins.h"
#include "function/call.h"
#include "function/catalog.h"
#include "support.h"
#include "value/bag.h"
#include "value/cast.h"
#include "value/print.h"

#include <inttypes.h>

static void free_registry(void *registry)
{
    registry_free(registry);
}

static void close_call(void *call)
{
    call_close(call);
}

static Registry *new_registry(void)
{
    Context *context = test_context();
    Registry *registry = registry_new(&context->error);
    ck_assert(registry && arena_defer(&context->arena, free_registry, registry));
    return registry;
}

static const Binding *bind_in(Registry *registry, const char *name, const char *arguments)
{
    Context *context = test_context();
    Signature shape;
    ck_assert(signature_parse(arguments, test_guarded(), &shape, &context->error));
    return function_bind(registry, context->workspace->settings, (Callee){ .name = name },
                         (CallShape){ shape.params, shape.count, false }, test_guarded(),
                         &context->error);
}

static Call *open_in(Registry *registry, const char *name, const char *arguments)
{
    Context *context = test_context();
    const Binding *binding = bind_in(registry, name, arguments);
    ck_assert_msg(binding, "%s", context->error.message);
    Call *call = ARENA_NEW(&context->arena, Call);
    ck_assert(arena_defer(&context->arena, close_call, call) && call_open(call, binding, context));
    return call;
}

static Value call_once(const char *name, const char *arguments, Value *args)
{
    Call *call = open_in(new_registry(), name, arguments);
    Value result;
    ck_assert(call_rows(call, args, call->binding->param_count, 1, &result));
    return result;
}

static const char *printed(Value value)
{
    Buffer *text = &test_context()->scratch;
    text->length = 0;
    value_print(text, value);
    return buffer_text(text);
}

static Value parsed(const char *text, const Field *type)
{
    return value_cast(test_context(), value_bytes(TR_BYTEARRAY, text, strlen(text)), type, NOWHERE);
}

START_TEST(every_builtin_row_is_well_formed)
{
    Context *context = test_context();
    Registry *registry = new_registry();
    for (const Family *family = builtin_families; family->title; family++) {
        for (const TrFunction *row = family->tables.functions; row && row->name; row++) {
            Signature signature;
            Field result;
            Overloads overloads;
            ck_assert_msg(
                signature_parse(row->takes, test_guarded(), &signature, &context->error) &&
                    signature_parse_result(row->returns, test_guarded(), &result, &context->error),
                "%s: %s", row->name, context->error.message);
            ck_assert(registry_function(registry, row->name, NOWHERE, &overloads, &context->error));
            ck_assert_msg(overloads.first->summary, "%s", row->name);
            const TrFunction *form = overloads.first;
            while (form && form != row)
                form = overload_after(form);
            ck_assert_msg(form, "%s is in two tables", row->name);
        }
    }
}
END_TEST

/* A name, its arguments, and the overload chosen or a part of the error. */
static const char *const choices[][3] = {
    { "SUM", "{(int)}", "{(int)}" },
    { "SUM", "{(bytearray)}", "{(double)}" },
    { "MAX", "{()}", "{(double)}" },
    { "org.apache.pig.builtin.IntSum", "{(int)}", "{(int)}" },
    { "SUM", "{(chararray)}", "cannot take" },
    { "SUM", "{(int, int)}", "cannot take" },
    { "SUM", "{(boolean)}", "cannot take" },
    { "COUNT", "bytearray", "bag" },
    { "ROUND", "long", "float" },
    { "SIZE", "bytearray", "any" },
    { "CONCAT", "bytearray, bytearray", "bytearray..." },
    { "CONCAT", "bytearray, bytearray, chararray", "chararray..." },
    { "CONCAT", "chararray, int", "cannot take" },
    { "ToDate", "bytearray", "needs a cast" },
    { "IsEmpty", "int", "a bag or a map" },
    { "HiveUDF", "int", "needs Hive" },
    { "builtin.count", "bag", "no function" },
};

START_TEST(chooses_the_overload)
{
    const Binding *binding = bind_in(new_registry(), choices[_i][0], choices[_i][1]);
    const Error *err = &test_context()->error;
    if (binding)
        ck_assert_str_eq(binding->function->takes, choices[_i][2]);
    else
        ck_assert_msg(err->kind == ERROR_SCRIPT && strstr(err->message, choices[_i][2]), "%s",
                      err->message);
}
END_TEST

/* A function, its bag's type, the bag and the result. */
static const char *const folds[][4] = {
    { "COUNT", "{(int)}", "{(1),(),(3),(4)}", "3" },
    { "COUNT_STAR", "{(int)}", "{(1),(),(3),(4)}", "4" },
    { "IsEmpty", "{(int)}", "{()}", "false" },
    { "SUM", "{(int)}", "{(2147483647),(),(1)}", "2147483648" },
    { "SUM", "{(long)}", "{(),()}", "" },
    { "SUM", "{(double)}", "{(1e100),(1),(-1e100),(0.5)}", "1.5" },
    { "SUM", "{(double)}", "{(Infinity),(1),(2)}", "Infinity" },
    { "SUM", "{(bigdecimal)}", "{(1.50),(),(2),(0.125)}", "3.625" },
    { "AVG", "{(long)}", "{(1),(),(2)}", "1.5" },
    { "AVG", "{(double)}", "{(1e100),(3),(),(-1e100)}", "1.0" },
    { "AVG", "{(biginteger)}", "{(1),(),(2)}", "1.5" },
    { "MIN", "{(double)}", "{(1),(NaN),(0)}", "NaN" },
    { "MIN", "{(double)}", "{(0.0),(-0.0),()}", "-0.0" },
    { "MAX", "{(bigdecimal)}", "{(1.0),(1.00),(1),(0.5)}", "1.00" },
    { "MAX", "{(chararray)}", "{(pear),(zest),(Zest),(apple)}", "zest" },
    { "MIN", "{(datetime)}", "{(2020-01-01T01:00+01:00),(2020-01-01T00:00Z)}",
      "2020-01-01T00:00:00.000Z" },
};

START_TEST(an_aggregate_ignores_order_and_pieces)
{
    Call *call = open_in(new_registry(), folds[_i][0], folds[_i][1]);
    Value bag = parsed(folds[_i][2], call->binding->params);
    Value result;
    ck_assert(call_rows(call, &bag, 1, 1, &result));
    ck_assert_str_eq(printed(result), folds[_i][3]);

    Arena keep = { 0 };
    for (int round = 0; round < 100; round++) {
        Value states[3][MOST_STATE_CELLS] = { 0 };
        BagReader reader = bag_read(bag);
        for (const Value *tuple; (tuple = tr_bag_next(&reader));)
            ck_assert(call_update(call, states[test_random(3)], *tuple, &keep));
        ck_assert(call_merge(call, states[1], states[2], &keep));
        ck_assert(call_merge(call, states[0], states[1], &keep));
        ck_assert_str_eq(printed(call_finish_aggregate(call, states[0])), folds[_i][3]);
    }
    arena_free(&keep);
}
END_TEST

START_TEST(a_state_outlives_its_row)
{
    Call *call = open_in(new_registry(), "MAX", "{(chararray)}");
    char word[] = "pear";
    Value field = value_text(word, 4);
    Value state = tr_null();
    Arena keep = { 0 };
    ck_assert(call_update(call, &state, value_tuple(&field, 1), &keep));
    word[0] = 'b';
    ck_assert(call_update(call, &state, value_tuple(&field, 1), &keep));
    ck_assert_str_eq(printed(state), "pear");
    arena_free(&keep);
}
END_TEST

static Value numbers(int64_t count, int64_t step, bool big)
{
    Context *context = test_context();
    BagBuilder bag = bag_begin(context);
    ck_assert(bag_detach(&bag));
    for (int64_t i = 0; i < count; i++) {
        char digits[32];
        size_t length = (size_t)snprintf(digits, sizeof digits, "%" PRId64, i * step);
        Value number = big ? value_bytes(TR_BIGINTEGER, digits, length) : tr_long(i * step);
        bag_add(&bag, &number, 1);
    }
    return bag_end(&bag);
}

START_TEST(large_bags_leave_little_in_the_arena)
{
    Value big = numbers(300000, 1, true);
    ck_assert_str_eq(printed(call_once("SUM", "{(biginteger)}", &big)), "44999850000");
    Value bags[] = { numbers(300000, 1, false), numbers(300000, 2, false) };
    ck_assert_uint_eq(bag_size(call_once("SUBTRACT", "bag, bag", bags)), 150000);
    ck_assert_uint_eq(bag_size(call_once("DIFF", "bag, bag", bags)), 300000);
    Value top[] = { tr_int(2), tr_int(0), bags[1] };
    ck_assert_str_eq(printed(call_once("TOP", "int, int, bag", top)), "{(599998),(599996)}");
    ck_assert_uint_lt(arena_used(&test_context()->arena), 2 * MIB);
}
END_TEST

START_TEST(tokenize_finds_the_words_at_any_offset)
{
    Call *call = open_in(new_registry(), "TOKENIZE", "chararray");
    static char text[4000];
    for (int round = 0; round < 400; round++) {
        size_t length = round < 300 ? (size_t)round : test_random(sizeof text);
        uint64_t spacing = 2 + test_random(round % 2 ? 3 : 90);
        for (size_t i = 0; i < length; i++)
            text[i] = test_random(spacing) ? 'a' : ' ';
        text[length] = '\0';
        Value argument = value_text(text, length);
        Value words;
        ck_assert(call_rows(call, &argument, 1, 1, &words));
        BagReader reader = bag_read(words);
        for (const char *at = text; *(at += strspn(at, " ")); at += strspn(at, "a")) {
            const Value *word = tr_bag_next(&reader);
            ck_assert(word && tr_field(*word, 0).length == strspn(at, "a"));
        }
        ck_assert_ptr_null(tr_bag_next(&reader));
    }
}
END_TEST

static Value first_argument(TrCall *call, const Value *args)
{
    (void)call;
    return args[0];
}

static void add_rows(TrCall *call, const Value *args, size_t rows, Value *results)
{
    (void)call;
    for (size_t r = 0; r < rows; r++) {
        ck_assert(args[2 * r].type == TR_INT && args[2 * r + 1].type == TR_INT);
        results[r] = tr_long(args[2 * r].as.integer + args[2 * r + 1].as.integer);
    }
}

static Registry *registry_with_plugin(void)
{
    static const TrFunction functions[] = {
        { .name = "Claim", .takes = "any", .returns = "{(map[long])}", .eval = first_argument },
        { .name = "Bytes", .takes = "bytearray", .returns = "bytearray", .eval = first_argument },
        { .name = "more.SUM",
          .takes = "int, int",
          .returns = "long",
          .flags = TR_SKIP_NULLS,
          .eval_rows = add_rows },
        { 0 },
    };
    static const TrPlugin plugin = { .version = TR_VERSION,
                                     .package = "com.example",
                                     .functions = functions };
    Registry *registry = new_registry();
    Entry entry = { .tables = &plugin, .origin = "test" };
    ck_assert(registry_add_checked(registry, entry, NOWHERE, &test_context()->error));
    return registry;
}

/* What a function that declares {(map[long])} returns, its true type, and a part of the error. */
static const char *const claims[][3] = {
    { "{([k#1]),()}", "{(map[long])}", "" },
    { "7", "int", "returned int where its schema declares bag" },
    { "{([k#1])}", "{(map[int])}", "returned int where its schema declares long" },
    { "{([k#1],2)}", "{(map[long], int)}", "a tuple of 2 fields" },
};

START_TEST(a_plugin_is_held_to_its_schema)
{
    Call *call = open_in(registry_with_plugin(), "Claim", claims[_i][1]);
    Value value = parsed(claims[_i][0], call->binding->params);
    Value result;
    ck_assert_int_eq(call_rows(call, &value, 1, 1, &result), !claims[_i][2][0]);
    ck_assert_ptr_nonnull(strstr(test_context()->error.message, claims[_i][2]));
}
END_TEST

START_TEST(a_bytearray_parameter_gets_bytes)
{
    Value args[] = { tr_double(2.5), tr_null() };
    Value results[2];
    ck_assert(
        call_rows(open_in(registry_with_plugin(), "Bytes", "bytearray"), args, 1, 2, results));
    ck_assert(results[0].type == TR_BYTEARRAY && results[1].type == TR_NULL);
    ck_assert_str_eq(printed(results[0]), "2.5");
}
END_TEST

START_TEST(rows_with_nulls_are_skipped_and_builtins_come_first)
{
    Registry *registry = registry_with_plugin();
    ck_assert(bind_in(registry, "SUM", "{(int)}")->builtin);
    Value args[] = { tr_null(), tr_int(1), tr_int(1), tr_int(2), tr_int(3),
                     tr_int(4), tr_int(5), tr_null(), tr_int(5), tr_int(6) };
    Value results[5];
    ck_assert(call_rows(open_in(registry, "example.more.SUM", "int, int"), args, 2, 5, results));
    ck_assert_str_eq(printed(value_tuple(results, 5)), "(,3,7,,11)");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_builtin_row_is_well_formed);
    tcase_add_loop_test(tests, chooses_the_overload, 0, COUNT_OF(choices));
    tcase_add_loop_test(tests, an_aggregate_ignores_order_and_pieces, 0, COUNT_OF(folds));
    tcase_add_test(tests, a_state_outlives_its_row);
    tcase_add_test(tests, large_bags_leave_little_in_the_arena);
    tcase_add_test(tests, tokenize_finds_the_words_at_any_offset);
    tcase_add_loop_test(tests, a_plugin_is_held_to_its_schema, 0, COUNT_OF(claims));
    tcase_add_test(tests, a_bytearray_parameter_gets_bytes);
    tcase_add_test(tests, rows_with_nulls_are_skipped_and_builtins_come_first);
}
