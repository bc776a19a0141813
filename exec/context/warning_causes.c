/* Guessing why a field did not convert, from what its text looks like. */
#include "exec/context/warning_causes.h"

#include <ctype.h>
#include <strings.h>

#include "exec/types/utf8.h"

static size_t count_among(Str text, const char *set)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.bytes[i] != '\0' && strchr(set, text.bytes[i]) != nullptr;
    return count;
}

static bool is_made_of(Str text, const char *set)
{
    return count_among(text, set) == text.len;
}

static bool is_null_marker(Str text)
{
    static const char *const markers[] = {"\\N", "null", "NA", "N/A", "#N/A", "none", "nil", "-"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (text.len == strlen(markers[i]) && strncasecmp(text.bytes, markers[i], text.len) == 0)
            return true;
    return false;
}

static bool is_utf16(Str text)
{
    return memchr(text.bytes, '\0', text.len) != nullptr;
}

static const char *cause_of_bad_number(Str text)
{
    if (count_among(text, "0123456789") == 0)
        return nullptr;
    size_t points = count_among(text, ".");
    if (is_made_of(text, "0123456789+-.") && points <= 1) {
        if (count_among(str_slice(text, 1, text.len), "+-"))
            return nullptr;
        return points ? "a decimal point, or too large for its type" : "too large for its type";
    }
    if (is_made_of(text, "0123456789+-., ") && count_among(text, ",") == 1)
        return "a decimal comma, a thousands separator, or the wrong field separator";
    if (is_made_of(text, "0123456789+-.' \xC2\xA0\xE2\x80\xAF"))
        return "a thousands separator or a space within the number";
    if (is_made_of(text, "0123456789+-., $%()\xE2\x82\xAC\xC2\xA3\xA5") &&
        !is_made_of(text, "0123456789+-., "))
        return "a currency or percent sign, or brackets for a minus";
    return nullptr;
}

const char *cause_of_failed_cast(Str text, TypeKind wanted)
{
    if (text.len == 0)
        return nullptr;
    if (is_utf16(text) || !utf8_is_valid(text))
        return cause_of_invalid_utf8(text);
    if (text.bytes[0] == '"' || text.bytes[text.len - 1] == '"')
        return "quoted CSV, which CSVExcelStorage reads";
    if (is_null_marker(text))
        return "a marker for a missing value";
    if (wanted == TYPE_TUPLE || wanted == TYPE_BAG || wanted == TYPE_MAP)
        return "not in Pig's form, as in (a,b), {(a),(b)} and [key#value]";

    bool is_number = wanted != TYPE_BOOLEAN && wanted != TYPE_DATETIME;
    const char *cause = is_number ? cause_of_bad_number(text) : nullptr;
    if (cause)
        return cause;
    if (count_among(text, "\t,;|\1"))
        return "the wrong field separator";
    if (wanted == TYPE_DATETIME)
        return "not an ISO 8601 date; load it as chararray and give ToDate a pattern";
    return wanted == TYPE_BOOLEAN ? "only true and false are booleans" : nullptr;
}

const char *cause_of_invalid_utf8(Str text)
{
    return is_utf16(text) ? "UTF-16 or binary data; convert the file to UTF-8"
                          : "another encoding, such as Windows-1252; convert the file to UTF-8";
}

bool text_is_like_name(Str text)
{
    size_t start = text.len > 0 && text.bytes[0] == '"';
    return start < text.len && !is_null_marker(text) &&
           (isalpha((uint8_t)text.bytes[start]) || (uint8_t)text.bytes[start] >= 0x80);
}
