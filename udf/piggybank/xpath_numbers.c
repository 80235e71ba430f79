#include "xpath_numbers.h"

#include <libxml/xpathInternals.h>
#include <math.h>

/* ---- Reading ---- */

/* libxml2 adds a number's fraction to its whole part, which reads 1.14 as 1.1400000000000001.
 * Frees `text`. */
static double read_exactly(xmlChar *text)
{
    double number = xmlXPathCastStringToNumber(text);
    if (text && isfinite(number))
        number = strtod((const char *)text, NULL);
    xmlFree(text);
    return number;
}

/* The expression goes on with libxml2's number, which equals the same digits written in the path.
 * The exact one takes its place only if it is written as text. */
static void call_and_note(xmlXPathParserContext *parser, int count, xmlXPathFunction function,
                          int most_nodes)
{
    XPathNumbers *numbers = parser->context->funcLookupData;
    xmlXPathObject *argument = count == 1 ? parser->value : NULL;
    bool has_nodes = argument && argument->type == XPATH_NODESET;
    double exact = 0;
    if (has_nodes) {
        xmlNodeSet *nodes = argument->nodesetval;
        xmlXPathNodeSetSort(nodes);
        for (int i = 0; i < xmlXPathNodeSetGetLength(nodes) && i < most_nodes; i++)
            exact += read_exactly(xmlXPathCastNodeToString(nodes->nodeTab[i]));
    } else if (argument) {
        exact = read_exactly(xmlXPathCastToString(argument));
    }
    bool has_text = has_nodes || (argument && argument->type == XPATH_STRING);
    function(parser, count);
    if (has_text && parser->value && parser->value->type == XPATH_NUMBER) {
        numbers->rough = parser->value->floatval;
        numbers->exact = exact;
    }
}

static void noting_sum(xmlXPathParserContext *parser, int count)
{
    call_and_note(parser, count, xmlXPathSumFunction, INT32_MAX);
}

static void noting_number(xmlXPathParserContext *parser, int count)
{
    call_and_note(parser, count, xmlXPathNumberFunction, 1);
}

/* ---- Writing ---- */

/* All the digits that tell it from its neighbours, and no exponent. */
TrValue xpath_number_text(const XPathNumbers *numbers, double number)
{
    TrCall *call = numbers->call;
    number = number == numbers->rough ? numbers->exact : number;
    const char *shortest = tr_c_string(call, tr_double(number == 0 ? 0 : number));
    const char *point = strchr(shortest, '.');
    if (!point)
        return tr_string(call, shortest); /* NaN or an infinity. */
    int sign = shortest[0] == '-';
    int fraction = (int)strcspn(point + 1, "E");
    int exponent = point[1 + fraction] ? (int)strtol(point + 2 + fraction, NULL, 10) : 0;
    fraction -= fraction == 1 && point[1] == '0';
    int whole = (int)(point - shortest);
    if (exponent < 0)
        return tr_printf(call, "%.*s0.%.*d%c%.*s", sign, shortest, -exponent - 1, 0, shortest[sign],
                         fraction, point + 1);
    if (exponent >= fraction)
        return tr_printf(call, "%.*s%.*s%.*d", whole, shortest, fraction, point + 1,
                         exponent - fraction, 0);
    return tr_printf(call, "%.*s%.*s.%.*s", whole, shortest, exponent, point + 1,
                     fraction - exponent, point + 1 + exponent);
}

/* Turns the numbers among a function's arguments into text, where they lie on the stack. */
static void write_arguments(xmlXPathParserContext *parser, int count)
{
    const XPathNumbers *numbers = parser->context->funcLookupData;
    for (int i = 1; i <= count && i <= parser->valueNr; i++) {
        xmlXPathObject *argument = parser->valueTab[parser->valueNr - i];
        if (argument->type != XPATH_NUMBER)
            continue;
        TrValue text = xpath_number_text(numbers, argument->floatval);
        argument->stringval = xmlStrndup((const xmlChar *)text.as.text, (int)text.length);
        if (argument->stringval)
            argument->type = XPATH_STRING;
        else
            tr_fail(numbers->call, "out of memory");
    }
}

static void writing_string(xmlXPathParserContext *parser, int count)
{
    write_arguments(parser, count);
    xmlXPathStringFunction(parser, count);
}

static void writing_concat(xmlXPathParserContext *parser, int count)
{
    write_arguments(parser, count);
    xmlXPathConcatFunction(parser, count);
}

/* ---- Standing in for libxml2's functions ---- */

/* Since version 2.14, libxml2 lets no function of its own be replaced. So a stand-in has the same
 * name with a capital, and the path is made to call that. */
static const struct StandIn {
    const char *name;
    xmlXPathFunction function;
} stand_ins[] = {
    { "Sum", noting_sum },
    { "Number", noting_number },
    { "String", writing_string },
    { "Concat", writing_concat },
    { 0 },
};

void xpath_numbers_redirect(char *name, size_t length)
{
    for (const struct StandIn *row = stand_ins; row->name; row++) {
        if (strlen(row->name) == length && name[0] == (row->name[0] | 0x20) &&
            memcmp(name + 1, row->name + 1, length - 1) == 0)
            name[0] = row->name[0];
    }
}

static xmlXPathFunction look_up(void *numbers, const xmlChar *name, const xmlChar *space)
{
    (void)numbers;
    const struct StandIn *row = stand_ins;
    while (row->name && strcmp((const char *)name, row->name) != 0)
        row++;
    return space ? NULL : row->function;
}

void xpath_numbers_begin(XPathNumbers *numbers, TrCall *call, xmlXPathContext *context)
{
    *numbers = (XPathNumbers){ .call = call, .rough = NAN };
    xmlXPathRegisterFuncLookup(context, look_up, numbers);
}
