/* A loader: the line "colour=red" becomes the row (colour, red), and comments are skipped. */
#include <trotter/udf.h>

static TrValue read_setting(TrCall *call, TrValue line, const TrInput *input)
{
    (void)input;
    if (line.length == 0 || line.as.text[0] == '#')
        return tr_null();
    const char *sign = memchr(line.as.text, '=', line.length);
    if (!sign)
        return tr_warn(call, "a line without = was skipped", line);
    size_t at = (size_t)(sign - line.as.text);
    TrValue fields[] = { tr_slice(line, 0, at), tr_slice(line, at + 1, line.length) };
    return tr_tuple(call, fields, 2);
}

static const TrField *schema(TrCall *call, const char *path)
{
    (void)path;
    return tr_parse_schema(call, "key:chararray, value:chararray");
}

static const TrLoader loaders[] = {
    { .name = "SettingsLoader", .flags = TR_PARALLEL, .read = read_setting, .schema = schema },
    { 0 },
};

TR_PLUGIN(.package = "com.example", .loaders = loaders)
