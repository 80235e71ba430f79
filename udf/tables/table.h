/* table.h - what CSV() and JSON() share: the look at the input, errors that name a line, numbers,
 * and the names that are stored. */
#pragma once

#include <trotter/io.h>

#define LOOK_SIZE ((size_t)64 << 20) /* The bytes of input that settle a schema. */

static inline TrValue text_between(const char *start, const char *end)
{
    return (TrValue){ .type = TR_CHARARRAY, .length = (uint32_t)(end - start), .as.text = start };
}

static inline bool text_is(TrValue text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.as.text, word, text.length) == 0;
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

TrValue text_replace(TrCall *call, TrValue text, char old, char new); /* In a copy. */

/* Zeroed memory from tr_alloc for one item more than `count`, or NULL. */
void *table_allocate(TrCall *call, size_t count, size_t size);
/* Makes room for `count` items in a block from malloc. False after failing the call. */
bool table_reserve(TrCall *call, void *block, size_t *capacity, size_t count, size_t size);

/* Fails the call with the file, the line that holds `at`, and the message. */
__attribute__((format(printf, 4, 5))) void table_fail(TrCall *call, TrScan *scan, const char *at,
                                                      const char *format, ...);
/* Fails the call, with the hint, unless the block is UTF-8. */
bool table_check_utf8(TrCall *call, TrScan *scan, const TrBlock *block, const char *hint);
int table_shown_length(TrValue text); /* How much of a value an error shows. */

/* A decimal number, taken apart. */
typedef struct Number {
    uint64_t digits; /* Without the point. Meaningless if there are more than 19. */
    size_t count;    /* Of digits. */
    size_t whole;    /* Those before the point. */
    int exponent;    /* As written. */
    char point;      /* A point, a comma, or NUL. */
    bool negative;
    bool has_exponent;
} Number;

bool number_scan(TrValue text, Number *number); /* False unless all of the text is one. */
bool number_is_long(const Number *number);
TrValue number_to_double(TrCall *call, TrValue text, const Number *number);

static inline TrValue number_to_long(const Number *number)
{
    return tr_long((int64_t)(number->negative ? 0 - number->digits : number->digits));
}

bool table_has_extension(const char *location, const char *extension);
/* Makes a location such as x.csv one file, and otherwise gives the parts this extension. */
void table_prepare_folder(TrFolder *folder, const char *extension);
/* A copy of the schema in which every field has a name, without "::" where that is unique. Null
 * `fields` stay null. */
TrField table_stored_names(TrCall *call, const TrField *schema);
