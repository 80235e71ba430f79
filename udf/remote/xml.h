/* xml.h - the little of libxml2 that replies and Hadoop's files need. All accept a NULL node. */
#pragma once

#include "text.h"

#include <libxml/parser.h>

typedef xmlNode XmlNode;

XmlNode *xml_parse(const RemoteText *text); /* The root, or NULL. */
void xml_free(XmlNode *root);
bool xml_is(const XmlNode *node, const char *name);
XmlNode *xml_child(const XmlNode *node, const char *name);
XmlNode *xml_next(const XmlNode *node); /* The next sibling of its name. */
const char *xml_attribute(const XmlNode *node, const char *name); /* Or "". */
const char *xml_text(const XmlNode *node, const char *name);      /* Of that child, or "". */
