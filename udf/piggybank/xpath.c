/* xpath.c - XPath and XPathAll, over libxml2. Nothing outside the given text is ever read: no DTD
 * is loaded, and no external entity is expanded. */
#include "xpath_numbers.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <libxml/xpathInternals.h>
#include <pthread.h>

#define PARSE_OPTIONS                                                                              \
    (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA |               \
     XML_PARSE_IGNORE_ENC)
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* The path is nearly always a constant, so the last one is kept compiled. */
typedef struct Query {
    xmlXPathContext *context;
    char *text;
    xmlXPathCompExpr *compiled;
    bool exhausted; /* libxml2 has run out of memory. */
    XPathNumbers numbers;
} Query;

#if LIBXML_VERSION >= 21200
typedef const xmlError ReportedError;
#else
typedef xmlError ReportedError;
#endif

static void note_error(void *query, ReportedError *error)
{
    ((Query *)query)->exhausted |=
        error->code == XML_ERR_NO_MEMORY || error->code == XML_XPATH_MEMORY_ERROR;
}

static void say_nothing(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

void xpath_open(TrCall *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    Query *query = open_state(call, sizeof *query, 0, 0);
    if (query && !(query->context = xmlXPathNewContext(NULL)))
        tr_fail(call, "out of memory");
}

void xpath_close(TrCall *call)
{
    Query *query = call->state;
    xmlXPathFreeCompExpr(query->compiled);
    xmlXPathFreeContext(query->context);
    free(query->text);
}

/* Outside quotes, redirects the calls that handle numbers, and if `plain` turns a:b into b. An axis
 * has two colons. */
static void rewrite_names(char *path, bool plain)
{
    char *out = path;
    char quote = 0;
    for (char *at = path; *at;) {
        size_t name = quote ? 0 : strspn(at, NAME_LETTERS);
        if (name > 0 && at[name + strspn(at + name, " ")] == '(')
            xpath_numbers_redirect(at, name);
        if (plain && name > 0 && at[name] == ':' && at[name + 1] != ':') {
            at += name + 1;
            continue;
        }
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        for (size_t i = 0; i < name || i == 0; i++)
            *out++ = *at++;
    }
    *out = '\0';
}

static void compile(TrCall *call, Query *query, TrValue path, bool plain)
{
    char *text = tr_alloc(call, path.length + 1);
    if (!text)
        return;
    memcpy(text, path.as.text, path.length);
    text[path.length] = '\0';
    rewrite_names(text, plain);
    if (query->text && strcmp(query->text, text) == 0)
        return;
    free(query->text);
    xmlXPathFreeCompExpr(query->compiled);
    query->text = strdup(text);
    query->exhausted |= !query->text;
    query->compiled = xmlXPathCtxtCompile(query->context, (const xmlChar *)text);
}

/* A prefix that the text does not declare is a part of the name. */
static void drop_namespace(xmlNode *node)
{
    xmlSetNs(node, NULL);
    const xmlChar *colon = xmlStrchr(node->name, ':');
    if (colon)
        xmlNodeSetName(node, colon + 1);
}

/* Takes the namespaces off, or else makes their prefixes known. The parser limits the depth. */
static void handle_namespaces(xmlXPathContext *context, xmlNode *element, bool plain)
{
    for (; element; element = xmlNextElementSibling(element)) {
        for (const xmlNs *space = element->nsDef; !plain && space; space = space->next) {
            if (space->prefix && !xmlXPathNsLookup(context, space->prefix))
                xmlXPathRegisterNs(context, space->prefix, space->href);
        }
        if (plain)
            drop_namespace(element);
        for (xmlAttr *attribute = element->properties; plain && attribute;
             attribute = attribute->next)
            drop_namespace((xmlNode *)attribute);
        handle_namespaces(context, xmlFirstElementChild(element), plain);
    }
}

/* Frees `text`. */
static TrValue take_text(TrCall *call, xmlChar *text)
{
    TrValue value =
        text ? tr_text(call, (const char *)text, strlen((const char *)text)) : tr_null();
    xmlFree(text);
    return value;
}

static TrValue first_text(TrCall *call, xmlXPathObject *found)
{
    const Query *query = call->state;
    if (found->type == XPATH_NUMBER)
        return xpath_number_text(&query->numbers, found->floatval);
    return take_text(call, xmlXPathCastToString(found));
}

/* The texts of a node's children, with ", " between them; of a child element, its first text. */
static TrValue children_text(TrCall *call, const xmlNode *node)
{
    if (node->type != XML_ELEMENT_NODE && node->type != XML_ATTRIBUTE_NODE)
        return tr_null();
    xmlChar *joined = NULL;
    for (const xmlNode *child = node->children; child; child = child->next) {
        const xmlNode *text = child->type == XML_ELEMENT_NODE ? child->children : child;
        if (!text || (text == child && child->type != XML_TEXT_NODE))
            continue;
        joined = xmlStrcat(joined, (const xmlChar *)(joined ? ", " : ""));
        joined = xmlStrcat(joined, text->type == XML_TEXT_NODE ? text->content : NULL);
    }
    return take_text(call, joined);
}

static TrValue all_texts(TrCall *call, xmlXPathObject *found)
{
    size_t count = (size_t)xmlXPathNodeSetGetLength(found->nodesetval);
    TrValue *texts = tr_alloc(call, count * sizeof *texts);
    if (!texts || found->type != XPATH_NODESET)
        return tr_null();
    for (size_t i = 0; i < count; i++)
        texts[i] = children_text(call, found->nodesetval->nodeTab[i]);
    return tuple_of(texts, count);
}

/* The same text with each byte that is not UTF-8 read as Latin-1; null if it has no such byte. */
static TrValue mend_encoding(TrCall *call, TrValue text)
{
    char *mended = tr_alloc(call, 2 * (size_t)text.length + 1);
    size_t length = 0;
    for (size_t at = 0; mended && at < text.length;) {
        const unsigned char *bytes = (const unsigned char *)text.as.text + at;
        int size = text.length - at < 4 ? (int)(text.length - at) : 4;
        bool is_lead = *bytes < 0x80 || (*bytes >= 0xC2 && *bytes <= 0xF4);
        if (is_lead && xmlGetUTF8Char(bytes, &size) >= 0) {
            memcpy(mended + length, bytes, (size_t)size);
            length += (size_t)size;
            at += (size_t)size;
        } else {
            mended[length++] = (char)(0xC0 | *bytes >> 6);
            mended[length++] = (char)(0x80 | (*bytes & 0x3F));
            at++;
        }
    }
    return length > text.length && length <= INT32_MAX ? bytes_between(mended, mended + length)
                                                       : tr_null();
}

static xmlDoc *parse(TrValue text)
{
    return xmlReadMemory(text.as.text, (int)text.length, NULL, "UTF-8", PARSE_OPTIONS);
}

/* An element has lost its file's declaration, so the encoding of other bytes cannot be known. */
static xmlDoc *read_document(TrCall *call, TrValue text)
{
    static const TrCause latin1 = {
        .text = "XML that is not UTF-8 was read as Latin-1",
        .hint = "Convert the file first, as with iconv -f ISO-8859-1 -t UTF-8.",
    };
    xmlDoc *document = parse(text);
    TrValue mended = document ? tr_null() : mend_encoding(call, text);
    if (mended.type != TR_NULL && (document = parse(mended)))
        tr_count(call, &latin1, text);
    return document;
}

static TrValue evaluate(TrCall *call, const TrValue *args,
                        TrValue (*convert)(TrCall *, xmlXPathObject *))
{
    Query *query = call->state;
    xmlSetGenericErrorFunc(NULL, say_nothing); /* Each thread has its own two handlers. */
    xmlSetStructuredErrorFunc(query, note_error);
    bool plain = call->arg_count < 4 || args[3].type == TR_NULL || args[3].as.integer;
    compile(call, query, args[1], plain);
    xmlDoc *document = read_document(call, args[0]);
    xmlXPathObject *found = NULL;
    if (document && query->compiled) {
        xmlXPathRegisteredNsCleanup(query->context);
        handle_namespaces(query->context, xmlDocGetRootElement(document), plain);
        query->context->doc = document;
        query->context->node = (xmlNode *)document;
        xpath_numbers_begin(&query->numbers, call, query->context);
        found = xmlXPathCompiledEval(query->compiled, query->context);
    }
    TrValue result = found ? convert(call, found) : tr_null();
    if (query->exhausted)
        tr_fail(call, "out of memory");
    else if (!document)
        tr_warn(call, "text that is not well-formed XML gave null", args[0]);
    else if (!found)
        tr_warn(call, "a path that is not valid XPath gave null", args[1]);
    xmlXPathFreeObject(found);
    xmlFreeDoc(document);
    xmlResetLastError();
    xmlSetStructuredErrorFunc(NULL, NULL);
    return result;
}

TrValue xpath_first(TrCall *call, const TrValue *args)
{
    return evaluate(call, args, first_text);
}

TrValue xpath_all(TrCall *call, const TrValue *args)
{
    return evaluate(call, args, all_texts);
}
