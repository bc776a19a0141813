/* XPath and XPathAll: on libxml2, unless xml_path.h can answer. Nothing outside the text is ever
 * read. */
#include <libxml/parserInternals.h>
#include <libxml/xpathInternals.h>
#include <limits.h>
#include <pthread.h>

#include "exec/base/library.h"
#include "exec/context/warnings.h"
#include "exec/functions/catalog.h"
#include "exec/functions/compiled.h"
#include "exec/functions/pieces.h"
#include "exec/text/xml_path.h"

/* clang-format off */
#define XML_SYMBOLS(X) \
    X(xmlInitParser) X(xmlFree) X(xmlSetGenericErrorFunc) \
    X(xmlNewParserCtxt) X(xmlFreeParserCtxt) X(xmlCtxtReadMemory) \
    X(xmlFreeDoc) X(xmlDocGetRootElement) X(xmlXPathNewContext) \
    X(xmlXPathFreeContext) X(xmlXPathRegisterNs) X(xmlXPathCtxtCompile) \
    X(xmlXPathFreeCompExpr) X(xmlXPathCompiledEval) X(xmlXPathFreeObject) \
    X(xmlXPathCastToString) X(xmlXPathContextSetCache)
/* clang-format on */
LIBRARY(xml, "libxml2.so.2", XML_SYMBOLS);

enum {
    PARSE_OPTIONS = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_COMPACT |
                    XML_PARSE_IGNORE_ENC,
    DOCUMENTS_PER_PARSER = 4096, /* a parser keeps every name that it has seen */
    MOST_STEPS = 100 * 1000 * 1000,
};

typedef struct {
    CompiledCache paths, plain_paths;
    xmlParserCtxt *parser;
    size_t parsed;
    xmlDoc *document;
    xmlXPathContext *context;
    xmlXPathObject *result;
    size_t expected;
} XmlState;

static void drop_result(XmlState *state)
{
    xml.xmlXPathFreeObject(state->result);
    xml.xmlFreeDoc(state->document);
    state->result = nullptr;
    state->document = nullptr;
}

static void release_state(void *resource)
{
    XmlState *state = resource;
    drop_result(state);
    xml.xmlXPathFreeContext(state->context);
    xml.xmlFreeParserCtxt(state->parser);
}

static void ignore_message(void *data, const char *format, ...)
{
    (void)data, (void)format;
}

/* Before each use, since the handler of messages is kept for each thread. */
static Status open_library(Call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    XmlState *state = call->state;
    if (!state->context) {
        TRY(library_load(&xml_library, "XPath", call->err));
        pthread_once(&once, xml.xmlInitParser);
        TRY(arena_defer(call->cx->lasting, release_state, state));
        NEED(state->context = xml.xmlXPathNewContext(nullptr));
        xml.xmlXPathContextSetCache(state->context, true, -1, 0);
    }
    xml.xmlSetGenericErrorFunc(nullptr, ignore_message);
    return STATUS_OK;
}

static void release_path(void *path)
{
    xml.xmlXPathFreeCompExpr(path);
}

static Status compile_path(Call *call, Arena *arena, Str text, void **made)
{
    *made =
        xml.xmlXPathCtxtCompile(((XmlState *)call->state)->context, (const xmlChar *)text.bytes);
    return *made ? arena_defer(arena, release_path, *made) : STATUS_OK;
}

/* Pig's XPathAll reads each plain name in a path as "any descendant of this name". */
static Status compile_descendants(Call *call, Arena *arena, Str text, void **made)
{
    if (text.len == 0 || text.bytes[0] == '/' || strpbrk(text.bytes, "@[(*|:"))
        return compile_path(call, arena, text, made);
    text.len -= text.bytes[text.len - 1] == '/';
    Buffer path = {.budget = arena->budget};
    buffer_append(&path, STR("//"));
    for (size_t i = 0; i < text.len; i++)
        buffer_append(&path, text.bytes[i] == '/' ? STR("//") : str_slice(text, i, i + 1));
    NEED(text.bytes = buffer_finish(&path, arena));
    return compile_path(call, arena, str_of(text.bytes), made);
}

static void forget_namespaces(xmlNode *node)
{
    for (; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE)
            continue;
        node->ns = nullptr;
        for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
            attribute->ns = nullptr;
        forget_namespaces(node->children);
    }
}

static Status parse(XmlState *state, Str text)
{
    drop_result(state);
    if (state->parsed++ % DOCUMENTS_PER_PARSER == 0) {
        xml.xmlFreeParserCtxt(state->parser);
        state->parser = xml.xmlNewParserCtxt();
    }
    NEED(state->parser);
    if (text.len <= INT_MAX)
        state->document = xml.xmlCtxtReadMemory(state->parser, text.bytes, (int)text.len, nullptr,
                                                nullptr, PARSE_OPTIONS);
    return STATUS_OK;
}

static Status give_null(Row *row, const char *warning, Str cause)
{
    warn_about(row->call->cx->warnings, warning, cause);
    return row_null(row);
}

/* Sets `state->result`, or else makes the row null. */
static Status evaluate(Row *row, Str text, Compile compile, Compile compile_with_namespaces)
{
    XmlState *state = row->call->state;
    bool has_namespaces =
        row->call->expr->args.count > 3 && !((const uint8_t *)row->args[3]->values)[row->index];
    TRY(open_library(row->call));
    TRY(compiled_select(&state->paths, row, 1, has_namespaces ? compile_with_namespaces : compile));
    TRY(parse(state, text));
    xmlDoc *document = state->document;
    if (!document)
        return give_null(row, "texts were not well-formed XML, and XPath gave null", text);
    /* Entities can name files, and can expand without bound. */
    if (document->intSubset && document->intSubset->entities)
        return give_null(
            row, "XML texts declared entities, which are not supported, and XPath gave null", text);

    xmlXPathContext *context = state->context;
    xmlNode *root = xml.xmlDocGetRootElement(document);
    for (const xmlNs *space = root->nsDef; space; space = space->next)
        if (space->prefix)
            xml.xmlXPathRegisterNs(context, space->prefix, space->href);
    if (!has_namespaces)
        forget_namespaces(root);
    context->doc = document;
    context->node = (xmlNode *)document;
    context->opLimit = MOST_STEPS;
    context->opCount = 0;
    state->result =
        state->paths.last ? xml.xmlXPathCompiledEval(state->paths.last, context) : nullptr;
    for (const xmlNs *space = root->nsDef; space; space = space->next)
        if (space->prefix)
            xml.xmlXPathRegisterNs(context, space->prefix, nullptr);
    return state->result
               ? STATUS_OK
               : give_null(row,
                           "XPath calls gave null for a path that is malformed or takes too long",
                           state->paths.last_text);
}

static Status compile_plain_path(Call *, Arena *arena, Str text, void **made)
{
    const XmlPath *path;
    TRY(xml_path_compile(arena, text, &path));
    *made = (void *)path;
    return STATUS_OK;
}

static inline Status first_text(Row *row, Str text, Str *out)
{
    XmlState *state;
    NEED(state = CALL_STATE(row->call, XmlState));
    TRY(compiled_select(&state->plain_paths, row, 1, compile_plain_path));
    char *room, *end;
    NEED(room = buffer_reserve(&row->scratch, text.len));
    if (state->plain_paths.last && (end = xml_path_find(state->plain_paths.last, text, room)))
        return text_copy(&row->text, (Str){room, (size_t)(end - room)}, out);
    TRY(evaluate(row, text, compile_path, compile_path));
    if (!state->result)
        return STATUS_OK;
    xmlChar *value;
    NEED(value = xml.xmlXPathCastToString(state->result));
    Status status = text_copy(&row->text, str_of((const char *)value), out);
    (*xml.xmlFree)(value);
    return status;
}
UNARY_CHECKED_KERNEL(first_text, Str, Str)

/* A node's own text and the first text of each element in it, joined by commas; nullptr `bytes` if
 * it has neither. */
static Status join_children(Arena *arena, const xmlNode *node, Str *out)
{
    Buffer text = {.budget = arena->budget};
    size_t parts = 0;
    for (const xmlNode *child = node->type == XML_NAMESPACE_DECL ? nullptr : node->children; child;
         child = child->next) {
        const xmlNode *part = child->type == XML_ELEMENT_NODE ? child->children : child;
        if (part && (part != child || part->type == XML_TEXT_NODE))
            buffer_printf(&text, "%s%s", parts++ ? ", " : "",
                          part->content ? (const char *)part->content : "");
    }
    *out = (Str){nullptr, text.len};
    if (parts)
        NEED(out->bytes = buffer_finish(&text, arena));
    return STATUS_OK;
}

static Status all_texts(MaskOps, Row *row, Str text, Pieces *pieces)
{
    XmlState *state = row->call->state;
    TRY(evaluate(row, text, compile_descendants, compile_path));
    if (!state->result || state->result->type != XPATH_NODESET)
        return row_null(row);
    const xmlNodeSet *nodes = state->result->nodesetval;
    for (int i = 0; nodes && i < nodes->nodeNr; i++) {
        Str joined;
        TRY(join_children(pieces->arena, nodes->nodeTab[i], &joined));
        pieces->has_nulls |= !joined.bytes;
        TRY(pieces_add(pieces, joined));
    }
    return STATUS_OK;
}

static Status xpath_all(Call *call, const Vector *const args[], Vector *out)
{
    XmlState *state;
    NEED(state = CALL_STATE(call, XmlState));
    /* A character reference can put any character in ASCII text. */
    Vector texts = *args[0];
    texts.is_ascii = false;
    const Vector *given[4] = {&texts};
    memcpy(given + 1, args + 1, (call->expr->args.count - 1) * sizeof *args);
    return pieces_run(MASKS_BASELINE, call, given, out, all_texts, &state->expected);
}

#define TEXT TYPE_CHARARRAY
#define XPATH "XPath", PIGGYBANK_EVALUATION ".xml", .result = TEXT, .run = first_text_vector
#define XPATH_ALL                                                                                  \
    "XPathAll", PIGGYBANK_EVALUATION ".xml", .result = TYPE_TUPLE, .bind = pieces_bind_untyped,    \
        .run = xpath_all

static const Function functions[] = {
    {XPATH, .args = {TEXT, TEXT},
     .summary =
         "The text of an XPath 1.0 expression's first match: empty if there is none, and null "
         "for malformed XML. Namespaces are ignored unless the fourth argument is false."},
    {XPATH, .args = {TEXT, TEXT, TYPE_BOOLEAN}},
    {XPATH, .args = {TEXT, TEXT, TYPE_BOOLEAN, TYPE_BOOLEAN}},
    {XPATH_ALL, .args = {TEXT, TEXT}, .summary = "A tuple with the text of every match."},
    {XPATH_ALL, .args = {TEXT, TEXT, TYPE_BOOLEAN}},
    {XPATH_ALL, .args = {TEXT, TEXT, TYPE_BOOLEAN, TYPE_BOOLEAN}},
};

const FunctionFamily xpath_functions = {.title = "Piggybank: URLs and XML", FAMILY_ROWS(functions)};
