/* SPRINTF. */
#include "exec/context/warnings.h"
#include "exec/functions/catalog.h"
#include "exec/functions/compiled.h"
#include "exec/text/java_format.h"

static Status compile_format(Call *call, Arena *arena, Str text, void **made)
{
    const JavaFormat *format;
    TRY(java_format_compile(arena, text, call->expr->args.count - 1, &format, call->err));
    *made = (void *)format;
    return STATUS_OK;
}

static Status bind_format(const Binder *binder, Expr *call)
{
    Str text;
    const JavaFormat *format;
    return constant_text(call, 0, &text)
               ? java_format_compile(binder->arena, text, call->args.count - 1, &format,
                                     binder->err)
               : STATUS_OK;
}

/* A column at a time, so that each row finds its arguments side by side. */
static Status box_arguments(Call *call, const Vector *const args[], size_t count, Value **boxed)
{
    size_t width = call->expr->args.count - 1;
    NEED(*boxed = ARENA_ARRAY(call->arena, Value, width * count));
    for (size_t column = 0; column < width; column++) {
        const Vector *from = args[column + 1];
        TypeKind kind = from->type->kind;
        size_t size = type_value_size(from->type);
        Value *to = *boxed + column;
        for (size_t i = 0; i < count; i++, to += width) {
            if (kind >= TYPE_TUPLE) {
                TRY(vector_get(call->arena, from, i, to, call->err));
            } else {
                to->kind = kind;
                memcpy(&to->text, (const char *)from->values + i * size, sizeof to->text);
            }
        }
    }
    return STATUS_OK;
}

static inline Status format_row(Row *row, CompiledCache *formats, const Value arguments[], Str *out)
{
    Call *call = row->call;
    bool is_number;
    TRY(compiled_select(formats, row, 0, compile_format));
    TRY(java_format_append(formats->last, arguments, call->arena, &row->scratch, &is_number,
                           call->err));
    if (LIKELY(is_number))
        return row_take_scratch(row, out);
    warn_count(call->cx->warnings, "SPRINTF calls gave null for an untyped field that is no number",
               1);
    row->scratch.len = 0;
    return row_null(row);
}

static Status format(Call *call, const Vector *const args[], Vector *out)
{
    CompiledCache *formats;
    Value *arguments;
    NEED(formats = CALL_STATE(call, CompiledCache));
    TRY(box_arguments(call, args, out->count, &arguments));
    Row row = row_open(call, args, out);
    Status status = STATUS_OK;
    for (size_t width = call->expr->args.count - 1; row.index < out->count && status == STATUS_OK;
         row.index++)
        if (!vector_is_null(out, row.index))
            status = format_row(&row, formats, arguments + row.index * width,
                                (Str *)out->values + row.index);
    return row_close(&row, status);
}

#define SPRINTF                                                                                    \
    "SPRINTF", .result = TYPE_CHARARRAY, .flags = FUNCTION_MAY_FAIL, .bind = bind_format,          \
        .run = format

static const Function functions[] = {
    {SPRINTF, .args = {TYPE_CHARARRAY},
     .summary =
         "Formats values as java.util.Formatter does, with every conversion but `%a` and `%h`."},
    {SPRINTF, .args = {TYPE_CHARARRAY, TYPE_ANY}, .variadic = true},
};

const FunctionFamily string_format_functions = {.title = "Strings", FAMILY_ROWS(functions)};
