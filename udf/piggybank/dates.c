/* dates.c - times as ISO 8601 text. The builtins do the reading, the writing and the calendar. */
#include "functions.h"

#define NOT_A_TIME "text that does not fit its date pattern became null"

static TrValue from_iso(TrCall *call, TrValue text)
{
    return tr_invoke(call, "ToDate", "chararray", &text);
}

static TrValue to_iso(TrCall *call, TrValue datetime)
{
    return tr_cast(call, datetime, TR_CHARARRAY);
}

static TrValue to_text(TrCall *call, TrValue datetime, const char *pattern)
{
    TrValue args[] = { datetime, tr_string(call, pattern) };
    return tr_invoke(call, "ToString", "datetime, chararray", args);
}

static TrValue attempt_in_zone(TrCall *call, TrValue text, TrValue pattern, const char *zone)
{
    TrValue args[] = { text, pattern, tr_string(call, zone) };
    return tr_attempt(call, "ToDate", "chararray, chararray, chararray", args, NOT_A_TIME);
}

static int64_t wall_millis(TrValue datetime)
{
    return datetime.as.integer + datetime.zone.offset * INT64_C(1000);
}

/* ---- Converting ---- */

TrValue custom_format_to_iso(TrCall *call, const TrValue *args)
{
    return to_iso(call, attempt_in_zone(call, args[0], args[1], "keep"));
}

TrValue iso_to_unix(TrCall *call, const TrValue *args)
{
    return tr_long(from_iso(call, args[0]).as.integer);
}

TrValue unix_to_iso(TrCall *call, const TrValue *args)
{
    return to_iso(call, tr_invoke(call, "ToDate", "long", args));
}

TrValue iso_truncate(TrCall *call, const TrValue *args)
{
    const Truncation *unit = call->data;
    TrValue time = from_iso(call, args[0]);
    if (time.type == TR_NULL)
        return time;
    int64_t past = (wall_millis(time) % unit->millis + unit->millis) % unit->millis;
    if (unit->day_number) {
        TrValue day = tr_cast(call, to_text(call, time, unit->day_number), TR_INT);
        past += (day.as.integer - 1) * DAY_MILLIS;
    }
    bool in_named_zone = time.zone.id != 0;
    time.as.integer -= past;
    time.zone.id = 0;
    /* That midnight may have had another offset. */
    if (in_named_zone && unit->millis == DAY_MILLIS)
        time = from_iso(call, to_text(call, time, "yyyy-MM-dd"));
    return to_iso(call, time);
}

/* ---- Differences, which go by the default zone's calendar ---- */

static TrValue in_default_zone(TrCall *call, TrValue iso)
{
    TrValue millis = iso_to_unix(call, &iso);
    return tr_invoke(call, "ToDate", "long", &millis);
}

TrValue iso_between(TrCall *call, const TrValue *args)
{
    TrValue times[] = { in_default_zone(call, args[0]), in_default_zone(call, args[1]) };
    return tr_invoke(call, call->data, "datetime, datetime", times);
}

TrValue iso_days_between(TrCall *call, const TrValue *args)
{
    uint64_t to = (uint64_t)wall_millis(in_default_zone(call, args[0]));
    uint64_t from = (uint64_t)wall_millis(in_default_zone(call, args[1]));
    return tr_long((int64_t)(to - from) / DAY_MILLIS);
}

TrValue diff_date(TrCall *call, const TrValue *args)
{
    TrValue pattern = tr_string(call, "yyyyMMdd");
    TrValue to = attempt_in_zone(call, args[0], pattern, "UTC");
    TrValue from = attempt_in_zone(call, args[1], pattern, "UTC");
    if (to.type == TR_NULL || from.type == TR_NULL)
        return tr_null();
    return tr_int((int32_t)((to.as.integer - from.as.integer) / DAY_MILLIS));
}

/* ---- DateExtractor ---- */

typedef struct Extractor {
    const char *incoming;
    const char *outgoing;
    const char *zone;
} Extractor;

/* Respells the letters that mean one thing to SimpleDateFormat and another to Joda-Time. */
static const char *joda_pattern(TrCall *call, const char *java)
{
    char *joda = tr_alloc(call, strlen(java) + 1);
    if (!joda)
        return "";
    char *end = joda;
    bool quoted = false;
    for (const char *at = java; *at;) {
        quoted ^= *at == '\'';
        if (!quoted && (*at == 'X' || *at == 'Z')) {
            size_t run = strspn(at, *at == 'X' ? "X" : "Z");
            end = stpcpy(end, *at == 'X' && run >= 3 ? "ZZ" : "Z");
            at += run;
            continue;
        }
        const char *pair = quoted || !strchr("uYL", *at) ? NULL : strchr("ueYxLM", *at);
        *end++ = *(pair ? pair + 1 : at);
        at++;
    }
    *end = '\0';
    return joda;
}

void date_extractor_open(TrCall *call)
{
    Extractor *extractor = open_state(call, sizeof *extractor, 0, 3);
    if (!extractor)
        return;
    const char *const *options = call->options;
    size_t count = call->option_count;
    extractor->incoming = joda_pattern(call, count > 1 ? options[0] : "dd/MMM/yyyy:HH:mm:ss Z");
    extractor->outgoing = joda_pattern(call, count ? options[count > 1] : "yyyy-MM-dd");
    extractor->zone = count > 2 ? options[2] : "GMT";
}

TrValue date_extractor(TrCall *call, const TrValue *args)
{
    const Extractor *extractor = call->state;
    TrValue pattern = tr_string(call, extractor->incoming);
    TrValue time = attempt_in_zone(call, args[0], pattern, extractor->zone);
    return to_text(call, time, extractor->outgoing);
}
