/* xpath_numbers.h - numbers as XPath 1.0 writes them. Left alone, libxml2 keeps 15 digits and may
 * write an exponent. */
#ifndef TROTTER_PIGGYBANK_XPATH_NUMBERS_H
#define TROTTER_PIGGYBANK_XPATH_NUMBERS_H

#include "piggybank.h"

#include <libxml/xpath.h>

typedef struct XPathNumbers {
    TrCall *call;
    /* What libxml2 made of the latest sum() or number(), and the same from digits read exactly. */
    double rough;
    double exact;
} XPathNumbers;

/* For the name of each function that a path calls, before the path is compiled. */
void xpath_numbers_redirect(char *name, size_t length);
/* Before each evaluation. `context` borrows `numbers`. */
void xpath_numbers_begin(XPathNumbers *numbers, TrCall *call, xmlXPathContext *context);
/* For a number that the evaluation gave. */
TrValue xpath_number_text(const XPathNumbers *numbers, double number);

#endif
