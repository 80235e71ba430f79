#include "base/pointer_map.h"
#include "support.h"

START_TEST(allocations_are_aligned_and_apart)
{
    Arena arena = { 0 };
    unsigned char *pieces[300];
    size_t sizes[COUNT_OF(pieces)];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        sizes[i] = test_random(i % 50 ? 3000 : 300000);
        pieces[i] = memset(arena_alloc(&arena, sizes[i]), (unsigned char)i, sizes[i]);
        ck_assert_uint_eq((uintptr_t)pieces[i] % ARENA_ALIGNMENT, 0);
    }
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        if (sizes[i])
            ck_assert(pieces[i][0] == (unsigned char)i &&
                      pieces[i][sizes[i] - 1] == (unsigned char)i);
    }
    arena_free(&arena);
}
END_TEST

static void note_release(void *slot)
{
    static int releases;
    *(int *)slot = ++releases;
}

START_TEST(a_rewind_releases_what_came_after_the_mark_newest_first)
{
    Arena arena = { 0 };
    int order[3] = { 0 };
    arena_defer(&arena, note_release, &order[0]);
    ArenaMark mark = arena_mark(&arena);
    size_t used = arena_used(&arena);
    arena_defer(&arena, note_release, &order[1]);
    arena_alloc(&arena, MIB);
    arena_defer(&arena, note_release, &order[2]);
    arena_rewind(&arena, mark);
    ck_assert_uint_eq(arena_used(&arena), used);
    ck_assert(order[0] == 0 && order[1] == order[2] + 1);
    arena_free(&arena);
    ck_assert_int_eq(order[0], order[1] + 1);
}
END_TEST

static bool ask_too_much(void *arena)
{
    guarded_zeroed((GuardedArena *)arena, SIZE_MAX / 2, 4);
    ck_abort_msg("the guard let a failed allocation return");
    return true;
}

START_TEST(exhaustion_returns_null_or_ends_the_guarded_work)
{
    Arena arena = { 0 };
    Error err = { 0 };
    GuardedArena guarded = { .plain = &arena };
    ck_assert(!guarded_run(&guarded, ask_too_much, &guarded, &err));
    ck_assert_str_eq(err.message, "out of memory");
    ck_assert_ptr_null(arena_alloc(&arena, SIZE_MAX - 3));
}
END_TEST

START_TEST(arrays_and_maps_grow)
{
    Arena arena = { 0 };
    GuardedArena guarded = { .plain = &arena };
    PointerMap map = { .arena = &guarded };
    static const char targets[1000] = { 0 };
    size_t *numbers = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sizeof targets; i++) {
        GUARDED_PUSH(&guarded, numbers, count, i);
        pointer_map_put(&map, &targets[i / 2], i % 2, &targets[i]);
    }
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_eq(numbers[i], i);
        ck_assert_ptr_eq(pointer_map_get(&map, &targets[i / 2], i % 2), &targets[i]);
    }
    ck_assert_ptr_null(pointer_map_get(&map, targets, 2));
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, allocations_are_aligned_and_apart);
    tcase_add_test(tests, a_rewind_releases_what_came_after_the_mark_newest_first);
    tcase_add_test(tests, exhaustion_returns_null_or_ends_the_guarded_work);
    tcase_add_test(tests, arrays_and_maps_grow);
}
