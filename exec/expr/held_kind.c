#include "exec/expr/held_kind.h"

#include "exec/expr/function.h"

static Status holds_bag(Call *, const Vector *const args[], Vector *out)
{
    const Value *values = args[0]->values;
    uint8_t *answers = out->values;
    for (size_t i = 0; i < out->count; i++)
        answers[i] = !vector_is_null(out, i) && values[i].kind == TYPE_BAG;
    return STATUS_OK;
}

const Expr *expr_holds_bag(Arena *arena, const Expr *value)
{
    static const Function test = {
        .name = "IsBag", .args = {TYPE_ANY}, .result = TYPE_BOOLEAN, .run = holds_bag};
    return expr_call(arena, &test, type_of(TYPE_BOOLEAN), &value, 1);
}
