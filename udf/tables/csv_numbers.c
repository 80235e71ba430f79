#include "csv_numbers.h"

#include <unictype.h>
#include <unistr.h>

enum {
    FEWEST_CODE_DIGITS = 7 /* 12 345 678 may identify something, but 12 345 is a number. */
};

/* The ASCII character that does the same job in a number, or NUL. */
static char fold(ucs4_t letter)
{
    if (letter >= 0xFF01 && letter <= 0xFF5E) /* Full width. */
        letter -= 0xFF01 - '!';
    if (letter < 0x80)
        return (char)letter;
    if (letter == 0xA0 || letter == 0x2009 || letter == 0x202F)
        return ' ';
    if (letter == 0x2212 || letter == 0x2019)
        return letter == 0x2212 ? '-' : '\'';
    return uc_is_general_category(letter, UC_CURRENCY_SYMBOL) ? '$' : '\0';
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* The text that is left to read. What is written stays behind `at`, in the same room. */
typedef struct Figure {
    const char *at;
    const char *end;
    char sign;
    unsigned traits;
} Figure;

/* Takes what surrounds the digits. */
static bool take_signs(Figure *figure)
{
    int signs = 0;
    int units = 0;
    int brackets = 0;
    for (; figure->at < figure->end && is_one_of(*figure->at, "-+($ "); figure->at++) {
        char byte = *figure->at;
        units += byte == '$';
        brackets += byte == '(';
        if (byte != '$' && byte != ' ') {
            figure->sign = byte == '+' ? '+' : '-';
            signs++;
        }
        if (byte == ' ' && !units) /* As in "- 5", an item of a list. */
            figure->traits |= HAS_SIGNS;
    }
    for (; figure->at < figure->end && is_one_of(figure->end[-1], "-)$% "); figure->end--) {
        char byte = figure->end[-1];
        units += byte == '$' || byte == '%';
        brackets -= byte == ')';
        signs += byte == '-';
        figure->sign = (char)(byte == '-' ? '-' : figure->sign);
        figure->traits |= HAS_SIGNS;
    }
    figure->traits |= units ? HAS_SIGNS : 0;
    return signs <= 1 && units <= 1 && brackets == 0;
}

static size_t copy_digits(Figure *figure, char **out)
{
    size_t count = 0;
    for (; figure->at < figure->end && is_digit(*figure->at); count++)
        *(*out)++ = *figure->at++;
    return count;
}

/* Copies all before the decimal mark, without the marks between groups. */
static bool take_whole_part(Figure *figure, char decimal, char **out)
{
    const char *start = *out;
    size_t first = copy_digits(figure, out);
    char mark = (char)(figure->at < figure->end ? *figure->at : '\0');
    if (mark == decimal || !is_one_of(mark, ".,' ")) {
        figure->traits |= HAS_QUANTITY;
        return true;
    }
    bool has_zero = false; /* No item of a list would start with one. */
    while (figure->at < figure->end && *figure->at == mark) {
        if (++figure->at == figure->end)
            return false;
        has_zero |= *figure->at == '0';
        if (copy_digits(figure, out) != 3)
            return false;
    }
    bool may_be_code = (mark == '.' || mark == ' ') && *out - start >= FEWEST_CODE_DIGITS;
    if (figure->sign == '-' || (!may_be_code && (first < 3 || (has_zero && mark != ' '))))
        figure->traits |= HAS_QUANTITY;
    figure->traits |= mark == '.' || mark == ',' ? HAS_MARK : 0;
    return first >= 1 && first <= 3 && *start != '0';
}

bool number_unformat(TrValue *text, char decimal, char *room, unsigned *traits)
{
    char *out = room;
    for (size_t i = 0; i < text->length; out++) {
        ucs4_t letter;
        i += (size_t)u8_mbtouc(&letter, (const uint8_t *)text->as.text + i, text->length - i);
        if (!is_digit(*out = fold(letter)) && !is_one_of(*out, ".,' -+()$%eE"))
            return false;
    }
    Figure figure = { room, out, '\0', 0 };
    if (!take_signs(&figure) || figure.at == figure.end || is_one_of(*figure.at, "-+"))
        return false;
    out = room;
    if (!take_whole_part(&figure, decimal, &out))
        return false;
    if (figure.at < figure.end && *figure.at == decimal) {
        figure.traits |= HAS_MARK | HAS_QUANTITY;
        figure.at++;
        *out++ = '.';
    } else if (figure.at < figure.end && !is_one_of(*figure.at, "eE")) {
        return false;
    }
    memmove(out, figure.at, (size_t)(figure.end - figure.at));
    out += figure.end - figure.at;
    if (figure.sign) {
        memmove(room + 1, room, (size_t)(out++ - room));
        *room = figure.sign;
    }
    TrValue plain = text_between(room, out);
    if (!number_scan(plain, &(Number){ 0 }))
        return false;
    *text = plain;
    *traits |= figure.traits;
    return true;
}
