#include "runtime/hints.h"

#include "base/terminal.h"
#include "value/number/number.h"
#include "value/reader.h"

#include <math.h>
#include <strings.h>
#include <trotter/io.h>

enum {
    HEADER_LINES = 5 /* A header may stand below a title and a blank line or two. */
};

/* ---- What the script does already ---- */

static bool reads_csv(const Origin *origin)
{
    return origin->source_flags & TR_CSV;
}

static bool splits_lines(const Origin *origin)
{
    return origin->source_flags & (TR_DELIMITED | TR_CSV);
}

static bool skips_header(const Origin *origin)
{
    for (size_t i = 0; i < origin->option_count; i++) {
        if (strcasecmp(origin->options[i], "SKIP_INPUT_HEADER") == 0)
            return true;
    }
    return false;
}

static void add_conversion(Buffer *out, const BadValue *sample, const char *advice)
{
    buffer_add_text(out,
                    sample->type == TR_CHARARRAY ? "" : "load the field as a chararray, then ");
    buffer_add_text(out, advice);
}

/* ---- The hints. Each returns whether it fits. ---- */

static void begin_hint(Buffer *out, const char *text)
{
    bool is_first = out->length == 0 || out->bytes[out->length - 1] == '\0';
    buffer_printf(out, "%s%s", is_first ? "" : "\n      ", text);
}

/* Outside quotes, as the delimiter in use may stand within them. */
static size_t count_unquoted(const BadValue *sample, char byte)
{
    size_t count = 0;
    bool quoted = false;
    for (size_t i = 0; i < sample->length; i++) {
        quoted ^= sample->text[i] == '"';
        count += !quoted && sample->text[i] == byte;
    }
    return count;
}

/* Names the commonest of the usual delimiters in a line that was read as one field. */
static bool hint_delimiter(Buffer *out, const BadValue *sample)
{
    static const struct {
        char byte;
        const char *spelling;
        const char *plural;
    } delimiters[] = {
        { '\t', "\\t", "tabs" }, { ';', ";", "semicolons" },          { '|', "|", "bars" },
        { ',', ",", "commas" },  { 1, "\\u0001", "control-A bytes" },
    };
    const Origin *origin = &sample->origin;
    if (!sample->is_whole_line ||
        !(splits_lines(origin) || (origin->source_flags & TR_WHOLE_LINES)))
        return false;
    size_t best = 0;
    size_t most = 0;
    for (size_t d = 0; d < COUNT_OF(delimiters); d++) {
        size_t count = count_unquoted(sample, delimiters[d].byte);
        best = count > most ? d : best;
        most = size_max(count, most);
    }
    if (most == 0)
        return false;
    begin_hint(out, "The line was read as one field. ");
    buffer_printf(
        out, "If %s separate its fields, give the loader that delimiter, as in USING %s('%s').",
        delimiters[best].plural, reads_csv(origin) ? "CSVExcelStorage" : "PigStorage",
        delimiters[best].spelling);
    return true;
}

static bool hint_quotes(Buffer *out, const Origin *origin, const char *text, size_t length)
{
    if (!(origin->source_flags & TR_DELIMITED) || !memchr(text, '"', length))
        return false;
    begin_hint(out, "PigStorage does not heed quotes. For quoted fields, load USING CSV(), or "
                    "CSV('header=false') if the file has no header.");
    return true;
}

/* Text that is a number and still did not convert is past its type's range. */
static bool hint_range(Buffer *out, const BadValue *sample)
{
    double number;
    if (!number_parse_double(sample->text, sample->length, &number) || !isfinite(number) ||
        fabs(number) < 0x1p31)
        return false;
    begin_hint(out, fabs(number) < 0x1p63
                        ? "The number is too large for an int. Declare or cast the field as a long."
                        : "The number is too large for a long. Declare or cast the field as a "
                          "biginteger or a double.");
    return true;
}

static bool has_number_commas(const char *text)
{
    const char *comma = strrchr(text, ',');
    return comma && !text[strspn(text, "+-0123456789., ")] && strpbrk(comma, "0123456789");
}

static bool hint_commas(Buffer *out, const BadValue *sample)
{
    if (!has_number_commas(sample->text))
        return false;
    const char *comma = strrchr(sample->text, ',');
    if (strchr(comma, '.') || strchr(sample->text, ',') != comma) {
        begin_hint(out, "If the commas mark thousands, ");
        add_conversion(out, sample, "write (double)REPLACE(field, ',', '').");
        return true;
    }
    begin_hint(out, "If that is a decimal comma, ");
    add_conversion(out, sample,
                   "write (double)REPLACE(REPLACE(field, '[. ]', ''), ',', '.'). If it marks "
                   "thousands, write (double)REPLACE(field, ',', '').");
    return true;
}

static bool hint_date_pattern(Buffer *out, const BadValue *sample)
{
    if (!strpbrk(sample->text, "0123456789"))
        return false;
    begin_hint(out, "Only ISO 8601 converts by itself. For other dates, ");
    add_conversion(out, sample, "give ToDate the pattern, as in ToDate(field, 'dd/MM/yyyy').");
    return true;
}

/* An early line that is one field, or in which no field starts as a number does. */
static bool may_be_header(const BadValue *sample)
{
    const Origin *origin = &sample->origin;
    if (origin->line == 0 || origin->line > HEADER_LINES || !splits_lines(origin) ||
        !sample->text[strspn(sample->text, " ")])
        return false;
    for (size_t i = 0; !sample->is_whole_line && i < origin->length; i++) {
        if (ascii_is_digit(origin->text[i]) && (i == 0 || strchr("\t,;|\"-", origin->text[i - 1])))
            return false;
    }
    return true;
}

/* A FILTER is not advised as such: the script may have one, which comes too late to prevent this.
 */
static bool hint_header(Buffer *out, const BadValue *sample)
{
    const Origin *origin = &sample->origin;
    if (!may_be_header(sample))
        return false;
    if (origin->line == 1 && !skips_header(origin)) {
        begin_hint(out, "If this line is a header or a title, load USING CSV().");
    } else if (!skips_header(origin)) {
        begin_hint(out, "If this line is a header or a title, take it out of the file.");
    }
    return true;
}

static void hint_wide_line(Buffer *out, const Origin *origin)
{
    if (!origin->file || hint_quotes(out, origin, origin->text, origin->length))
        return;
    begin_hint(out, "If a value holds the delimiter, the fields after it have shifted: mend the "
                    "line. If the extra fields are real, name them in AS.");
}

void hints_add(Buffer *out, HintCode code, const BadValue *sample)
{
    if (code == HINT_WIDE_LINE) {
        hint_wide_line(out, &sample->origin);
        return;
    }
    /* A title may hold a comma too, but then a blank follows it. */
    if (hint_delimiter(out, sample) &&
        (code == HINT_NO_POSITION ||
         !(strstr(sample->text, ", ") || has_number_commas(sample->text))))
        return;
    if (code == HINT_NO_POSITION) {
        begin_hint(out, "Positions start at $0. Check the position and the loader's delimiter.");
        return;
    }
    if (code == HINT_BAD_NUMBER && (hint_range(out, sample) || hint_commas(out, sample)))
        return;
    if (code != HINT_SHORT_LINE && hint_quotes(out, &sample->origin, sample->text, sample->length))
        return;
    if (code != HINT_BAD_DATETIME || !hint_date_pattern(out, sample))
        hint_header(out, sample);
}
