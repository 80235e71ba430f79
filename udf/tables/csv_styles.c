#include "csv_styles.h"

enum {
    MOST_MISFITS_AHEAD = 16, /* With more than this over those that fit, a column is text. */
    WHOLE_STYLES = STYLE_BIT(STYLE_LONG_POINT) | STYLE_BIT(STYLE_LONG_COMMA),
};

/* ---- Findings ---- */

Findings findings_start(const Spelling *spelling)
{
    unsigned barred = (spelling->date.type == TR_NULL ? STYLE_BIT(STYLE_PATTERN) : 0) |
                      (spelling->decimal == '.' ? COMMA_STYLES : 0) |
                      (spelling->decimal == ',' ? POINT_STYLES : 0);
    return (Findings){ .styles = EVERY_STYLE & ~barred };
}

void findings_add(TrCall *call, const Spelling *spelling, Findings *findings, TrValue text)
{
    if (value_trim_to_null(spelling, &text))
        return;
    unsigned traits = HAS_VALUE;
    unsigned styles = value_styles(call, spelling, text, findings->styles, &traits);
    if (styles) {
        findings->styles = styles;
        findings->traits |= traits;
        findings->fits++;
    } else if ((traits & HAS_CODE) || ++findings->misfits > findings->fits + MOST_MISFITS_AHEAD) {
        findings->styles = 0;
    }
}

char findings_decimal(const Findings *findings)
{
    unsigned styles = findings->styles;
    if ((styles & WHOLE_STYLES) || (~findings->traits & (HAS_MARK | HAS_QUANTITY)))
        return '\0';
    return (char)(!(styles & ~POINT_STYLES) ? '.' : !(styles & ~COMMA_STYLES) ? ',' : '\0');
}

/* ---- Verdicts ---- */

/* What the columns that can be read one way alone say about the file. */
typedef struct Habits {
    bool semicolons;
    bool points; /* As the decimal mark. */
    bool commas;
    bool groups;
} Habits;

static Style first_style(unsigned styles)
{
    return (Style)__builtin_ctz(styles | STYLE_BIT(STYLE_TEXT));
}

static bool reads_two_ways(const Findings *column)
{
    return (column->traits & HAS_MARK) && (column->styles & POINT_STYLES) &&
           (column->styles & COMMA_STYLES);
}

static void learn_habits(Habits *habits, const Findings *column)
{
    Style style = first_style(column->styles);
    bool is_formatted = STYLE_BIT(style) & FORMATTED_STYLES;
    if (!(STYLE_BIT(style) & NUMBER_STYLES) || column->misfits || (column->traits & HAS_UNIT) ||
        reads_two_ways(column) || !(column->traits & HAS_MARK) ||
        (is_formatted && !(column->traits & HAS_QUANTITY)))
        return;
    habits->points |= style_decimal(style) == '.';
    habits->commas |= style_decimal(style) == ',';
    habits->groups |= is_formatted && !(column->traits & HAS_SIGNS);
}

/* Keeps one decimal mark's styles for values such as 1.250 or 1,250, or none. To take their mark
 * for one between thousands needs two signs, as a file may mix decimal marks. */
static unsigned settle_decimal(const Findings *column, Habits habits)
{
    bool may_group = habits.groups || (column->traits & HAS_BARE);
    unsigned whole = column->styles & WHOLE_STYLES;
    if (whole == STYLE_BIT(STYLE_LONG_COMMA)) {
        if (habits.commas)
            return !habits.points && may_group ? COMMA_STYLES : 0;
        return habits.points || !habits.semicolons ? POINT_STYLES : 0;
    }
    if (whole != STYLE_BIT(STYLE_LONG_POINT))
        return habits.points == habits.commas ? 0 : habits.points ? POINT_STYLES : COMMA_STYLES;
    if (habits.points)
        return !habits.commas && may_group ? POINT_STYLES : 0;
    return habits.commas || habits.semicolons ? COMMA_STYLES : 0;
}

static Verdict judge(const Findings *column, Habits habits)
{
    const Verdict text = { STYLE_TEXT, DOUBT_NONE };
    Style style = first_style(column->styles);
    if (style == STYLE_TEXT || column->fits <= 2 * column->misfits)
        return text;
    if (style == STYLE_DAY_FIRST && (column->styles & STYLE_BIT(STYLE_MONTH_FIRST)))
        return (Verdict){ STYLE_TEXT, DOUBT_ORDER };
    if ((STYLE_BIT(style) & NUMBER_STYLES) && (column->traits & HAS_UNIT))
        return (Verdict){ STYLE_TEXT, DOUBT_UNITS };
    if ((STYLE_BIT(style) & NUMBER_STYLES) && reads_two_ways(column))
        style = first_style(column->styles & settle_decimal(column, habits));
    if (style == STYLE_TEXT)
        return (Verdict){ STYLE_TEXT, DOUBT_DECIMAL };
    if ((STYLE_BIT(style) & FORMATTED_STYLES) && (column->traits & HAS_SIGNS))
        return (Verdict){ style, DOUBT_SIGNS };
    if ((STYLE_BIT(style) & FORMATTED_STYLES) && !(column->traits & HAS_QUANTITY))
        return column->misfits ? text : (Verdict){ style, DOUBT_GROUPS };
    return (Verdict){ style, column->misfits ? DOUBT_MISFITS : DOUBT_NONE };
}

void verdicts_write(const Findings *columns, size_t count, bool has_semicolons, char *note)
{
    Habits habits = { .semicolons = has_semicolons };
    for (size_t i = 0; i < count; i++)
        learn_habits(&habits, &columns[i]);
    for (size_t i = 0; i < count; i++) {
        Verdict verdict = judge(&columns[i], habits);
        *note++ = (char)('a' + verdict.style);
        *note++ = (char)('a' + verdict.doubt);
    }
}

Verdict verdict_at(const char *note, size_t column)
{
    note += VERDICT_SIZE * column;
    return (Verdict){ (Style)(note[0] - 'a'), (Doubt)(note[1] - 'a') };
}

TrType verdict_type(Verdict verdict)
{
    return verdict.doubt ? TR_CHARARRAY : style_type(verdict.style);
}

/* ---- Doubts ---- */

TrCause verdict_cause(TrCall *call, Verdict verdict, const char *name)
{
    static const struct {
        const char *reason;
        const char *effect; /* Of giving the type, */
        const char *repair; /* or else what to do. */
    } words[] = {
        [DOUBT_MISFITS] = { "a few values that are not of the others' type",
                            .effect = "makes them null" },
        [DOUBT_DECIMAL] = { "numbers whose mark may start a fraction or a group of thousands",
                            .repair = "Name the decimal mark, as in CSV('decimal=.')" },
        [DOUBT_ORDER] = { "dates that may start with the day or the month",
                          .repair = "Give their pattern, as in CSV('date=dd/MM/yyyy')" },
        [DOUBT_SIGNS] = { "numbers with a currency or percent sign, brackets or a minus at the end",
                          .effect = "drops those signs, and reads (7) and 7- as -7" },
        [DOUBT_UNITS] = { "numbers with a unit",
                          .repair =
                              "Take it off and cast, as in (double)REPLACE(weight, ' kg', '')" },
        [DOUBT_GROUPS] = { "groups of digits that may be codes, lists or thousands",
                           .effect = "reads them as thousands" },
    };
    TrType type = style_type(verdict.style);
    const char *type_name = type == TR_LONG      ? "long"
                            : type == TR_DOUBLE  ? "double"
                            : type == TR_BOOLEAN ? "boolean"
                                                 : "datetime";
    const char *effect = words[verdict.doubt].effect;
    const char *start =
        effect
            ? tr_c_string(call, tr_printf(call, "CSV('types=%s:%s') %s", name, type_name, effect))
            : words[verdict.doubt].repair;
    TrValue hint = tr_printf(call, "%s. If text is right, write CSV('types=%s:chararray').",
                             start ? start : "", name);
    TrValue text =
        tr_printf(call, "%s made the column \"%s\" text", words[verdict.doubt].reason, name);
    return (TrCause){ tr_c_string(call, text), tr_c_string(call, hint), .harmless = true };
}

bool verdict_blames(TrCall *call, const Spelling *spelling, Verdict verdict, TrValue text)
{
    if (verdict.doubt == DOUBT_UNITS)
        return !number_scan(text, &(Number){ 0 });
    bool has_marks = verdict.doubt == DOUBT_DECIMAL || verdict.doubt == DOUBT_GROUPS;
    Style sure = verdict.doubt == DOUBT_ORDER ? STYLE_ISO : has_marks ? STYLE_LONG : verdict.style;
    return value_read(call, spelling, text, sure).type == TR_NULL;
}
