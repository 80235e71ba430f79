#include "common/names.h"

enum {
    NUMBER_ROOM = 24, /* For a mark, a size_t in decimal and a NUL. */
    LONGEST_CHARACTER = 4,
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* With its continuation bytes. */
static size_t character_length(const char *text, size_t left)
{
    size_t length = 1;
    while ((unsigned char)text[0] >= 0xC0 && length < left && length < LONGEST_CHARACTER &&
           (text[length] & 0xC0) == 0x80)
        length++;
    return length;
}

static bool can_hold(TrCall *call, const char *character, size_t length)
{
    char c = character[0];
    if ((unsigned char)c < 0x80)
        return c == '_' || is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    char name[LONGEST_CHARACTER + 2] = "c";
    memcpy(name + 1, character, length);
    return tr_is_name(call, name);
}

/* `name` has room for `length` bytes and a NUL. Returns how many it took. */
static size_t replace_runs(TrCall *call, char *name, const char *text, size_t length)
{
    size_t used = 0;
    bool in_run = false;
    for (size_t at = 0, step; at < length; at += step) {
        step = character_length(text + at, length - at);
        bool held = can_hold(call, text + at, step);
        if (held && in_run && used > 0)
            name[used++] = '_';
        for (size_t i = 0; held && i < step; i++)
            name[used++] = text[at + i];
        in_run = !held;
    }
    name[used] = '\0';
    return used;
}

const char *name_clean(TrCall *call, const char *text, size_t length, size_t index)
{
    char *room = tr_alloc(call, length + NUMBER_ROOM);
    if (!room)
        return NULL;
    room[0] = 'c';
    char *name = room + 1;
    if (length > 0)
        memcpy(name, text, length);
    name[length] = '\0';
    if (strlen(name) == length && tr_is_name(call, name))
        return name;
    size_t used = replace_runs(call, name, text, length);
    if (used == 0) {
        snprintf(name, NUMBER_ROOM - 1, "%zu", index);
        return room;
    }
    if (tr_is_name(call, name))
        return name;
    /* A keyword is mended at its end, and anything else has a bad start. */
    memcpy(name + used, "_", 2);
    if (tr_is_name(call, name))
        return name;
    name[used] = '\0';
    return room;
}

typedef struct NameSlot {
    const char *name;
    size_t uses; /* How many fields have asked for it so far. */
} NameSlot;

/* The table is never full. */
static NameSlot *find_slot(NameSlot *slots, size_t count, const char *name)
{
    size_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001B3;
    size_t at = hash % count;
    while (slots[at].name && strcmp(slots[at].name, name) != 0)
        at = (at + 1) % count;
    return &slots[at];
}

bool names_make_unique(TrCall *call, TrField *fields, size_t count)
{
    size_t size = 2 * count + 1;
    NameSlot *slots = tr_alloc(call, size * sizeof *slots);
    if (!slots)
        return false;
    memset(slots, 0, size * sizeof *slots);
    /* A column that is really called a_2 keeps that name. */
    for (size_t i = 0; i < count; i++)
        find_slot(slots, size, fields[i].name)->name = fields[i].name;
    for (size_t i = 0; i < count; i++) {
        NameSlot *first = find_slot(slots, size, fields[i].name);
        if (first->uses++ == 0)
            continue;
        size_t room = strlen(first->name) + NUMBER_ROOM;
        char *name = tr_alloc(call, room);
        if (!name)
            return false;
        for (;; first->uses++) {
            snprintf(name, room, "%s_%zu", first->name, first->uses);
            if (!find_slot(slots, size, name)->name)
                break;
        }
        fields[i].name = find_slot(slots, size, name)->name = name;
    }
    return true;
}

bool names_clean(TrCall *call, TrField *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *given = fields[i].name ? fields[i].name : "";
        if (!(fields[i].name = name_clean(call, given, strlen(given), i)))
            return false;
    }
    return names_make_unique(call, fields, count);
}
