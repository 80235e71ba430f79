#include "everyday.h"

#include <math.h>

static TrValue power(TrCall *call, const TrValue *args)
{
    (void)call;
    return tr_double(pow(args[0].as.real, args[1].as.real));
}

#define ROW(function, types, result) .name = (function), .takes = (types), .returns = (result)
#define STRICT(callback) .flags = TR_PURE | TR_SKIP_NULLS, .eval = (callback)
#define LENIENT(callback, typing) .flags = TR_PURE, .eval = (callback), .schema = (typing)
#define SPREAD(steps) .flags = TR_PURE | TR_READS_FIRST_FIELD, .aggregate = &(steps)

static const TrFunction functions[] = {
    { ROW("MEDIAN", "{(double)}", "double"), STRICT(quantile),
      .summary = "The middle value, or the mean of the middle two." },
    { ROW("MEDIAN", "{(bigdecimal)}", "double"), STRICT(quantile) },
    { ROW("QUANTILE", "{(double)}, share:double", "double"), STRICT(quantile),
      .summary = "The value that lies this share of the way through the sorted values, from 0 to "
                 "1. It interpolates between neighbours." },
    { ROW("QUANTILE", "{(bigdecimal)}, share:double", "double"), STRICT(quantile) },
    { ROW("STDDEV", "{(double)}", "double"), SPREAD(standard_deviation),
      .summary = "The standard deviation of a sample; null for fewer than two values." },
    { ROW("STDDEV", "{(bigdecimal)}", "double"), SPREAD(standard_deviation) },
    { ROW("VARIANCE", "{(double)}", "double"), SPREAD(variance),
      .summary = "The variance of a sample; null for fewer than two values." },
    { ROW("VARIANCE", "{(bigdecimal)}", "double"), SPREAD(variance) },
    { ROW("COUNT_DISTINCT", "bag", "long"), STRICT(count_distinct),
      .summary = "How many different values there are, or tuples if they have several fields." },
    { ROW("APPROX_COUNT_DISTINCT", "bag", "long"), .flags = TR_PURE | TR_BUFFERS,
      .aggregate = &distinct_sketch,
      .summary = "The same, in 16 KiB at most: exact up to 1,024, and then usually within 2%." },
    { ROW("FIRST", "bag", NULL), STRICT(first_item), .schema = item_schema,
      .summary =
          "The first value in the bag's order, or the whole tuple if it has several fields." },
    { ROW("LAST", "bag", NULL), STRICT(last_item), .schema = item_schema,
      .summary = "As FIRST, from the end." },
    { ROW("ENUMERATE", "bag", "bag"), STRICT(enumerate), .schema = numbered_schema, .data = "index",
      .summary = "Appends index:long to each tuple, from 1." },
    { ROW("SESSIONIZE", "bag, gap:chararray", "bag"), STRICT(sessionize), .schema = sessions_schema,
      .data = "session",
      .summary = "Orders by the first field, a datetime, and appends session:long. It counts from "
                 "1, rises after a gap longer than a duration such as 'PT30M', and is null for a "
                 "null time." },
    { ROW("COALESCE", "any...", NULL), LENIENT(coalesce, coalesce_schema),
      .summary = "The first argument that is not null. Numbers are widened." },
    { ROW("NULLIF", "any, any", NULL), LENIENT(null_if, null_if_schema),
      .summary = "Null if the two are equal, and otherwise the first." },
    { ROW("GREATEST", "any...", NULL), LENIENT(greatest, extreme_schema),
      .summary = "The greatest argument that is not null. Numbers are widened, and arguments that "
                 "are all untyped are read as doubles." },
    { ROW("LEAST", "any...", NULL), LENIENT(least, extreme_schema),
      .summary = "As GREATEST, but the least." },
    { ROW("POW", "base:double, exponent:double", "double"), STRICT(power),
      .summary = "The base to the power of the exponent." },
    { ROW("MD5", "chararray", "chararray"), STRICT(md5),
      .summary = "The MD5 hash of the text's bytes, in lower-case hex." },
    { ROW("SHA256", "chararray", "chararray"), STRICT(sha256),
      .summary = "The SHA-256 hash of the text's bytes, in lower-case hex." },
    { ROW("JSON_VALUE", "json:chararray, path:chararray", "chararray"), STRICT(json_value),
      .open = json_value_open, .close = json_value_close,
      .summary = "The text at a path such as '$.a[0].b', or the JSON of an object or array there. "
                 "Null if nothing is there, and a counted null if the text is not JSON." },
    { ROW("URL_PART", "url:chararray, part:chararray", "chararray"), STRICT(url_part),
      .summary = "The 'scheme', 'host', 'port', 'path', 'query' or 'fragment', undecoded. Null if "
                 "it is absent or empty, or if the text does not start with a scheme and ://." },
    { ROW("DATE_TRUNC", "datetime, unit:chararray", "datetime"), STRICT(date_trunc),
      .summary = "The start of the 'year', 'month', 'week' (from Monday), 'day', 'hour', 'minute' "
                 "or 'second', in the value's zone." },
    { ROW("TryToDate", "text:chararray, pattern:chararray?, zone:chararray?", "datetime"),
      STRICT(try_to_date), .summary = "As ToDate, but bad text gives a counted null." },
    { 0 },
};

TR_PLUGIN(.package = "trotter", .functions = functions)
