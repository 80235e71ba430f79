/* Prints the commonest words of a file. Build it with
 *     cc embed.c $(pkg-config --cflags --libs trotter) */
#include <trotter/trotter.h>

static const char script[] =
    "lines = LOAD '$in' USING TextLoader() AS (line:chararray);\n"
    "words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;\n"
    "counts = FOREACH (GROUP words BY word) GENERATE group AS word, COUNT(words) AS uses;\n"
    "commonest = LIMIT (ORDER counts BY uses DESC, word) 3;";

int main(int argc, char **argv)
{
    char parameter[4096];
    snprintf(parameter, sizeof parameter, "in=%s", argc > 1 ? argv[1] : "words.txt");
    TrSession *session = tr_open();
    TrCursor *cursor;
    if (!session)
        return 1;
    tr_use_descriptors(session, -1, 1, 2); /* Or errors and bad data would go unreported. */
    if (tr_set(session, "param", parameter) == TR_OK && tr_execute(session, script) == TR_OK &&
        tr_query(session, "commonest", &cursor) == TR_OK) {
        for (const TrBatch *batch; (batch = tr_fetch(cursor));) {
            for (size_t row = 0; row < batch->rows; row++)
                printf("%s %lld\n", tr_c_string(tr_cursor_call(cursor), batch->columns[0][row]),
                       (long long)batch->columns[1][row].as.integer);
        }
    }
    int status = tr_error(session) ? 1 : 0;
    tr_close(session);
    return status;
}
