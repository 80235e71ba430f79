#include "function/borrow.h"

#include "function/call.h"
#include "value/cast.h"

struct Borrowed {
    TrBuiltin public; /* First, so that the plugin's TrBuiltin is its Borrowed. */
    const char *name;
    const char *types;
    Value *args; /* Room for one row. */
    Call call;
    Borrowed *next;
};

typedef struct BorrowRequest {
    Call *borrower;
    const char *name;
    const char *types;
    Registry *builtins;
    GuardedArena arena;
} BorrowRequest;

static void free_registry(void *registry)
{
    registry_free(registry);
}

static bool bind_and_open(void *argument)
{
    BorrowRequest *request = argument;
    Call *borrower = request->borrower;
    Context *context = borrower->context;
    GuardedArena *arena = &request->arena;
    /* A builtin may lie in a bundled plugin, which stays loaded while its registry lasts. */
    guarded_defer(arena, free_registry, request->builtins);
    Signature given;
    if (!signature_parse(request->types, arena, &given, &context->error))
        return false;
    Callee callee = { .name = request->name, .where = borrower->callee.where };
    CallShape shape = { .args = given.params, .arg_count = given.count };
    const Binding *binding = function_bind(request->builtins, context->workspace->settings, callee,
                                           shape, arena, &context->error);
    if (!binding)
        return false;

    Borrowed *borrowed = GUARDED_NEW(arena, Borrowed);
    borrowed->public = (TrBuiltin){ &borrowed->call.public, binding->function };
    borrowed->name = guarded_text(arena, request->name, strlen(request->name));
    borrowed->types = guarded_text(arena, request->types, strlen(request->types));
    borrowed->args = GUARDED_ARRAY(arena, Value, given.count);
    guarded_defer(arena, call_release, &borrowed->call);
    if (!call_open(&borrowed->call, binding, context))
        return false;
    borrowed->call.callee.name = borrower->callee.name;
    borrowed->next = borrower->borrowed;
    borrower->borrowed = borrowed;
    return true;
}

const TrBuiltin *borrow_builtin(TrCall *call, const char *name, const char *types)
{
    Call *borrower = (Call *)call;
    Error *err = &borrower->context->error;
    if (error_failed(err))
        return NULL;
    for (Borrowed *known = borrower->borrowed; known; known = known->next) {
        if (strcmp(known->name, name) == 0 && strcmp(known->types, types) == 0) {
            known->call.context = borrower->context;
            return &known->public;
        }
    }
    /* The script's registry belongs to another thread. */
    BorrowRequest request = {
        borrower, name, types, registry_new(err), { .plain = &borrower->own }
    };
    bool opened = request.builtins && guarded_run(&request.arena, bind_and_open, &request, err);
    return opened ? &borrower->borrowed->public : NULL;
}

Value borrow_invoke(const TrBuiltin *builtin, const Value *args, const char *excuse)
{
    if (!builtin)
        return tr_null();
    Borrowed *borrowed = (Borrowed *)builtin;
    Call *call = &borrowed->call;
    const Binding *binding = call->binding;
    for (size_t i = 0; i < binding->param_count; i++) {
        const Field *param = &binding->params[i];
        bool fits = args[i].type == param->type && !type_is_complex(param->type);
        borrowed->args[i] = fits || param->type == TYPE_ANY
                                ? args[i]
                                : value_cast(call->context, args[i], param, call->callee.where);
    }
    Value result;
    call->refused = false;
    if (call_rows(call, borrowed->args, binding->param_count, 1, &result))
        return result;
    if (!excuse || !call->refused)
        return tr_null();
    error_clear(&call->context->error);
    return tr_warn(&call->public, excuse, binding->param_count ? args[0] : tr_null());
}
