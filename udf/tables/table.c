#include "table.h"

#include <strings.h>
#include <unistr.h>

/* ---- Memory ---- */

TrValue text_replace(TrCall *call, TrValue text, char old, char new)
{
    char *copy = tr_alloc(call, (size_t)text.length + 1);
    for (size_t i = 0; copy && i < text.length; i++)
        copy[i] = (char)(text.as.text[i] == old ? new : text.as.text[i]);
    return copy ? text_between(copy, copy + text.length) : tr_null();
}

void *table_allocate(TrCall *call, size_t count, size_t size)
{
    void *memory = tr_alloc(call, (count + 1) * size);
    return memory ? memset(memory, 0, (count + 1) * size) : NULL;
}

bool table_reserve(TrCall *call, void *block, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return true;
    size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    void *items;
    memcpy(&items, block, sizeof items);
    if (!(items = realloc(items, wanted * size))) {
        tr_fail(call, "out of memory");
        return false;
    }
    memcpy(block, &items, sizeof items);
    *capacity = wanted;
    return true;
}

/* ---- Errors ---- */

void table_fail(TrCall *call, TrScan *scan, const char *at, const char *format, ...)
{
    char message[400];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    unsigned long long line = tr_line_at(scan, at);
    if (line > 0)
        tr_fail(call, "line %llu of \"%s\" %s", line, scan->file->name, message);
    else
        tr_fail(call, "a line of \"%s\" %s", scan->file->name, message);
}

static bool is_ascii_run(const char *at)
{
    uint64_t words[4];
    memcpy(words, at, sizeof words);
    return !((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0x8080808080808080));
}

bool table_check_utf8(TrCall *call, TrScan *scan, const TrBlock *block, const char *hint)
{
    const char *end = block->bytes + block->length;
    for (const char *at = block->bytes; at < end;) {
        while (end - at >= 32 && is_ascii_run(at))
            at += 32;
        const char *stop = end - at > 32 ? at + 32 : end;
        for (int i = 0; i < 3 && stop < end && (*stop & 0xC0) == 0x80; i++)
            stop++;
        const uint8_t *fault = u8_check((const uint8_t *)at, (size_t)(stop - at));
        if (fault) {
            table_fail(call, scan, (const char *)fault, "is not UTF-8: it has the byte 0x%02X",
                       *fault);
            tr_hint(call, hint);
            return false;
        }
        at = stop;
    }
    return true;
}

int table_shown_length(TrValue text)
{
    size_t length = 0;
    while (length < text.length && (unsigned char)text.as.text[length] >= ' ' &&
           (length < 60 || (length < 64 && (text.as.text[length] & 0xC0) == 0x80)))
        length++;
    return (int)length;
}

/* ---- Numbers ---- */

static inline const char *take_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; at < end && is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

bool number_scan(TrValue text, Number *number)
{
    const char *at = text.as.text;
    const char *end = at + text.length;
    *number = (Number){ .negative = at < end && *at == '-' };
    const char *start = at + (at < end && (*at == '-' || *at == '+'));
    at = take_digits(start, end, &number->digits);
    number->count = number->whole = (size_t)(at - start);
    if (at < end && (*at == '.' || *at == ',')) {
        number->point = *at;
        at = take_digits(at + 1, end, &number->digits);
        number->count = (size_t)(at - start) - 1;
    }
    if (end - at > 1 && (*at | 0x20) == 'e') {
        uint64_t size = 0;
        start = at + 1 + (at[1] == '-' || at[1] == '+');
        bool down = at[1] == '-';
        at = take_digits(start, end, &size);
        if (at == start)
            return false;
        number->exponent = (at - start > 4 ? 10000 : (int)size) * (down ? -1 : 1);
        number->has_exponent = true;
    }
    return at == end && number->count > 0;
}

bool number_is_long(const Number *number)
{
    return !number->point && !number->has_exponent && number->count <= 19 &&
           number->digits <= (uint64_t)INT64_MAX + number->negative;
}

/* Where the digits and the power of ten are both exact doubles, one operation rounds rightly. */
TrValue number_to_double(TrCall *call, TrValue text, const Number *number)
{
    static const double powers[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    if (number->count <= 19 && number->digits <= UINT64_C(1) << 53) {
        int power = number->exponent - (int)(number->count - number->whole);
        double digits = number->negative ? -(double)number->digits : (double)number->digits;
        if (abs(power) <= 22)
            return tr_double(power < 0 ? digits / powers[-power] : digits * powers[power]);
    }
    return tr_cast(call, number->point == ',' ? text_replace(call, text, ',', '.') : text,
                   TR_DOUBLE);
}

/* ---- Storing ---- */

bool table_has_extension(const char *location, const char *extension)
{
    const char *dot = location ? strrchr(location, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

void table_prepare_folder(TrFolder *folder, const char *extension)
{
    static const char *const files[] = { ".csv", ".tsv", ".json", ".jsonl" };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        folder->one_file |= table_has_extension(folder->location, files[i]);
    folder->extension = extension;
}

static const char *last_part(const char *name)
{
    const char *colon = name ? strrchr(name, ':') : NULL;
    return colon ? colon + 1 : name;
}

static const char *stored_name(TrCall *call, const TrField *schema, size_t index)
{
    const char *name = schema->fields[index].name;
    if (!name)
        return tr_c_string(call, tr_printf(call, "c%zu", index));
    const char *last = last_part(name);
    for (size_t i = 0; last != name && i < schema->count; i++) {
        const char *other = last_part(schema->fields[i].name);
        if (i != index && other && strcmp(other, last) == 0)
            return name;
    }
    return last;
}

TrField table_stored_names(TrCall *call, const TrField *schema)
{
    TrField copy = *schema;
    TrField *fields = schema->fields ? table_allocate(call, schema->count, sizeof *fields) : NULL;
    for (size_t i = 0; fields && i < schema->count; i++) {
        fields[i] = table_stored_names(call, &schema->fields[i]);
        fields[i].name = stored_name(call, schema, i);
    }
    copy.fields = fields ? fields : schema->fields;
    return copy;
}
