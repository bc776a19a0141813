#include "server/cli/properties.h"

#include <stdlib.h>
#include <unistd.h>

#include "exec/base/ascii.h"
#include "exec/types/utf8.h"
#include "server/cli/text_file.h"

Status properties_add(Arena *arena, const char *assignment, PropertyList *properties)
{
    size_t length = strcspn(assignment, "=");
    Property property = {arena_text(arena, (Str){assignment, length}),
                         assignment + length + (assignment[length] == '=')};
    NEED(property.key);
    return LIST_PUSH(arena, properties, property);
}

const char *properties_get(PropertyList properties, const char *key)
{
    return settings_get(&(Settings){.properties = {properties.items, properties.count, 0}}, key);
}

static void skip_any(TextCursor *cursor, const char *characters)
{
    while (cursor_peek(cursor) && strchr(characters, cursor_peek(cursor)))
        cursor->at++;
}

static uint32_t take_code_unit(TextCursor *cursor)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4 && ascii_digit_value(cursor_peek(cursor)) < 16; i++)
        unit = unit * 16 + (uint32_t)ascii_digit_value(*cursor->at++);
    return unit;
}

/* What follows a backslash. */
static void take_escape(TextCursor *cursor, Buffer *out)
{
    static const char letters[] = "tnrf", meanings[] = "\t\n\r\f";
    char letter = *cursor->at++;
    if (letter == '\r' || letter == '\n') {
        if (letter == '\r')
            cursor_take(cursor, '\n');
        skip_any(cursor, " \t\f");
    } else if (letter == 'u') {
        uint32_t code = take_code_unit(cursor);
        TextCursor ahead = *cursor;
        if (cursor_take_text(&ahead, STR("\\u")) && utf16_join(&code, take_code_unit(&ahead)))
            *cursor = ahead;
        else if (code >= 0xD800 && code <= 0xDFFF)
            code = '?'; /* as Java writes half a character */
        char bytes[UTF8_MAX_BYTES];
        buffer_append(out, (Str){bytes, (size_t)(utf8_put(bytes, code) - bytes)});
    } else {
        const char *known = strchr(letters, letter);
        buffer_put(out, known ? meanings[known - letters] : letter);
    }
}

static const char *take_until(Arena *arena, TextCursor *cursor, const char *stops)
{
    Buffer out = {.budget = arena->budget};
    while (cursor_peek(cursor) && !strchr(stops, cursor_peek(cursor))) {
        if (!cursor_take(cursor, '\\'))
            buffer_put(&out, *cursor->at++);
        else if (!cursor_is_done(cursor))
            take_escape(cursor, &out);
    }
    return buffer_finish(&out, arena);
}

Status properties_parse(Arena *arena, Str text, PropertyList *properties)
{
    TextCursor cursor = cursor_of(text);
    for (skip_any(&cursor, " \t\f\r\n"); cursor_peek(&cursor); skip_any(&cursor, " \t\f\r\n")) {
        if (strchr("#!", cursor_peek(&cursor))) {
            Str rest = cursor_rest(&cursor);
            cursor.at += text_take_line(&rest).len;
            continue;
        }
        Property property;
        NEED(property.key = take_until(arena, &cursor, "=: \t\f\r\n"));
        skip_any(&cursor, " \t\f");
        if (cursor_take(&cursor, '=') || cursor_take(&cursor, ':'))
            skip_any(&cursor, " \t\f");
        NEED(property.value = take_until(arena, &cursor, "\r\n"));
        TRY(LIST_PUSH(arena, properties, property));
    }
    return STATUS_OK;
}

/* nullptr unless the file is there. */
static const char *existing(Arena *arena, const char *folder, const char *name)
{
    const char *path = folder ? path_join(arena, folder, name) : nullptr;
    return path && access(path, F_OK) == 0 ? path : nullptr;
}

Status properties_of_pig(Arena *arena, PropertyList *properties, Error *err)
{
    const char *installed = existing(arena, getenv("PIG_CONF_DIR"), "pig.properties");
    if (!getenv("PIG_CONF_DIR")) {
        installed = existing(arena, getenv("PIG_HOME"), "conf/pig.properties");
        installed = installed ? installed : existing(arena, "/etc/pig", "pig.properties");
        installed = installed ? installed : existing(arena, "/etc/pig", "conf/pig.properties");
    }
    const char *paths[] = {existing(arena, getenv("HOME"), ".pigrc"), installed};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Str text = STR("");
        if (paths[i])
            TRY(text_file_read(arena, paths[i], &text, err));
        TRY(properties_parse(arena, text, properties));
    }
    const char *given = getenv("PIG_OPTS");
    char *words = arena_text(arena, str_of(given ? given : ""));
    NEED(words);
    for (const char *word; (word = strsep(&words, " \t\n"));)
        if (strncmp(word, "-D", 2) == 0)
            TRY(properties_add(arena, word + 2, properties));
    return STATUS_OK;
}
