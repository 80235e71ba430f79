#include "plan/plan.h"

Plan *plan_new(GuardedArena *arena, PlanKind kind, const Plan *input, Span where)
{
    Plan *plan = GUARDED_NEW(arena, Plan);
    *plan = (Plan){ .kind = kind, .where = where, .schema = field_of(TR_TUPLE) };
    if (input) {
        plan->schema = input->schema;
        plan->inputs = guarded_copy(arena, &(PlanInput){ .plan = input }, sizeof(PlanInput));
        plan->input_count = 1;
    }
    return plan;
}
