/* multi_storage.c - MultiStorage(folder, keys, compression, delimiter, drop keys).
 * The first argument repeats the STORE's folder, and is not used. */
#include "piggybank.h"

typedef struct Multi {
    const char *compression;
    char delimiter;
    bool drops_keys;
    size_t key_count;
    size_t keys[];
} Multi;

void multi_open(TrCall *call)
{
    static const char *const compressions[] = { NULL, "gz", "bz2", "bz2", "zst" };
    size_t count = call->option_count > 1 ? count_items(call->options[1]) : 0;
    Multi *multi = open_state(call, sizeof *multi + count * sizeof(size_t), 2, 5);
    if (!multi)
        return;
    multi->compression = compressions[choose_word(call, 2, "none gz bz2 bz zst")];
    multi->delimiter = tr_delimiter(call, call->option_count > 3 ? call->options[3] : "\t");
    multi->drops_keys = choose_word(call, 4, "false true");
    multi->key_count = count;
    const char *at = call->options[1];
    for (size_t i = 0; i < count; i++, at++) {
        if (!take_number(&at, &multi->keys[i]) || (*at && *at != ',')) {
            tr_fail(call, "\"%s\" is not a list of field positions such as '0,1'",
                    call->options[1]);
            return;
        }
    }
}

static bool has_keys(TrCall *call, size_t width)
{
    const Multi *multi = call->state;
    for (size_t i = 0; i < multi->key_count; i++) {
        if (multi->keys[i] >= width) {
            tr_fail(call, "the key is $%zu, but a row has only %zu fields", multi->keys[i], width);
            return false;
        }
    }
    return true;
}

void multi_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    folder->compression = ((const Multi *)call->state)->compression;
    if (schema->fields)
        has_keys(call, schema->count);
}

TrValue multi_route(TrCall *call, TrValue row)
{
    const Multi *multi = call->state;
    TrValue *keys = tr_alloc(call, multi->key_count * sizeof *keys);
    if (!keys || !has_keys(call, row.length))
        return tr_null();
    for (size_t i = 0; i < multi->key_count; i++)
        keys[i] = row.as.fields[multi->keys[i]];
    return tuple_of(keys, multi->key_count);
}

static bool is_dropped(const Multi *multi, size_t field)
{
    for (size_t i = 0; multi->drops_keys && i < multi->key_count; i++) {
        if (multi->keys[i] == field)
            return true;
    }
    return false;
}

void multi_write(TrCall *call, TrValue row, TrOutput *output)
{
    const Multi *multi = call->state;
    TrValue *kept = tr_alloc(call, (row.length + 1) * sizeof *kept);
    if (!kept)
        return;
    size_t count = 0;
    for (size_t i = 0; i < row.length; i++) {
        if (!is_dropped(multi, i))
            kept[count++] = row.as.fields[i];
    }
    tr_write_line(output, tuple_of(kept, count), multi->delimiter);
}
