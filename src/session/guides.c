#include "session/guides.h"

#include "base/bytes.h"

#include <strings.h>

typedef struct Guide {
    const char *name;
    const char *other_words; /* With blanks between. */
    const char *page;        /* Of the manual. */
    const char *text;
} Guide;

static const Guide guides[] = {
    { "formats",
      "format files loader loaders storer storers using tsv jsonl excel xml gzip compression",
      "formats.md",
      "USING names a loader or storer, and \"help NAME\" gives its options.\n"
      "    CSV, JSON                   Names and types come from the file.\n"
      "    Parquet, Avro, ORC          Likewise, and the extension is enough.\n"
      "    PigStorage                  Delimited lines with no quotes: the default.\n"
      "    TextLoader, MyRegExLoader   Whole lines, or the groups of a pattern.\n"
      "    CommonLogLoader, CombinedLogLoader, FixedWidthLoader, XMLLoader,\n"
      "    JsonLoader, BinStorage, SequenceFileLoader\n"
      "A path may be a folder or a glob. Files such as .gz and .zst are decompressed.\n"
      "For example:\n"
      "    sales = LOAD 'sales/*.tsv.gz' USING CSV();\n" },
    { "partitions", "partition hive", "lake.md",
      "A folder named key=value is a column of the files below it, for CSV(), JSON(),\n"
      "Parquet(), Avro() and ORC(). Folders that a FILTER rules out are not read.\n"
      "For example:\n"
      "    STORE sales INTO 'by-shop' USING Parquet('partition=shop');\n"
      "    exec;\n"
      "    north = FILTER (LOAD 'by-shop') BY shop == 'north';\n" },
    { "queries", "query cascalog datalog <- ?<- ?-", "queries.md",
      "ALIAS = (<- [VARIABLE ...] PREDICATE ...);\n"
      "(?<- (stdout) [VARIABLE ...] PREDICATE ...)\n"
      "    A query in Cascalog's syntax. A predicate is an alias with a term for each\n"
      "    field, a function, or an aggregator such as c/count or c/sum. Shared\n"
      "    variables join. ?x drops nulls, !x keeps them, and _ ignores a field.\n"
      "For example:\n"
      "    (?<- (stdout) [?shop ?total] (sales ?shop ?n) (c/sum ?n :> ?total))\n" },
    { "windows", "window lag lead running row_number", "windows.md",
      "Over(BAG, 'FUNCTION', BEFORE, AFTER) gives a result for each tuple of an ordered\n"
      "bag, and Stitch puts it beside the tuple. The functions include count,\n"
      "sum(long), avg(double), lag, lead, row_number and rank.\n"
      "For example:\n"
      "    DEFINE Running Over('so_far:long');\n"
      "    totals = FOREACH (GROUP sales BY shop) {\n"
      "        rising = ORDER sales BY amount;\n"
      "        GENERATE FLATTEN(Stitch(rising, Running(rising.amount, 'sum(long)')));\n"
      "    }\n" },
    { "S3", "s3a aws bucket remote hdfs http https url", "remote.md",
      "Any path may be s3://BUCKET/KEY or hdfs://HOST/PATH. https:// can be read.\n"
      "S3's keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or from\n"
      "AWS_PROFILE. AWS_ENDPOINT_URL names a server other than Amazon's.\n"
      "For example:\n"
      "    sales = LOAD 's3://shop/sales/*.csv' USING CSV();\n" },
    { "Java", "jar jars jvm datafu", "java.md",
      "REGISTER a jar that was compiled against Apache Pig, and use its functions,\n"
      "loaders and storers by their class names. Java comes from JAVA_HOME or PATH.\n"
      "For example:\n"
      "    REGISTER 'lib/*.jar';\n"
      "    DEFINE Quartiles datafu.pig.stats.StreamingQuantile('5');\n" },
    { "Python", "jython udf udfs", "python.md",
      "REGISTER a file of functions, each with @outputSchema(\"NAME:TYPE\") above it.\n"
      "They run on the python3 that is first on PATH.\n"
      "For example:\n"
      "    REGISTER 'text.py' USING python AS text;\n"
      "    clean = FOREACH sales GENERATE text.tidy(shop);\n" },
};

const char *guide_name(size_t index)
{
    return index < COUNT_OF(guides) ? guides[index].name : NULL;
}

static bool is_among(const char *word, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
        if (length == strlen(word) && strncasecmp(word, words, length) == 0)
            return true;
    }
    return false;
}

bool guide_print(Buffer *out, const char *word)
{
    for (const Guide *guide = guides; guide < guides + COUNT_OF(guides); guide++) {
        if (strcasecmp(word, guide->name) == 0 || is_among(word, guide->other_words)) {
            buffer_printf(out, "%sThe manual has more, in docs/%s.\n", guide->text, guide->page);
            return true;
        }
    }
    return false;
}
