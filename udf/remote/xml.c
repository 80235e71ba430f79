#include "xml.h"

#include <string.h>

XmlNode *xml_parse(const RemoteText *text)
{
    int options = XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
    /* S3 sends spaces first, to keep a slow request alive. */
    size_t blank = strspn(text_of(text), " \r\n");
    xmlDoc *document =
        xmlReadMemory(text_of(text) + blank, (int)(text->length - blank), NULL, NULL, options);
    return document ? xmlDocGetRootElement(document) : NULL;
}

void xml_free(XmlNode *root)
{
    if (root)
        xmlFreeDoc(root->doc);
}

bool xml_is(const XmlNode *node, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

static XmlNode *first_named(XmlNode *node, const char *name)
{
    while (node && !xml_is(node, name))
        node = node->next;
    return node;
}

XmlNode *xml_child(const XmlNode *node, const char *name)
{
    return node ? first_named(node->children, name) : NULL;
}

XmlNode *xml_next(const XmlNode *node)
{
    return node ? first_named(node->next, (const char *)node->name) : NULL;
}

const char *xml_attribute(const XmlNode *node, const char *name)
{
    const xmlAttr *found = xmlHasProp(node, (const xmlChar *)name);
    return found && found->children && found->children->content
               ? (const char *)found->children->content
               : "";
}

const char *xml_text(const XmlNode *node, const char *name)
{
    const XmlNode *child = xml_child(node, name);
    for (child = child ? child->children : NULL; child; child = child->next) {
        if (child->type == XML_TEXT_NODE && child->content)
            return (const char *)child->content;
    }
    return "";
}
