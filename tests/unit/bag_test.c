/* Bags in memory and on disk, and sorting them. */
#include "random_values.h"
#include "sort/bag_sort.h"
#include "value/copy.h"

static const size_t sizes[] = { 0, 1, 100, 5000, 60000 };

static Value numbered_bag(size_t count, Value *others)
{
    BagBuilder bag = bag_begin(test_context());
    for (size_t i = 0; i < count; i++) {
        others[i] = random_value(2);
        bag_add(&bag, (Value[]){ tr_long((int64_t)i), tr_int((int32_t)(i * 7 % 50)), others[i] },
                3);
    }
    return bag_end(&bag);
}

START_TEST(tuples_come_back_and_last_as_long_as_the_bag)
{
    size_t count = sizes[_i];
    test_context()->workspace->resident.limit = MIB;
    Value *others = context_cells(test_context(), count);
    const Value **tuples = context_alloc(test_context(), count * sizeof *tuples);
    Value bag = numbered_bag(count, others);
    ck_assert_uint_eq(bag_size(bag), count);
    ck_assert(count < 60000 || test_context()->spilled > 0);
    BagReader reader = bag_read(bag);
    for (size_t i = 0; i < count; i++)
        tuples[i] = tr_bag_next(&reader);
    ck_assert_ptr_null(tr_bag_next(&reader));
    for (size_t i = 0; i < count; i += 7) {
        ck_assert_int_eq(tr_field(*tuples[i], 0).as.integer, i);
        assert_same_value(tr_field(*tuples[i], 2), others[i]);
    }
}
END_TEST

START_TEST(a_large_bag_goes_with_its_arena_unless_it_is_kept)
{
    Context *context = test_context();
    Value *others = context_cells(context, 5000);
    ArenaMark mark = arena_mark(&context->arena);
    numbered_bag(5000, others);
    ck_assert_uint_gt(context->workspace->resident.used, 0);
    arena_rewind(&context->arena, mark);
    ck_assert_uint_eq(context->workspace->resident.used, 0);

    Arena keep = { 0 };
    Value bag = numbered_bag(5000, others);
    ck_assert(value_keep(&bag, &keep));
    arena_rewind(&context->arena, mark);
    BagReader reader = bag_read(bag);
    for (int64_t i = 0; i < 5000; i++)
        ck_assert_int_eq(tr_field(*tr_bag_next(&reader), 0).as.integer, i);
    arena_free(&keep);
}
END_TEST

START_TEST(sorting_is_stable_and_obeys_a_limit)
{
    size_t count = sizes[_i / 2];
    uint64_t limit = _i % 2 ? count / 20 + 1 : NO_LIMIT;
    test_context()->workspace->thread_memory = 64 * KIB;
    Value bag = numbered_bag(count, context_cells(test_context(), count));
    BagSortKey key = { 1, KEY_DESCENDING, false };
    Value sorted = bag_sort(test_context(), bag, (BagOrder){ &key, 1 }, limit);
    ck_assert_uint_eq(bag_size(sorted), size_min(count, limit));
    BagReader reader = bag_read(sorted);
    for (size_t value = 50; value-- > 0;) {
        for (size_t i = 0; i < count; i++) {
            const Value *tuple = i * 7 % 50 == value ? tr_bag_next(&reader) : NULL;
            if (tuple)
                ck_assert_int_eq(tr_field(*tuple, 0).as.integer, i);
        }
    }
}
END_TEST

START_TEST(distinct_keeps_one_of_each)
{
    size_t count = sizes[_i];
    test_context()->workspace->thread_memory = 64 * KIB;
    BagBuilder builder = bag_begin(test_context());
    for (size_t i = 0; i < count; i++)
        bag_add(&builder, (Value[]){ tr_int((int32_t)(i * 7 % 50)) }, 1);
    Value distinct = bag_distinct(test_context(), bag_end(&builder), KEY_ASCENDING);
    ck_assert_uint_eq(bag_size(distinct), size_min(count, 50));
    BagReader reader = bag_read(distinct);
    for (size_t i = 0; i < bag_size(distinct); i++)
        ck_assert_int_eq(tr_field(*tr_bag_next(&reader), 0).as.integer, i);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tuples_come_back_and_last_as_long_as_the_bag, 0, COUNT_OF(sizes));
    tcase_add_test(tests, a_large_bag_goes_with_its_arena_unless_it_is_kept);
    tcase_add_loop_test(tests, sorting_is_stable_and_obeys_a_limit, 0, 2 * COUNT_OF(sizes));
    tcase_add_loop_test(tests, distinct_keeps_one_of_each, 0, COUNT_OF(sizes));
}
