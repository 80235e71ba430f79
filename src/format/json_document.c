#include "format/json_document.h"

#include "base/guarded.h"

#include <stdlib.h>

/* While it parses, jansson allocates from a guarded arena, so it never sees memory run out.
 * At other times it gets malloc. */
static _Thread_local GuardedArena *lent;

static void *allocate(size_t size)
{
    return lent ? guarded_alloc(lent, size) : malloc(size);
}

static void release(void *memory)
{
    if (!lent)
        free(memory);
}

__attribute__((constructor)) static void lend_allocator(void)
{
    json_set_alloc_funcs(allocate, release);
}

typedef struct DocumentParse {
    const Buffer *text;
    json_t *result;
} DocumentParse;

static bool run_parse(void *argument)
{
    DocumentParse *parse = argument;
    parse->result = json_loadb(parse->text->bytes, parse->text->length, JSON_ALLOW_NUL, NULL);
    return true;
}

json_t *json_document_parse(Arena *arena, const Buffer *text, Error *err)
{
    DocumentParse parse = { text, NULL };
    GuardedArena guarded = { .plain = arena };
    lent = &guarded;
    if (text->failed)
        error_no_memory(err);
    else
        guarded_run(&guarded, run_parse, &parse, err);
    lent = NULL;
    return parse.result;
}
