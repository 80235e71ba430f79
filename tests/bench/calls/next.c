#include <trotter/udf.h>

static TrValue next(TrCall *call, const TrValue *args)
{
    (void)call;
    return tr_long(args[0].as.integer + 1);
}

/* Not TR_PURE, so that no call is saved. */
static const TrFunction functions[] = {
    { .name = "Next", .takes = "long", .returns = "long", .flags = TR_PARALLEL, .eval = next },
    { 0 },
};

TR_PLUGIN(.functions = functions)
