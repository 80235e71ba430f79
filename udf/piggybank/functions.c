/* functions.c - the functions, under the class names of Apache Pig's piggybank. */
#include "functions.h"

#include <math.h>

#define JAVA_REAL                                                                                  \
    "[\\x00- ]*[+-]?(NaN|Infinity|((\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?|"                    \
    "0[xX](\\p{XDigit}++\\.?\\p{XDigit}*+|\\.\\p{XDigit}++)[pP][+-]?\\d++)[fFdD]?)[\\x00- ]*"

/* clang-format off */
#define ROW(class, params, result, callback) \
    .name = "evaluation." class, .takes = (params), .returns = (result), .eval = (callback)
#define ON_VALUES(...) ROW(__VA_ARGS__), .flags = TR_PURE | TR_SKIP_NULLS
#define ON_NULLS_TOO(...) ROW(__VA_ARGS__), .flags = TR_PURE
#define SAME_AS(class, function) { .name = "evaluation." class, .builtin = (function) }

#define IS(class, pattern, largest, text) \
    { ON_NULLS_TOO(class, "any", "boolean", is_number), .open = is_number_open, \
      .data = &(const NumberForm){ pattern, largest }, .summary = (text) }
#define TRUNCATE(unit, millis, day_number) \
    { ON_VALUES("datetime.truncate.ISOTo" unit, "iso:chararray", "chararray", iso_truncate), \
      .data = &(const Truncation){ millis, day_number }, .summary = "The start of the " unit "." }
#define BETWEEN(units, callback) \
    { ON_VALUES("datetime.diff.ISO" units "Between", "to:chararray, from:chararray", "long", callback), \
      .data = units "Between", .summary = units " from one ISO 8601 time to the other, whole." }
#define PAIRS(class, callback, before, usage, text) \
    { ON_NULLS_TOO("decode." class, "any...", "chararray", callback), .schema = pairs_schema, \
      .data = &(const PairForm){ before, usage }, .summary = (text) }
#define REFERRER(class, result, callback, text) \
    { ON_VALUES("util." class, "url:chararray", result, callback), .open = referrer_open, .summary = (text) }

#define REAL(class, params, result, ...) \
    { ON_VALUES("math." class, params, result, apply_real), .data = &(const RealFunction){ __VA_ARGS__ } }
#define OF_ONE(class, function) REAL(class, "double", "double", .of_one = (function))
#define OF_TWO(class, function) REAL(class, "double, double", "double", .of_two = (function))
/* A general class, and the two typed ones that it stands for. */
#define FORMS(class, typed, doubles, floats, untyped, double_result, float_result, for_double, for_float) \
    REAL(class, doubles, double_result, for_double), REAL(class, floats, float_result, for_float), \
    REAL(class, untyped, double_result, for_double), \
    REAL("Double" typed, doubles, double_result, for_double), \
    REAL("Float" typed, floats, float_result, for_float)
#define ONE_OF_EACH(class, typed, for_double, for_float) \
    FORMS(class, typed, "double", "float", "bytearray", "double", "float", \
          .of_one = (for_double), .of_one = (for_float))
#define CHOICE(class, type, result, callback) { ON_NULLS_TOO("math." class, type ", " type, result, callback) }
#define CHOICES(class, typed, callback) \
    CHOICE(class, "int", "int", callback), CHOICE("Int" typed, "int", "int", callback), \
    CHOICE(class, "long", "long", callback), CHOICE("Long" typed, "long", "long", callback), \
    CHOICE(class, "float", "float", callback), CHOICE("Float" typed, "float", "float", callback), \
    CHOICE(class, "double", "double", callback), CHOICE("Double" typed, "double", "double", callback), \
    CHOICE(class, "bytearray", "double", callback)
#define BUILTIN_MATH(class) SAME_AS("math." class, class)

const TrFunction piggybank_functions[] = {
    { ON_NULLS_TOO("Over", "bag, function:chararray, before:int?, after:int?, any?...", "bag", over),
      .schema = over_schema, .summary = "A window function's result for each tuple of an ordered bag." },
    { ON_NULLS_TOO("Stitch", "bag...", "bag", stitch),
      .schema = stitch_schema, .summary = "The bags side by side, tuple by tuple." },
    { ON_VALUES("ExtremalTupleByNthField", "bag", "tuple", extremal_tuple),
      .schema = extremal_schema, .open = extremal_open,
      .summary = "The first tuple with the greatest field. Options: the field, from 1, and 'max' or 'min'." },
    { ON_VALUES("MaxTupleBy1stField", "bag", "tuple", extremal_tuple),
      .schema = extremal_schema, .open = extremal_open,
      .summary = "The first tuple with the greatest first field." },

    IS("IsInt", "[+-]?\\d++", INT32_MAX, "Whether the text is an int."),
    IS("IsLong", "[+-]?\\d++", INT64_MAX, "Whether the text is a long."),
    IS("IsFloat", JAVA_REAL, 0, "Whether Java would read the text as a float."),
    IS("IsDouble", JAVA_REAL, 0, "Whether Java would read the text as a double."),
    IS("IsNumeric", "-?\\d++(\\.\\d++)?", 0, "Whether the text is digits, with a minus or a fraction."),

    { ON_VALUES("datetime.DiffDate", "to:chararray, from:chararray", "int", diff_date),
      .summary = "Days from one yyyyMMdd date to the other." },
    { ON_VALUES("datetime.convert.CustomFormatToISO", "text:chararray, pattern:chararray", "chararray",
                custom_format_to_iso), .summary = "A time in ISO 8601, or null if it does not fit the pattern." },
    { ON_VALUES("datetime.convert.ISOToUnix", "iso:chararray", "long", iso_to_unix),
      .summary = "Milliseconds since 1970." },
    { ON_VALUES("datetime.convert.UnixToISO", "millis:long", "chararray", unix_to_iso),
      .summary = "The time in ISO 8601, in the default zone." },
    BETWEEN("Years", iso_between), BETWEEN("Months", iso_between), BETWEEN("Days", iso_days_between),
    BETWEEN("Hours", iso_between), BETWEEN("Minutes", iso_between), BETWEEN("Seconds", iso_between),
    TRUNCATE("Year", DAY_MILLIS, "D"), TRUNCATE("Month", DAY_MILLIS, "d"), TRUNCATE("Week", DAY_MILLIS, "e"),
    TRUNCATE("Day", DAY_MILLIS, NULL), TRUNCATE("Hour", 3600000, NULL), TRUNCATE("Minute", 60000, NULL),
    TRUNCATE("Second", 1000, NULL),
    { ON_VALUES("util.apachelogparser.DateExtractor", "chararray", "chararray", date_extractor),
      .open = date_extractor_open,
      .summary = "A log's time as yyyy-MM-dd in GMT. Options: (out), (in, out) or (in, out, zone)." },

    PAIRS("Decode", decode_value, 1, "a value, pairs of a key and a text,",
          "Of (value, key, text, ..., default), the text after the first key that equals the value."),
    PAIRS("Bin", bin_number, 1, "a number, pairs of a text and an upper bound,",
          "Of (number, text, bound, ..., default), the text before the first bound that is not below the number."),
    PAIRS("BinCond", bin_condition, 0, "pairs of a condition and a text,",
          "Of (condition, text, ..., default), the text after the first true condition."),

    REFERRER("apachelogparser.HostExtractor", "chararray", host_extractor, "The URL's host, in lower case."),
    REFERRER("apachelogparser.SearchEngineExtractor", "chararray", search_engine_extractor,
             "The name of the search engine at the URL's host, or null."),
    REFERRER("apachelogparser.SearchTermExtractor", "chararray", search_term_extractor,
             "The words in a search engine's URL, or null."),
    REFERRER("SearchQuery", "query:chararray", search_query,
             "The q or p parameter of any URL, in lower case, without punctuation and cut to 80 characters."),

    SAME_AS("util.ToBag", "TOBAG"), SAME_AS("util.ToTuple", "TOTUPLE"), SAME_AS("util.Top", "TOP"),
    SAME_AS("stats.COR", "COR"), SAME_AS("stats.COV", "COV"),

    BUILTIN_MATH("ABS"), BUILTIN_MATH("ACOS"), BUILTIN_MATH("ASIN"), BUILTIN_MATH("ATAN"),
    BUILTIN_MATH("CBRT"), BUILTIN_MATH("CEIL"), BUILTIN_MATH("COS"), BUILTIN_MATH("COSH"),
    BUILTIN_MATH("EXP"), BUILTIN_MATH("FLOOR"), BUILTIN_MATH("LOG"), BUILTIN_MATH("LOG10"),
    BUILTIN_MATH("RANDOM"), BUILTIN_MATH("ROUND"), BUILTIN_MATH("SIN"), BUILTIN_MATH("SINH"),
    BUILTIN_MATH("SQRT"), BUILTIN_MATH("TAN"), BUILTIN_MATH("TANH"),
    SAME_AS("math.IntAbs", "ABS"), SAME_AS("math.LongAbs", "ABS"),
    SAME_AS("math.FloatAbs", "ABS"), SAME_AS("math.DoubleAbs", "ABS"),
    SAME_AS("math.FloatRound", "ROUND"), SAME_AS("math.DoubleRound", "ROUND"),
    OF_ONE("EXPM1", expm1), OF_ONE("LOG1P", log1p), OF_ONE("RINT", rint),
    OF_ONE("toDegrees", java_degrees), OF_ONE("toRadians", java_radians),
    OF_TWO("ATAN2", atan2), OF_TWO("HYPOT", hypot), OF_TWO("IEEEremainder", remainder),
    OF_TWO("POW", java_pow), OF_TWO("SCALB", java_scalb),
    CHOICES("MAX", "Max", greater_number),
    CHOICES("MIN", "Min", lesser_number),
    ONE_OF_EACH("NEXTUP", "Nextup", double_next_up, float_next_up),
    ONE_OF_EACH("SIGNUM", "Signum", java_signum, java_signum),
    ONE_OF_EACH("ULP", "Ulp", double_ulp, float_ulp),
    FORMS("getExponent", "GetExponent", "double", "float", "bytearray", "int", "int",
          .of_one = double_exponent, .of_one = float_exponent),
    FORMS("copySign", "CopySign", "double, double", "float, float", "bytearray, bytearray",
          "double", "float", .of_two = copysign, .of_two = copysign),
    FORMS("nextAfter", "NextAfter", "double, double", "float, double", "bytearray, bytearray",
          "double", "float", .of_two = nextafter, .of_two = float_next_after),

    SAME_AS("string.INDEXOF", "INDEXOF"), SAME_AS("string.LASTINDEXOF", "LAST_INDEX_OF"),
    SAME_AS("string.LOWER", "LOWER"), SAME_AS("string.UPPER", "UPPER"),
    SAME_AS("string.LcFirst", "LCFIRST"), SAME_AS("string.UcFirst", "UCFIRST"),
    SAME_AS("string.RegexExtract", "REGEX_EXTRACT"), SAME_AS("string.RegexExtractAll", "REGEX_EXTRACT_ALL"),
    SAME_AS("string.REPLACE", "REPLACE"), SAME_AS("string.Split", "STRSPLIT"),
    SAME_AS("string.SUBSTRING", "SUBSTRING"), SAME_AS("string.Trim", "TRIM"),
    { ON_VALUES("string.HashFNV", "text:chararray, modulus:int?", "long", hash_fnv),
      .summary = "Piggybank's variant of the 32-bit FNV-1 hash." },
    { ON_VALUES("string.HashFNV1", "text:chararray", "long", hash_fnv) },
    { ON_VALUES("string.HashFNV2", "text:chararray, modulus:int", "long", hash_fnv) },
    { ON_VALUES("string.LENGTH", "chararray", "int", text_length), .summary = "SIZE, as an int." },
    { ROW("string.LookupInFiles", "key:any, file:chararray...", "int", lookup_in_files),
      .flags = TR_SKIP_NULLS, .open = lookup_open, .close = lookup_close,
      .summary = "1 if the key is a line of one of the files, else 0." },
    { ON_VALUES("string.RegexMatch", "text:chararray, pattern:chararray", "int", regex_match),
      .summary = "1 if the pattern matches the whole text, else 0." },
    { ON_NULLS_TOO("string.REPLACE_MULTI", "text:chararray, replacements:map[]", "chararray", replace_multi),
      .summary = "REPLACE for each pattern and replacement in the map, in turn." },
    { ON_VALUES("string.Reverse", "chararray", "chararray", reverse_text),
      .summary = "The characters in reverse order." },
    { ON_NULLS_TOO("string.Stuff", "text:chararray, start:double, length:double, new:chararray", "chararray", stuff),
      .summary = "The text with a stretch of it replaced." },

    { ON_VALUES("xml.XPath", "xml:chararray, path:chararray, cache:boolean?, ignore_namespaces:boolean?",
                "chararray", xpath_first), .open = xpath_open, .close = xpath_close,
      .summary = "The text of the first node that an XPath selects." },
    { ON_VALUES("xml.XPathAll", "xml:chararray, path:chararray, cache:boolean?, ignore_namespaces:boolean?",
                "tuple()", xpath_all), .open = xpath_open, .close = xpath_close,
      .summary = "The text of each node that an XPath selects." },
    { 0 },
};
/* clang-format on */
