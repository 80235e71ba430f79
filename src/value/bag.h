/* bag.h - bags of any size.
 *
 * A small bag is an array of tuples in an arena. Past SMALL_BAG bytes it becomes a large bag: a
 * chain of self-contained blocks, which stay in memory while the workspace's resident budget lasts
 * and then go to the spill file. A spilled block is mapped back with its pointers intact, so
 * readers see no difference and a tuple lasts as long as its bag; the reader only takes the pages
 * that it has passed out of the process's memory.
 *
 * Either kind lasts until the arena of the Context that built it is rewound. A finished bag never
 * changes, and any thread may read it. */
#pragma once

#include "runtime/context.h"

typedef struct BagBlock {
    const Value *tuples;
    size_t count;
    const struct BagBlock *next;
    size_t mapped_size; /* Nonzero for a block in the spill file. */
} BagBlock;

struct TrBag {
    BagBlock first; /* Empty in a large bag. */
    uint64_t count;
    LargeBag *large; /* NULL in a small bag. */
};

typedef TrBag Bag;
typedef TrBagReader BagReader; /* Step it with tr_bag_next. */
typedef TrBagBuilder BagBuilder;

struct TrBagBuilder {
    Context *context;
    Value *tuples; /* Of the small bag so far. */
    size_t count;
    size_t capacity;
    size_t bytes;
    LargeBag *large;
};

/* Ordering bags of 1,250 rows took 1.12 times as long with 16 KiB, and no less with 128. */
#define SMALL_BAG (64 * KIB)

/* A value that is not a bag counts as an empty one. */
static inline uint64_t bag_size(Value bag)
{
    return bag.type == TR_BAG ? bag.as.bag->count : 0;
}

static inline bool bag_is_large(Value bag)
{
    return bag.type == TR_BAG && bag.as.bag->large;
}

/* The tuples of a spilled bag should be read in order, which keeps few of them in memory. */
bool bag_has_spilled(Value bag);

BagReader bag_read(Value bag);
/* Lends up to `most` tuples that lie side by side, and returns how many; 0 after the last. */
size_t bag_next_tuples(BagReader *reader, size_t most, const Value **tuples);

/* For reading block by block: the one after a block that the caller has finished with, or NULL. */
const BagBlock *bag_pass_block(const BagBlock *block);

Value bag_empty(void);
/* A small bag that borrows an array of tuple cells. Null on failure. */
Value bag_wrap(Context *context, const Value *tuples, size_t count);

static inline BagBuilder bag_begin(Context *context)
{
    return (BagBuilder){ .context = context };
}

/* Makes the bag a large one now. From then on adding takes nothing from the arena and borrows
 * nothing, so the caller may rewind the arena to a later mark between additions. */
bool bag_detach(BagBuilder *builder);

/* What the values point at must last as long as the bag, unless it is detached. Failure sticks in
 * the context, so checking is only a way to stop early. */
bool bag_add(BagBuilder *builder, const Value *fields, size_t count); /* Copies the cells. */
bool bag_add_tuple(BagBuilder *builder, Value tuple);                 /* Borrows them too. */
Value bag_end(BagBuilder *builder);                                   /* Null on failure. */

/* Makes a large bag last until its workspace closes, so that a stored row can hold its address. */
void bag_pin(const Bag *bag);
void bags_free_pinned(Workspace *workspace);
