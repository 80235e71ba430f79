/* plan.c - matches a file's schema with the LOAD's, and with the reader's if there is one. */
#include "common/merge.h"
#include "steps.h"
#include "types.h"

typedef struct Planner {
    TrCall *call;
    Dialect dialect;
    const char *file;
    size_t depth;
} Planner;

/* What a value should become. Any member may be NULL, which leaves it as it was written. */
typedef struct Target {
    AvroType *reader;
    const TrField *field;
    const TrWanted *wanted;
} Target;

static Step *new_step(const Planner *planner, Action action, TrType type, const AvroType *written)
{
    Step *step = tr_alloc(planner->call, sizeof *step);
    if (step)
        *step = (Step){ .action = action, .type = type, .written = written };
    return step;
}

static Step *around(const Planner *planner, Action action, TrType type, const Step *inner)
{
    Step *step = inner ? new_step(planner, action, type, inner->written) : NULL;
    if (step)
        step->inner = inner;
    return step;
}

/* A macro, as the static analyzer does not follow a call this deep in a recursion. */
#define IS_TYPED(target) ((target).field && (target).field->fields)

static Target inside(Target target, size_t slot, AvroType *reader)
{
    if (!IS_TYPED(target) || slot >= target.field->count)
        return (Target){ .reader = reader };
    return (Target){ reader, &target.field->fields[slot], tr_wanted_field(target.wanted, slot) };
}

static bool promotes(AvroKind from, AvroKind to)
{
    if (from == AVRO_BYTES || from == AVRO_STRING)
        return to == AVRO_BYTES || to == AVRO_STRING;
    return from == to || (from >= AVRO_INT && from < to && to <= AVRO_DOUBLE);
}

/* The reader's type, or its branch, that fits best. NULL if none does. */
static AvroType *resolve(const AvroType *written, AvroType *reader)
{
    if (reader->kind != AVRO_UNION)
        return promotes(written->kind, reader->kind) ? reader : NULL;
    AvroType *best = NULL;
    int best_fit = 0;
    for (size_t i = 0; i < reader->count; i++) {
        AvroType *branch = reader->members[i].type;
        int fit = promotes(written->kind, branch->kind) + (written->kind == branch->kind);
        fit += fit == 2 && strcmp(written->name, branch->name) == 0;
        if (fit > best_fit) {
            best = branch;
            best_fit = fit;
        }
    }
    return best;
}

static const Step *plan(Planner *planner, AvroType *written, Target target);

static const Step *plan_wrap(Planner *planner, AvroType *written, Target target, size_t slot,
                             size_t width)
{
    width = IS_TYPED(target) ? target.field->count : width;
    Target member = inside(target, slot, target.reader);
    bool is_read = slot < width && tr_is_wanted(member.wanted);
    Step *step = around(planner, STEP_WRAP, TR_TUPLE,
                        is_read ? plan(planner, written, member)
                                : new_step(planner, STEP_SKIP, TR_NULL, written));
    if (step) {
        step->slot = slot;
        step->width = width;
    }
    return step;
}

/* An array's item or a row: a record's fields, or one field of anything else. */
static const Step *plan_tuple(Planner *planner, AvroType *written, Target target, const char *name)
{
    if (avro_without_null(target.reader ? target.reader : written)->kind == AVRO_RECORD)
        return plan(planner, written, target);
    TrField own = { .type = TR_TUPLE, .fields = &(TrField){ .name = name }, .count = 1 };
    return plan_wrap(planner, written, target,
                     IS_TYPED(target) ? merge_find(&own, 0, target.field) : 0, 1);
}

static const char *lone_field_name(const Planner *planner)
{
    return planner->dialect == DIALECT_TRUE_TYPES ? "value" : NULL;
}

static size_t find_slot(const AvroType *written, size_t index, Target target)
{
    const char *name = written->members[index].name;
    for (size_t i = 0; target.reader && i < target.reader->count; i++) {
        if (strcmp(target.reader->members[i].name, name) == 0)
            return i;
    }
    for (size_t i = 0; target.reader && i < target.reader->count; i++) {
        const AvroMember *field = &target.reader->members[i];
        for (size_t a = 0; a < field->alias_count; a++) {
            if (strcmp(field->aliases[a], name) == 0)
                return i;
        }
    }
    if (target.reader)
        return NO_FIELD;
    TrField own = { .type = TR_TUPLE, .fields = written->columns, .count = written->count };
    return IS_TYPED(target) ? merge_find(&own, index, target.field) : index;
}

static bool plan_default(Planner *planner, Step *step, Target target, size_t slot)
{
    for (size_t i = 0; i < step->written->count; i++) {
        if (step->slots[i] == slot)
            return true;
    }
    const AvroMember *member = &target.reader->members[slot];
    if (member->fallback.type == TR_NULL) {
        tr_fail(planner->call,
                "\"%s\" lacks the field \"%s\", which has no default in the schema "
                "that was given",
                planner->file, member->name);
        return false;
    }
    DefaultField *field = tr_alloc(planner->call, sizeof *field);
    if (!field)
        return false;
    *field = (DefaultField){ slot, member->fallback,
                             plan(planner, member->type, inside(target, slot, member->type)),
                             step->defaults };
    step->defaults = field;
    return field->step != NULL;
}

static const Step *plan_record(Planner *planner, AvroType *written, Target target)
{
    /* A recursive record comes to have no declared type, and its steps then form a cycle too. */
    for (Step *known = written->untyped_steps; known && !IS_TYPED(target); known = known->next) {
        if (known->reader == target.reader)
            return known;
    }
    Step *step = new_step(planner, STEP_TUPLE, TR_TUPLE, written);
    if (!step || !(step->members = alloc_zeroed(planner->call, written->count, sizeof(Step *))) ||
        !(step->slots = alloc_zeroed(planner->call, written->count, sizeof(size_t))))
        return NULL;
    step->width =
        IS_TYPED(target) ? target.field->count : (target.reader ? target.reader : written)->count;
    if (!IS_TYPED(target)) {
        step->reader = target.reader;
        step->next = written->untyped_steps;
        written->untyped_steps = step;
    }
    for (size_t i = 0; i < written->count; i++) {
        size_t slot = step->slots[i] = find_slot(written, i, target);
        bool has_place = slot < step->width;
        Target member = inside(
            target, slot, has_place && target.reader ? target.reader->members[slot].type : NULL);
        AvroType *type = written->members[i].type;
        step->members[i] = has_place && tr_is_wanted(member.wanted)
                               ? plan(planner, type, member)
                               : new_step(planner, STEP_SKIP, TR_NULL, type);
        if (!step->members[i])
            return NULL;
    }
    for (size_t slot = 0; target.reader && slot < target.reader->count && slot < step->width;
         slot++) {
        if (!plan_default(planner, step, target, slot))
            return NULL;
    }
    return step;
}

static const Step *plan_union(Planner *planner, AvroType *written, Target target)
{
    Step *step = new_step(planner, STEP_UNION, TR_NULL, written);
    if (!step || !(step->members = alloc_zeroed(planner->call, written->count, sizeof(Step *))))
        return NULL;
    size_t branches = avro_branch_count(written);
    bool is_tuple = branches > 1 && planner->dialect == DIALECT_TRUE_TYPES;
    for (size_t i = 0, member = 0; i < written->count; i++) {
        AvroType *type = written->members[i].type;
        step->members[i] = is_tuple && type->kind != AVRO_NULL
                               ? plan_wrap(planner, type, target, member++, branches)
                               : plan(planner, type, target);
        if (!step->members[i])
            return NULL;
    }
    return step;
}

static const Step *plan_enum(Planner *planner, const AvroType *written, const AvroType *reader)
{
    Step *step = new_step(planner, STEP_ENUM, TR_CHARARRAY, written);
    if (!step || !(step->symbols = alloc_zeroed(planner->call, written->count, sizeof(TrValue))))
        return NULL;
    for (size_t i = 0; i < written->count; i++) {
        const char *symbol = written->members[i].name;
        bool is_known = !reader;
        for (size_t k = 0; !is_known && k < reader->count; k++)
            is_known = strcmp(reader->members[k].name, symbol) == 0;
        step->symbols[i] = tr_string(planner->call, is_known ? symbol : reader->fallback);
    }
    return step;
}

static const Step *plan_scalar(Planner *planner, const AvroType *written, const AvroType *reader)
{
    static const Action actions[] = { STEP_NULL,   STEP_BOOLEAN, STEP_INT,  STEP_LONG, STEP_FLOAT,
                                      STEP_DOUBLE, STEP_TEXT,    STEP_TEXT, STEP_FIXED };
    TrType type = avro_scalar_type(reader ? reader : written, planner->dialect);
    TrType stored = avro_scalar_type(&(AvroType){ .kind = written->kind }, planner->dialect);
    Step *step = new_step(planner, actions[written->kind], stored, written);
    if (!step || type == stored)
        return step;
    if (type == TR_BIGDECIMAL && avro_scalar_type(written, planner->dialect) != type)
        return new_step(planner, STEP_MISMATCH, TR_NULL, written);
    if (type == TR_BIGDECIMAL || !reader)
        return around(planner, STEP_LOGICAL, type, step);
    if (type == TR_FLOAT || (type == TR_DOUBLE && stored != TR_FLOAT))
        return around(planner, STEP_WIDEN, type, step);
    step->type = type;
    return step;
}

static const Step *plan_parts(Planner *planner, AvroType *written, Target target)
{
    if (written->kind == AVRO_UNION)
        return plan_union(planner, written, target);
    if (target.reader && !(target.reader = resolve(written, target.reader)))
        return new_step(planner, STEP_MISMATCH, TR_NULL, written);
    AvroType *reader = target.reader;
    switch (written->kind) {
    case AVRO_RECORD:
        return plan_record(planner, written, target);
    case AVRO_ENUM:
        return plan_enum(planner, written, reader);
    case AVRO_ARRAY:
        target.reader = reader ? reader->item : NULL;
        return around(planner, STEP_BAG, TR_BAG,
                      plan_tuple(planner, written->item, target, lone_field_name(planner)));
    case AVRO_MAP:
        target.wanted = NULL;
        return around(
            planner, STEP_MAP, TR_MAP,
            plan(planner, written->item, inside(target, 0, reader ? reader->item : NULL)));
    default:
        return plan_scalar(planner, written, reader);
    }
}

static const Step *plan(Planner *planner, AvroType *written, Target target)
{
    if (planner->depth == 3 * (size_t)DEEPEST_AVRO) {
        tr_fail(planner->call, "the schema of \"%s\" is nested too deeply", planner->file);
        return NULL;
    }
    planner->depth++;
    const Step *step = plan_parts(planner, written, target);
    planner->depth--;
    return step;
}

const Step *avro_plan(TrCall *call, Dialect dialect, const char *file, AvroType *written,
                      AvroType *reader, const TrField *schema, const TrWanted *wanted)
{
    Planner planner = { call, dialect, file, 0 };
    return plan_tuple(&planner, written, (Target){ reader, schema, wanted },
                      lone_field_name(&planner));
}
