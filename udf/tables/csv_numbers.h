/* csv_numbers.h - numbers as a spreadsheet formats them: 1,234.5 or (7) or $12. */
#pragma once

#include "table.h"

/* What a value shows about its column. */
enum {
    HAS_VALUE = 1,
    HAS_MARK = 2,     /* A point or a comma. */
    HAS_BARE = 4,     /* A whole number with neither. */
    HAS_QUANTITY = 8, /* It is no code, address or list, as 123 456 or 101,102 may be. */
    HAS_SIGNS = 16,   /* A currency or percent sign, brackets, or a minus at the end. */
    HAS_CODE = 32,    /* A number would lose some of it, as with 007. */
    HAS_UNIT = 64,    /* As in 5 kg, which no style reads. */
};

/* Respells the text plainly and with a decimal point, in `room`, which is as long as the text.
 * False if it is no number with this decimal mark. Otherwise it adds to `traits`. */
bool number_unformat(TrValue *text, char decimal, char *room, unsigned *traits);
