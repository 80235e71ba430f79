/* keys.c - the survey takes one pass for each level of the schema, because the keys that lead
 * to a tuple must be settled before its objects can be found. A pass ends as soon as each field of
 * its level has been named exactly, which in most files is at the first object. */
#include "keys.h"

enum {
    MOST_STRANGERS = 12
};

typedef struct Key {
    TrValue text;
    JsonField *field;
} Key;

/* The keys of an object that has as many as the tuple has fields. */
typedef struct KeyList {
    struct KeyList *next; /* In order of first appearance. */
    size_t objects;
    TrValue keys[];
} KeyList;

struct KeyIndex {
    Key *exact; /* The names and the tied keys, sorted by their bytes. */
    size_t exact_count;
    Key *loose;     /* The names, sorted by their letters and digits, then by position. */
    bool all_named; /* No member takes a loose match. */

    /* What the survey found. */
    bool *resembled; /* For each place in `loose`: a key matched it loosely. */
    size_t objects;
    size_t wider_objects;
    KeyList *lists;
    TrValue strangers[MOST_STRANGERS]; /* The first keys that are like no name. */
    size_t stranger_count;
};

/* ---- Finding a key's field ---- */

static int compare_bytes(const void *a, const void *b)
{
    TrValue first = ((const Key *)a)->text;
    TrValue second = ((const Key *)b)->text;
    if (first.length != second.length)
        return first.length < second.length ? -1 : 1;
    return memcmp(first.as.text, second.as.text, first.length);
}

/* The next letter, in lower case, or digit, or byte beyond ASCII; 0 after the last. */
static int next_letter(TrValue text, size_t *at)
{
    while (*at < text.length) {
        int byte = (unsigned char)text.as.text[(*at)++];
        if (byte >= 'A' && byte <= 'Z')
            return byte - 'A' + 'a';
        if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte >= 0x80)
            return byte;
    }
    return 0;
}

static int compare_letters(TrValue a, TrValue b)
{
    for (size_t in_a = 0, in_b = 0;;) {
        int letter = next_letter(a, &in_a);
        int order = letter - next_letter(b, &in_b);
        if (order != 0 || letter == 0)
            return order;
    }
}

static int compare_loosely(const void *a, const void *b)
{
    const Key *first = a;
    const Key *second = b;
    int order = compare_letters(first->text, second->text);
    return order ? order : (first->field > second->field) - (first->field < second->field);
}

static JsonField *find_exact(const JsonField *tuple, TrValue key)
{
    const Key *found = bsearch(&(Key){ .text = key }, tuple->index->exact,
                               tuple->index->exact_count, sizeof *found, compare_bytes);
    return found ? found->field : NULL;
}

/* The first place in `loose` that the key resembles, or the count of members. */
static size_t loose_place(const JsonField *tuple, TrValue key)
{
    size_t found = tuple->count;
    for (size_t low = 0, high = tuple->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_letters(tuple->index->loose[middle].text, key);
        if (order == 0)
            found = middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return found;
}

/* The first member that the key resembles and that the first objects did not name exactly. */
static JsonField *find_loose(const JsonField *tuple, TrValue key)
{
    const Key *loose = tuple->index->loose;
    for (size_t i = loose_place(tuple, key);
         i < tuple->count && compare_letters(loose[i].text, key) == 0; i++) {
        if (loose[i].field->match != MATCH_EXACT)
            return loose[i].field;
    }
    return NULL;
}

JsonField *json_keys_search(const JsonField *tuple, TrValue key, KeyMatch *match)
{
    JsonField *field = find_exact(tuple, key);
    if (field) {
        bool tied = field->match == MATCH_TIE && json_same_key(field->key, key);
        *match = tied ? MATCH_TIE : MATCH_EXACT;
        return field;
    }
    *match = MATCH_LOOSE;
    return tuple->index->all_named ? NULL : find_loose(tuple, key);
}

/* ---- The schema's tree ---- */

static void *allocate_zeroed(TrCall *call, size_t size)
{
    void *memory = tr_alloc(call, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static bool build_index(TrCall *call, JsonField *tuple)
{
    size_t count = tuple->count;
    KeyIndex *index = allocate_zeroed(call, sizeof *index);
    Key *keys = allocate_zeroed(call, count * (3 * sizeof(Key) + sizeof(bool)));
    if (!index || !keys)
        return false;
    index->loose = keys;
    index->exact = keys + count; /* With room for a tie to each. */
    index->exact_count = count;
    index->resembled = (bool *)(keys + 3 * count);
    for (size_t i = 0; i < count; i++) {
        JsonField *member = &tuple->members[i];
        const char *name = member->declared->name;
        member->key = member->name = name ? tr_string(call, name) : tr_printf(call, "val_%zu", i);
        if (member->name.type == TR_NULL || (!name && member->name.length == 0))
            return false;
        index->exact[i] = index->loose[i] = (Key){ member->name, member };
    }
    qsort(index->exact, count, sizeof(Key), compare_bytes);
    qsort(index->loose, count, sizeof(Key), compare_loosely);
    tuple->index = index;
    return true;
}

static bool build_field(TrCall *call, JsonField *field, const TrField *declared)
{
    field->declared = declared;
    if (!declared->fields)
        return true;
    field->count = declared->type == TR_MAP ? 1 : declared->count;
    if (field->count == 0)
        return true;
    field->members = allocate_zeroed(call, field->count * sizeof *field);
    for (size_t i = 0; field->members && i < field->count; i++) {
        field->members[i].parent = field;
        if (!build_field(call, &field->members[i], &declared->fields[i]))
            return false;
    }
    return field->members && (declared->type == TR_MAP || build_index(call, field));
}

/* ---- The survey ---- */

typedef struct SurveyPass {
    TrCall *call;
    JsonParser *parser;
    JsonField *root;
    size_t level;
    size_t unnamed; /* Members of the level's tuples that no key has named exactly. */
    size_t objects;
    bool failed;
} SurveyPass;

static TrValue keep_key(SurveyPass *pass, TrValue key)
{
    TrValue copy = tr_text(pass->call, key.as.text, key.length);
    pass->failed |= copy.type == TR_NULL;
    return copy;
}

static void note_key(SurveyPass *pass, JsonField *tuple, TrValue key, size_t position)
{
    KeyIndex *index = tuple->index;
    KeyMatch match;
    JsonField *named = json_keys_find(tuple, key, position, &match);
    if (named && match == MATCH_EXACT) {
        pass->unnamed -= named->match != MATCH_EXACT;
        named->match = MATCH_EXACT;
        return;
    }
    size_t place = loose_place(tuple, key);
    if (place < tuple->count) {
        index->resembled[place] = true;
        return;
    }
    size_t known = 0;
    while (known < index->stranger_count && !json_same_key(index->strangers[known], key))
        known++;
    if (known == index->stranger_count && known < MOST_STRANGERS)
        index->strangers[index->stranger_count++] = keep_key(pass, key);
}

static bool has_keys(SurveyPass *pass, const JsonToken *object, const KeyList *list)
{
    const JsonToken *key = object + 1;
    for (size_t i = 0; i < object->count; i++, key = json_after(key + 1)) {
        if (!json_same_key(json_token_bytes(pass->parser, key), list->keys[i]))
            return false;
    }
    return true;
}

static void note_list(SurveyPass *pass, KeyIndex *index, const JsonToken *object)
{
    KeyList **link = &index->lists;
    while (*link && !has_keys(pass, object, *link))
        link = &(*link)->next;
    if (!*link) {
        *link = allocate_zeroed(pass->call, sizeof(KeyList) + object->count * sizeof(TrValue));
        if (!*link) {
            pass->failed = true;
            return;
        }
        const JsonToken *key = object + 1;
        for (size_t i = 0; i < object->count; i++, key = json_after(key + 1))
            (*link)->keys[i] = keep_key(pass, json_token_bytes(pass->parser, key));
    }
    (*link)->objects++;
}

static void note_object(SurveyPass *pass, JsonField *tuple, const JsonToken *object)
{
    const JsonToken *key = object + 1;
    for (size_t i = 0; i < object->count && !pass->failed; i++, key = json_after(key + 1))
        note_key(pass, tuple, json_token_bytes(pass->parser, key), i);
    KeyIndex *index = tuple->index;
    if (pass->failed || index->objects == SURVEYED_OBJECTS)
        return;
    index->objects++;
    index->wider_objects += object->count > tuple->count;
    if (object->count == tuple->count)
        note_list(pass, index, object);
}

static void survey_value(SurveyPass *pass, JsonField *field, const JsonToken *value, size_t level);

static void survey_object(SurveyPass *pass, JsonField *field, const JsonToken *object, size_t level)
{
    if (level == pass->level) {
        if (field->index)
            note_object(pass, field, object);
        return;
    }
    const JsonToken *key = object + 1;
    for (size_t i = 0; i < object->count; i++, key = json_after(key + 1)) {
        KeyMatch match;
        JsonField *member =
            field->index ? json_keys_find(field, json_token_bytes(pass->parser, key), i, &match)
                         : field->members;
        if (member)
            survey_value(pass, member, key + 1, level + 1);
    }
}

/* Goes where the loader would, down to the level of the pass. */
static void survey_value(SurveyPass *pass, JsonField *field, const JsonToken *value, size_t level)
{
    bool is_bag = field->declared->type == TR_BAG;
    if (!field->members || value->kind != (is_bag ? JSON_KIND_ARRAY : JSON_KIND_OBJECT))
        return;
    if (!is_bag) {
        survey_object(pass, field, value, level);
        return;
    }
    for (const JsonToken *item = value + 1; item < json_after(value); item = json_after(item)) {
        if (item->kind == JSON_KIND_OBJECT)
            survey_object(pass, field, item, level);
        else if (level < pass->level)
            survey_value(pass, field->members, item, level + 1);
    }
}

/* A line that is amiss is left for the loader to report. */
static bool survey_line(void *self, TrValue line)
{
    SurveyPass *pass = self;
    for (;;) {
        JsonStatus status = json_parse(pass->parser, line.as.text, line.length);
        if (status == JSON_NO_MEMORY) {
            tr_fail(pass->call, "out of memory");
            pass->failed = true;
        }
        if (status != JSON_PARSED || pass->parser->tokens->kind != JSON_KIND_OBJECT)
            return !pass->failed && status != JSON_TOO_DEEP;
        survey_object(pass, pass->root, pass->parser->tokens, 0);
        if (pass->failed || pass->unnamed == 0 || ++pass->objects == SURVEYED_OBJECTS)
            return false;
        line = json_line_rest(pass->parser, line);
    }
}

/* The list that ties the fields which are left, or NULL. */
static const KeyList *tying_list(const JsonField *tuple)
{
    const KeyIndex *index = tuple->index;
    const KeyList *commonest = index->lists;
    if (!commonest || 2 * index->wider_objects >= index->objects)
        return NULL;
    for (const KeyList *list = commonest; list; list = list->next) {
        if (list->objects > commonest->objects)
            commonest = list;
    }
    for (size_t i = 0; i < tuple->count; i++) {
        KeyMatch match;
        bool is_matched = json_keys_find(tuple, commonest->keys[i], i, &match) != NULL;
        if (is_matched != (tuple->members[i].match != MATCH_NONE))
            return NULL;
    }
    return commonest;
}

static void settle_tuple(JsonField *tuple)
{
    KeyIndex *index = tuple->index;
    for (size_t i = 0; i < tuple->count; i++) {
        JsonField *member = index->resembled[i] ? find_loose(tuple, index->loose[i].text) : NULL;
        if (member)
            member->match = MATCH_LOOSE;
    }
    const KeyList *list = tying_list(tuple);
    index->all_named = true;
    for (size_t i = 0; i < tuple->count; i++) {
        JsonField *member = &tuple->members[i];
        if (list && member->match == MATCH_NONE) {
            member->match = MATCH_TIE;
            member->key = list->keys[i];
            index->exact[index->exact_count++] = (Key){ member->key, member };
        }
        index->all_named &= member->match == MATCH_EXACT;
    }
    qsort(index->exact, index->exact_count, sizeof(Key), compare_bytes);
}

/* Settles the tuples that lie `level` levels below `field`. */
static void settle_level(JsonField *field, size_t level)
{
    if (level == 0 && field->index)
        settle_tuple(field);
    for (size_t i = 0; level > 0 && i < field->count; i++)
        settle_level(&field->members[i], level - 1);
}

/* The members of the fields that lie `level` levels below `field`, with or without maps' values. */
static size_t count_members(const JsonField *field, size_t level, bool of_maps)
{
    if (level == 0)
        return field->index || of_maps ? field->count : 0;
    size_t count = 0;
    for (size_t i = 0; i < field->count; i++)
        count += count_members(&field->members[i], level - 1, of_maps);
    return count;
}

JsonField *json_keys_survey(TrCall *call, const TrInputFile *file, const TrField *schema,
                            JsonParser *parser)
{
    JsonField *root = allocate_zeroed(call, sizeof *root);
    if (!root || !build_field(call, root, schema))
        return NULL;
    for (size_t level = 0; count_members(root, level, true) > 0; level++) {
        SurveyPass pass = { call, parser, root, level,
                            .unnamed = count_members(root, level, false) };
        if (pass.unnamed > 0 && (!tr_visit_records(call, file, survey_line, &pass) || pass.failed))
            return NULL;
        settle_level(root, level);
    }
    return root;
}

TrValue json_keys_next_left_over(const JsonField *tuple, size_t *at)
{
    while (*at < tuple->index->stranger_count) {
        TrValue key = tuple->index->strangers[(*at)++];
        if (!find_exact(tuple, key))
            return key;
    }
    return tr_null();
}
