#include "function/builtins/builtins.h"
#include "function/call.h"
#include "value/number/overflow.h"
#include "value/time/date_pattern.h"

enum {
    LONGEST_QUOTE = 100 /* Bytes of a user's text that a message shows. */
};

#define QUOTED(value) (int)size_min((value).length, LONGEST_QUOTE), (value).as.text

/* ---- An instance keeps the default zone, and the pattern that it last compiled ---- */

typedef struct DateState {
    Zone zone;
    Arena arena;
    DatePattern pattern; /* Its length is 0 while there is none. */
} DateState;

static void open_dates(TrCall *call)
{
    Context *context = call_context(call);
    DateState *state = tr_alloc(call, sizeof *state);
    if (!state)
        return;
    *state = (DateState){ 0 };
    call->state = state;
    zone_default(context->workspace->settings, &state->zone, &context->error);
}

static void close_dates(TrCall *call)
{
    DateState *state = call->state;
    arena_free(&state->arena);
}

static DatePattern *pattern_for(TrCall *call, Value text)
{
    DateState *state = call->state;
    DatePattern *pattern = &state->pattern;
    if (pattern->length &&
        bytes_compare(pattern->text, pattern->length, text.as.text, text.length) == 0)
        return pattern;
    arena_rewind(&state->arena, (ArenaMark){ 0 });
    if (date_pattern_compile(text.as.text, text.length, &state->arena, pattern,
                             &call_context(call)->error))
        return pattern;
    pattern->length = 0;
    return NULL;
}

/* ---- Making datetimes ---- */

static Value from_millis(TrCall *call, const Value *args)
{
    const DateState *state = call->state;
    return datetime_at(args[0].as.integer, state->zone);
}

static Value current_time(TrCall *call, const Value *args)
{
    (void)args;
    Value now = tr_long(call_context(call)->workspace->started_millis);
    return from_millis(call, &now);
}

static Value refuse_date(TrCall *call, Value text, DateFault fault, const DatePattern *pattern)
{
    if (fault == DATE_IMPOSSIBLE)
        return tr_fail(call, "\"%.*s\" is a date or time that does not exist", QUOTED(text));
    if (fault == DATE_PAST_HALF_DAY) {
        tr_fail(call, "the hour in \"%.*s\" is not on the pattern's 12-hour clock", QUOTED(text));
        tr_hint(call, "hh counts from 1 to 12, and KK from 0 to 11. Write HH for 0 to 23.");
        return tr_null();
    }
    if (fault == DATE_SKIPPED)
        return tr_fail(call, "\"%.*s\" is a time that the zone's clocks skip", QUOTED(text));
    if (pattern)
        return tr_fail(call, "\"%.*s\" does not fit the pattern \"%s\"", QUOTED(text),
                       pattern->text);
    tr_fail(call, "\"%.*s\" is not an ISO 8601 date", QUOTED(text));
    tr_hint(call, "Give its pattern, as in ToDate(text, 'dd/MM/yyyy').");
    return tr_null();
}

static Value from_iso(TrCall *call, const Value *args)
{
    const DateState *state = call->state;
    Value datetime;
    DateFault fault = datetime_parse_iso(args[0].as.text, args[0].length, state->zone, &datetime);
    return fault ? refuse_date(call, args[0], fault, NULL) : datetime;
}

static Value from_pattern(TrCall *call, const Value *args)
{
    const DateState *state = call->state;
    Error *err = &call_context(call)->error;
    DatePattern *pattern = pattern_for(call, args[1]);
    Zone zone = state->zone;
    bool keeps_offset = call->arg_count > 2 &&
                        bytes_compare(args[2].as.text, args[2].length, "keep", strlen("keep")) == 0;
    bool has_zone = call->arg_count > 2 && !keeps_offset;
    if (!pattern || (has_zone && !zone_find(args[2].as.text, args[2].length, &zone, err)))
        return tr_null();
    pattern->keeps_offset = keeps_offset;
    Value datetime;
    DateFault fault =
        date_pattern_parse(pattern, args[0].as.text, args[0].length, zone, &datetime, err);
    if (fault)
        return refuse_date(call, args[0], fault, pattern);
    return has_zone ? datetime_at(datetime.as.integer, zone) : datetime;
}

/* ---- Reading datetimes ---- */

static Value to_string(TrCall *call, const Value *args)
{
    if (call->arg_count == 1)
        return tr_cast(call, args[0], TR_CHARARRAY);
    const DatePattern *pattern = pattern_for(call, args[1]);
    if (!pattern)
        return tr_null();
    Context *context = call_context(call);
    context->scratch.length = 0;
    date_pattern_print(pattern, args[0], &context->scratch);
    return context_take_scratch(context, TR_CHARARRAY);
}

/* The number that tells apart the rows of one callback. */
static int64_t row_number(const TrCall *call)
{
    return *(const int64_t *)call->data;
}

static Value get_part(TrCall *call, const Value *args)
{
    return tr_int((int32_t)local_time_part(datetime_local(args[0]), (DatePart)row_number(call)));
}

static Value since_1970(TrCall *call, const Value *args)
{
    return tr_long(args[0].as.integer / row_number(call));
}

/* ---- Arithmetic ---- */

static Value units_between(TrCall *call, const Value *args)
{
    int64_t millis;
    if (!__builtin_sub_overflow(args[0].as.integer, args[1].as.integer, &millis))
        return tr_long(millis / row_number(call));
    if (row_number(call) == 1)
        return whole_overflowed(call_context(call), call_where(call), TR_LONG, millis, args[0]);
    return tr_long(
        (int64_t)(((__int128)args[0].as.integer - args[1].as.integer) / row_number(call)));
}

static Value months_between(TrCall *call, const Value *args)
{
    return tr_long(datetime_months_between(args[1], args[0]) / row_number(call));
}

static Value add_duration(TrCall *call, const Value *args)
{
    Period period;
    Value datetime = args[0];
    if (!period_parse(args[1].as.text, args[1].length, &period))
        return tr_fail(call, "\"%.*s\" is not an ISO 8601 duration, such as P3D or PT1H30M",
                       QUOTED(args[1]));
    if (!datetime_add(&datetime, &period, (int)row_number(call)))
        return tr_fail(call, "\"%.*s\" leads beyond the range of a datetime", QUOTED(args[1]));
    return datetime;
}

/* ---- The table ---- */

#define WITH_STATE .open = open_dates, .close = close_dates
#define NUMBERED(number, text) .data = &(const int64_t){ number }, .summary = (text)
#define PART(function, part, text)                                                                 \
    {                                                                                              \
        PURE_FUNCTION(function, "datetime", "int", get_part), NUMBERED(part, text)                 \
    }
#define BETWEEN(function, callback, unit, text)                                                    \
    {                                                                                              \
        PURE_FUNCTION(function, "to:datetime, from:datetime", "long", callback),                   \
            NUMBERED(unit, text)                                                                   \
    }

const TrFunction datetime_functions[] = {
    { PURE_FUNCTION("AddDuration", "datetime, duration:chararray", "datetime", add_duration),
      NUMBERED(1, "Adds an ISO 8601 duration, such as 'P1M' or 'PT90M'.") },
    { .name = "CurrentTime",
      .takes = "",
      .returns = "datetime",
      .flags = TR_PARALLEL,
      .eval = current_time,
      WITH_STATE,
      .summary = "When the job began; the same for every row." },
    BETWEEN("DaysBetween", units_between, DAY_MILLIS,
            "Whole spans of 24 hours from one to the other."),
    PART("GetDay", PART_DAY, "The day of the month, from 1."),
    PART("GetHour", PART_HOUR, "The hour, from 0 to 23."),
    PART("GetMilliSecond", PART_MILLISECOND, "The millisecond within the second."),
    PART("GetMinute", PART_MINUTE, "The minute within the hour."),
    PART("GetMonth", PART_MONTH, "The month, from 1 to 12."),
    PART("GetSecond", PART_SECOND, "The second within the minute."),
    PART("GetWeek", PART_WEEK, "The ISO week, from 1 to 53; weeks start on Monday."),
    PART("GetWeekYear", PART_WEEK_YEAR, "The year to which the ISO week belongs."),
    PART("GetYear", PART_YEAR, "The calendar year."),
    BETWEEN("HoursBetween", units_between, HOUR_MILLIS, "Whole hours from one to the other."),
    { COUNTING_FUNCTION("MilliSecondsBetween", "to:datetime, from:datetime", "long", units_between),
      NUMBERED(1, "Milliseconds from one to the other.") },
    BETWEEN("MinutesBetween", units_between, MINUTE_MILLIS, "Whole minutes from one to the other."),
    BETWEEN("MonthsBetween", months_between, 1, "Whole calendar months from one to the other."),
    BETWEEN("SecondsBetween", units_between, SECOND_MILLIS, "Whole seconds from one to the other."),
    { PURE_FUNCTION("SubtractDuration", "datetime, duration:chararray", "datetime", add_duration),
      NUMBERED(-1, "Subtracts an ISO 8601 duration.") },
    { PURE_FUNCTION("ToDate", "millis:long", "datetime", from_millis), WITH_STATE,
      .summary = "A datetime from milliseconds since 1970, from ISO 8601 text, or from text with a "
                 "Joda-Time pattern." },
    { PURE_FUNCTION("ToDate", "iso:chararray", "datetime", from_iso), WITH_STATE },
    { PURE_FUNCTION("ToDate", "text:chararray, pattern:chararray, zone:chararray?", "datetime",
                    from_pattern),
      WITH_STATE, .summary = "The zone 'keep' keeps the offset that the text has." },
    { PURE_FUNCTION("ToMilliSeconds", "datetime", "long", since_1970),
      NUMBERED(1, "Milliseconds since 1970 began in UTC.") },
    { PURE_FUNCTION("ToString", "datetime, pattern:chararray?", "chararray", to_string), WITH_STATE,
      .summary = "Writes a datetime in ISO 8601, or with a Joda-Time pattern." },
    { PURE_FUNCTION("ToUnixTime", "datetime", "long", since_1970),
      NUMBERED(SECOND_MILLIS, "Whole seconds since 1970 began in UTC.") },
    BETWEEN("WeeksBetween", units_between, 7 * DAY_MILLIS, "Whole weeks from one to the other."),
    BETWEEN("YearsBetween", months_between, 12, "Whole calendar years from one to the other."),
    { 0 },
};
