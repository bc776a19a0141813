/* XMLLoader: each element of a given name, as its raw text without line breaks. */
#include "exec/base/ascii.h"
#include "exec/context/warnings.h"
#include "exec/formats/reader.h"
#include "exec/text/bytes.h"
#include "exec/types/utf8.h"

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static Status configure(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 1, 1));
    Str name = str_of(setup->args.items[0]);
    if (name.len == 0 || strpbrk(name.bytes, " \t\r\n<>/=\"'&"))
        return FAIL(setup->err, "XMLLoader takes the name of an element, such as 'page', not '%s'",
                    name.bytes);
    NEED(loader->options = arena_copy(setup->arena, &name, sizeof name));
    return STATUS_OK;
}

typedef struct {
    size_t start, end;
    int step; /* in depth: 1 for an opening tag, -1 for a closing one, 0 for one that is both */
} Tag;

/* The next whole tag of this name, at or after `from`. */
static bool find_tag(Str text, size_t from, Str name, Tag *tag)
{
    for (size_t at = from; (at = padded_find(text, at, name)) != NOT_FOUND; at++) {
        size_t after = at + name.len, start = at;
        if (after == text.len ||
            !(is_space(text.bytes[after]) || text.bytes[after] == '>' || text.bytes[after] == '/'))
            continue;
        while (start > from && is_space(text.bytes[start - 1]))
            start--;
        bool closes = start > from && text.bytes[start - 1] == '/';
        start -= closes;
        if (start == from || text.bytes[start - 1] != '<')
            continue;
        const char *end = text.bytes[after] == '>'
                              ? text.bytes + after
                              : memchr(text.bytes + after, '>', text.len - after);
        if (!end)
            return false;
        *tag = (Tag){start - 1, (size_t)(end + 1 - text.bytes), closes ? -1 : end[-1] != '/'};
        return true;
    }
    return false;
}

/* The next outermost element. If there is none, `*element` starts at one that is not closed, or
 * else is empty. */
static bool find_element(Str text, size_t *at, Str name, Str *element)
{
    *element = str_slice(text, text.len, text.len);
    int64_t depth = 0;
    for (Tag tag; find_tag(text, *at, name, &tag);) {
        *at = tag.end;
        if (depth == 0 && tag.step < 0)
            continue;
        if (depth == 0)
            *element = str_slice(text, tag.start, text.len);
        if ((depth += tag.step) == 0) {
            element->len -= text.len - tag.end;
            return true;
        }
    }
    return false;
}

static Status cut(Cutter *cutter, Str bytes, size_t *len)
{
    Str element;
    size_t at = 0;
    while (find_element(bytes, &at, *(const Str *)cutter->options, &element))
        continue;
    /* A tag that has not ended yet may be the start of an element, even with a `<` inside it. */
    const char *last_end = memrchr(bytes.bytes + at, '>', bytes.len - at);
    at = last_end ? (size_t)(last_end - bytes.bytes) : at;
    const char *end = element.len ? element.bytes : memchr(bytes.bytes + at, '<', bytes.len - at);
    *len = end ? (size_t)(end - bytes.bytes) : bytes.len;
    return STATUS_OK;
}

/* A break that is all that parts a tag's name and attributes becomes a space. */
static Str join_lines(const ByteSet *breaks, Str text, char *start)
{
    char *to = start;
    const char *examined = start;
    bool is_in_tag = false;
    for (size_t at = 0; at < text.len;) {
        size_t end = byte_set_find(MASKS_BASELINE, breaks, text, at);
        to = str_copy_padded(to, str_slice(text, at, end));
        for (at = end; at < text.len && byte_set_has(breaks, text.bytes[at]);)
            at++;
        if (at == text.len || is_space(text.bytes[at]) || is_space(to[-1]) || to[-1] == '>')
            continue;
        for (; examined < to; examined++)
            is_in_tag = *examined == '<' || (is_in_tag && *examined != '>');
        if (is_in_tag)
            *to++ = ' ';
    }
    return (Str){start, (size_t)(to - start)};
}

static Status read_elements(Scan *scan, char *bytes, size_t len)
{
    Str text = {bytes, len}, element;
    ByteSet breaks = {.bits = {1 << '\n' | 1 << '\r'}};
    byte_set_prepare(&breaks);
    bool is_ascii = utf8_is_ascii(text), has_more = true;
    for (size_t at = 0; has_more;) {
        Vector *column;
        NEED(column = vector_new(scan->arena, type_of(TYPE_BYTEARRAY), scan->batch_rows));
        column->is_ascii = is_ascii;
        size_t count = 0;
        while (count < scan->batch_rows &&
               (has_more = find_element(text, &at, *(const Str *)scan->options, &element))) {
            if (byte_set_find(MASKS_BASELINE, &breaks, element, 0) < element.len) {
                char *room;
                NEED(room = arena_alloc(scan->arena, element.len + PADDING));
                element = join_lines(&breaks, element, room);
            }
            ((Str *)column->values)[count++] = element;
        }
        column->count = count;
        TRY(scan_emit_fields(scan, &(const Vector *){column}, 1, count));
    }
    if (element.len)
        warn_about(scan->cx->warnings,
                   "elements were not closed by the end of their file, and were skipped", element);
    return STATUS_OK;
}

const FormatReader xml_reader = {
    .names = {"org.apache.pig.piggybank.storage.XMLLoader"},
    .yields = YIELDS_BYTES,
    .configure = configure,
    .cut = cut,
    .read = read_elements,
};
