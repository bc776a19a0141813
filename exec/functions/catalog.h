/* Every built-in function. Each file of functions defines one family and has a line in families.h:
 *
 *     const FunctionFamily text_case_functions = {.title = "Strings", FAMILY_ROWS(functions)};
 */
#pragma once

#include "exec/expr/function.h"

#define BUILTIN_PACKAGE "org.apache.pig.builtin"
#define PIGGYBANK_EVALUATION "org.apache.pig.piggybank.evaluation"
#define DATAFU_BAGS "datafu.pig.bags"
#define PIGGYBANK_MATH PIGGYBANK_EVALUATION ".math"
#define PIGGYBANK_STRING PIGGYBANK_EVALUATION ".string"
#define PIGGYBANK_LOGS PIGGYBANK_EVALUATION ".util.apachelogparser"

/* Another name for all the overloads of a function. */
typedef struct {
    const char *name;
    const char *package; /* nullptr for BUILTIN_PACKAGE */
    const char *target;  /* short if it is in BUILTIN_PACKAGE, else full */
} FunctionAlias;

typedef struct {
    const char *title; /* its section of the function reference, which families may share; nullptr
                          for operations */
    const Function *functions;
    size_t count;
    const FunctionAlias *aliases;
    size_t alias_count;
} FunctionFamily;

#define FAMILY_ROWS(array) .functions = (array), .count = COUNT_OF(array)
#define FAMILY_ALIASES(array) .aliases = (array), .alias_count = COUNT_OF(array)

/* In the order of the reference, ended by nullptr. */
extern const FunctionFamily *const catalog_families[];

typedef LIST(const Function *) FunctionList;

/* The overloads of a name; none if it is unknown. A short name has those of the first package
 * in the property udf.import.list that knows it, and then those of BUILTIN_PACKAGE. `settings` may
 * be nullptr. */
Status catalog_find(Arena *arena, const Settings *settings, const char *name, FunctionList *found);
Status catalog_find_operation(Arena *arena, Operation operation, FunctionList *found);

/* The known name that was most likely meant, as a script would have to write it, or nullptr. */
const char *catalog_near_name(Arena *arena, const char *name);

static inline const char *function_package(const Function *function)
{
    return function->package ? function->package : BUILTIN_PACKAGE;
}

/* The number of parameters, where one that repeats counts once. */
static inline size_t function_arity(const Function *function)
{
    size_t arity = 0;
    while (arity < COUNT_OF(function->args) && function->args[arity] != TYPE_NULL)
        arity++;
    return arity;
}

/* Such as `SUBSTRING(chararray, int, int)`. */
void function_describe(const Function *function, Buffer *out);
