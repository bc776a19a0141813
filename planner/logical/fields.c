/* Finding the fields of a tuple by name, and saying why one is not there. */
#include <strings.h>

#include "planner/logical/checker.h"
#include "planner/script/near_name.h"

enum { MAX_LISTED_BYTES = 400 };

/* The fields whose names end alike, after any prefixes. */
typedef struct Namesake {
    size_t index;
    const struct Namesake *next;
} Namesake;

static Status namesakes_of(Checker *checker, const Type *tuple, const char *name,
                           const Namesake **first)
{
    NameTable *table = pointer_map_get(&checker->indexes, tuple);
    if (!table) {
        Namesake *all;
        NEED(table = ARENA_NEW(checker->arena, NameTable));
        NEED(all = ARENA_ARRAY(checker->arena, Namesake, tuple->width));
        for (size_t i = tuple->width; i-- > 0;) {
            if (!tuple->fields[i].name)
                continue;
            Str ending = str_of(name_last_part(tuple->fields[i].name));
            all[i] = (Namesake){i, name_table_get(table, ending)};
            TRY(name_table_set(checker->arena, table, ending, &all[i]));
        }
        TRY(pointer_map_put(checker->arena, &checker->indexes, tuple, table));
    }
    *first = name_table_get(table, str_of(name_last_part(name)));
    return STATUS_OK;
}

bool name_ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), wanted = strlen(ending);
    return length >= wanted + 2 && name[length - wanted - 1] == ':' &&
           strcmp(name + length - wanted, ending) == 0;
}

static bool is_same_name(const char *field, const char *name)
{
    return strcmp(field, name) == 0;
}

static bool is_ending_of(const char *field, const char *name)
{
    return name_ends_with(name, field);
}

static Status find_only(Checker *checker, const Type *tuple, const char *name, Position at,
                        bool (*matches)(const char *field, const char *name), size_t *index)
{
    const Namesake *candidate;
    TRY(namesakes_of(checker, tuple, name, &candidate));
    for (*index = NO_FIELD; candidate; candidate = candidate->next) {
        const char *field = tuple->fields[candidate->index].name;
        if (!matches(field, name))
            continue;
        if (*index == NO_FIELD)
            *index = candidate->index;
        else if (is_same_name(field, tuple->fields[*index].name))
            return FAIL_AT(checker->err, at, "'%s' is ambiguous: it could be $%zu or $%zu", name,
                           *index, candidate->index);
        else
            return FAIL_AT(checker->err, at, "'%s' is ambiguous: it could be %s or %s", name,
                           tuple->fields[*index].name, field);
    }
    return STATUS_OK;
}

Status field_find(Checker *checker, const Type *tuple, const char *name, Position at, size_t *index)
{
    TRY(find_only(checker, tuple, name, at, is_same_name, index));
    return *index == NO_FIELD ? find_only(checker, tuple, name, at, name_ends_with, index)
                              : STATUS_OK;
}

Status field_find_either_way(Checker *checker, const Type *tuple, const char *name, Position at,
                             size_t *index)
{
    TRY(field_find(checker, tuple, name, at, index));
    return *index == NO_FIELD ? find_only(checker, tuple, name, at, is_ending_of, index)
                              : STATUS_OK;
}

Status field_find_spelled(Checker *checker, const Type *tuple, Syntax *name, size_t *index)
{
    /* Pig calls what comes out of a nameless bag `null::x`, and scripts have come to say so. */
    const char *spellings[] = {name->renamed[0], name->renamed[1], name->text,
                               strcasecmp(name->text, "group") == 0 ? "group" : nullptr,
                               strncmp(name->text, "null::", 6) == 0 ? name->text + 6 : nullptr};
    *index = NO_FIELD;
    for (size_t i = 0; i < COUNT_OF(spellings) && *index == NO_FIELD; i++) {
        if (spellings[i])
            TRY(field_find(checker, tuple, spellings[i], name->at, index));
        if (*index != NO_FIELD)
            name->spelling = spellings[i];
    }
    return STATUS_OK;
}

/* ---- Messages ---- */

static const char *finish_text(Buffer *text, Arena *arena)
{
    const char *finished = buffer_finish(text, arena);
    return finished ? finished : "";
}

const char *type_in_words(Arena *arena, const Type *type)
{
    Buffer text = {.budget = arena->budget};
    buffer_printf(&text, "%s %s", type->kind == TYPE_INT ? "an" : "a", kind_name(type->kind));
    if (type->width || (type->kind == TYPE_BAG && type->element->width)) {
        buffer_put(&text, ' ');
        type_describe(type, &text);
    }
    if (text.len > MAX_LISTED_BYTES) {
        text.len = MAX_LISTED_BYTES;
        buffer_append(&text, STR("..."));
    }
    return finish_text(&text, arena);
}

static const char *list_fields(Arena *arena, const Type *tuple)
{
    Buffer text = {.budget = arena->budget};
    size_t i = 0;
    for (; i < tuple->width && text.len < MAX_LISTED_BYTES; i++) {
        buffer_printf(&text, "%s", i ? ", " : "");
        if (tuple->fields[i].name)
            buffer_printf(&text, "%s", tuple->fields[i].name);
        else
            buffer_printf(&text, "$%zu", i);
    }
    if (i < tuple->width)
        buffer_printf(&text, " and %zu more", tuple->width - i);
    return finish_text(&text, arena);
}

/* A field one level down, as after a GROUP, is a likelier meaning than a slip of the pen. */
static Status suggest_field(Checker *checker, const Type *tuple, const char *name,
                            const char **suggestion)
{
    NearName near = near_name_start(str_of(name_last_part(name)));
    for (size_t i = 0; i < tuple->width; i++) {
        Field field = tuple->fields[i];
        if (!field.name)
            continue;
        const Namesake *inside;
        TRY(namesakes_of(checker, field.type->kind == TYPE_BAG ? field.type->element : field.type,
                         name, &inside));
        if (inside) {
            NEED(*suggestion = arena_printf(checker->arena, "%s.%s", field.name, name));
            return STATUS_OK;
        }
        near_name_offer(&near, field.name);
    }
    *suggestion = near.nearest;
    return STATUS_OK;
}

static Status refuse_name(Checker *checker, const Type *tuple, const char *owner,
                          const Syntax *name)
{
    if (type_is_open(tuple))
        return FAIL_AT(checker->err, name->at,
                       "%s has no schema, so it has no field '%s'; use a position such as $0, or "
                       "name its fields with AS",
                       owner, name->text);
    const char *suggestion, *fields = list_fields(checker->arena, tuple);
    TRY(suggest_field(checker, tuple, name->text, &suggestion));
    if (suggestion)
        return FAIL_AT(checker->err, name->at,
                       "%s has no field '%s'; did you mean '%s'? Its fields are %s", owner,
                       name->text, suggestion, fields);
    return FAIL_AT(checker->err, name->at, "%s has no field '%s'; its fields are %s", owner,
                   name->text, fields);
}

Status field_require(Checker *checker, const Type *tuple, const char *owner, Syntax *column,
                     size_t *index)
{
    owner = owner ? owner : "the input";
    if (column->kind == SYNTAX_NAME) {
        TRY(field_find_spelled(checker, tuple, column, index));
        return *index == NO_FIELD ? refuse_name(checker, tuple, owner, column) : STATUS_OK;
    }
    *index = column->index;
    if (type_is_open(tuple) || *index < tuple->width)
        return STATUS_OK;
    return FAIL_AT(checker->err, column->at, "%s has no $%zu: it ends at $%zu. Its fields are %s",
                   owner, *index, tuple->width - 1, list_fields(checker->arena, tuple));
}

/* ---- Making rows ---- */

Status fields_append(Arena *arena, FieldList *fields, const Type *tuple, const char *prefix)
{
    for (size_t i = 0; i < tuple->width; i++) {
        Field field = tuple->fields[i];
        if (prefix && field.name)
            NEED(field.name = arena_printf(arena, "%s::%s", prefix, field.name));
        TRY(LIST_PUSH(arena, fields, field));
    }
    return STATUS_OK;
}

const Type *list_type_with(Arena *arena, const Type *list, const Type *tuple)
{
    const Type *element = list ? list->element : nullptr;
    for (size_t i = 0; i < (tuple->element ? 1 : tuple->width); i++) {
        const Type *type = tuple->element ? tuple->element : tuple->fields[i].type;
        bool agrees = !type_is_nested(type) && (!element || type_equal(element, type));
        element = agrees ? type : type_of(TYPE_ANY);
    }
    return type_open_tuple(arena, element ? element : type_of(TYPE_ANY));
}
