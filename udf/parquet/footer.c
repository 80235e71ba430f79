/* The case labels here are the field ids of parquet.thrift. */
#include "footer.h"

enum {
    USUAL_TAIL = 32 << 10, /* Most footers come with the first read. */
    TRAILER = 8,           /* The footer's length, and the magic. */
};

/* ---- The schema ---- */

static int32_t read_time_unit(Thrift *in)
{
    int32_t per_millisecond = 0;
    for (int id = 0; thrift_field(in, &id); thrift_skip(in))
        per_millisecond = id == 1 ? 1 : id == 2 ? 1000 : id == 3 ? 1000000 : 0;
    return per_millisecond;
}

static void read_logical_member(Thrift *in, int member, Element *element)
{
    bool is_time = member == LOGICAL_TIME || member == LOGICAL_TIMESTAMP;
    element->logical = member > 0 && member <= LOGICAL_FLOAT16 ? member : LOGICAL_NONE;
    for (int id = 0; thrift_field(in, &id);) {
        if (member == LOGICAL_DECIMAL && id == 1)
            element->scale = thrift_int32(in);
        else if (member == LOGICAL_UNSIGNED && id == 1)
            element->precision = thrift_int32(in);
        else if (member == LOGICAL_UNSIGNED && id == 2)
            element->logical = thrift_integer(in) ? LOGICAL_NONE : LOGICAL_UNSIGNED;
        else if (is_time && id == 2)
            element->per_millisecond = read_time_unit(in);
        else
            thrift_skip(in);
    }
    if (is_time && !element->per_millisecond)
        element->logical = LOGICAL_NONE;
}

static void apply_converted(Element *element, int32_t converted)
{
    static const struct {
        Logical logical;
        int32_t per_millisecond, bits;
    } meanings[] = {
        [CONVERTED_UTF8] = { LOGICAL_STRING, 0, 0 },
        [CONVERTED_MAP] = { LOGICAL_MAP, 0, 0 },
        [CONVERTED_MAP_KEY_VALUE] = { LOGICAL_MAP, 0, 0 },
        [CONVERTED_LIST] = { LOGICAL_LIST, 0, 0 },
        [CONVERTED_ENUM] = { LOGICAL_ENUM, 0, 0 },
        [CONVERTED_DECIMAL] = { LOGICAL_DECIMAL, 0, 0 },
        [CONVERTED_DATE] = { LOGICAL_DATE, 0, 0 },
        [CONVERTED_TIME_MILLIS] = { LOGICAL_TIME, 1, 0 },
        [CONVERTED_TIME_MICROS] = { LOGICAL_TIME, 1000, 0 },
        [CONVERTED_TIMESTAMP_MILLIS] = { LOGICAL_TIMESTAMP, 1, 0 },
        [CONVERTED_TIMESTAMP_MICROS] = { LOGICAL_TIMESTAMP, 1000, 0 },
        [CONVERTED_UINT_8] = { LOGICAL_UNSIGNED, 0, 8 },
        [CONVERTED_UINT_16] = { LOGICAL_UNSIGNED, 0, 16 },
        [CONVERTED_UINT_32] = { LOGICAL_UNSIGNED, 0, 32 },
        [CONVERTED_UINT_64] = { LOGICAL_UNSIGNED, 0, 64 },
        [CONVERTED_JSON] = { LOGICAL_JSON, 0, 0 },
    };
    if (element->logical != LOGICAL_NONE || converted < 0 || converted > CONVERTED_JSON)
        return;
    element->logical = meanings[converted].logical;
    element->per_millisecond = meanings[converted].per_millisecond;
    element->precision = meanings[converted].bits;
}

static void read_element(TrCall *call, Thrift *in, Element *element)
{
    *element = (Element){ .name = "", .physical = PHYSICAL_GROUP };
    int32_t converted = -1;
    for (int id = 0; thrift_field(in, &id);) {
        if (id == 1) {
            element->physical = thrift_int32(in);
        } else if (id == 2) {
            element->length = thrift_int32(in);
        } else if (id == 3) {
            element->repetition = thrift_int32(in);
        } else if (id == 4) {
            Span name = thrift_binary(in);
            element->name = tr_c_string(call, tr_text(call, (char *)name.at, span_length(name)));
        } else if (id == 5) {
            element->count = (uint32_t)thrift_int32(in);
        } else if (id == 6) {
            converted = thrift_int32(in);
        } else if (id == 7) {
            element->scale = thrift_int32(in);
        } else if (id == 10) {
            for (int member = 0; thrift_field(in, &member);)
                read_logical_member(in, member, element);
        } else {
            thrift_skip(in);
        }
    }
    apply_converted(element, converted);
    if (element->count)
        element->physical = PHYSICAL_GROUP;
}

static bool is_sound(const Element *element)
{
    return element->physical >= PHYSICAL_GROUP && element->physical <= PHYSICAL_FIXED &&
           (unsigned)element->repetition <= REPEATED &&
           (element->physical != PHYSICAL_FIXED || element->length > 0);
}

/* The elements come depth first. `left` counts those that no group has claimed yet. */
static bool read_children(TrCall *call, Thrift *in, Footer *footer, Element *group, size_t *left,
                          unsigned depth)
{
    if (group->count > *left || depth > DEEPEST_SCHEMA)
        return false;
    *left -= group->count;
    group->children = new_array(call, group->count, sizeof(Element));
    for (size_t i = 0; group->children && i < group->count; i++) {
        Element *child = &group->children[i];
        read_element(call, in, child);
        child->definition = group->definition + (child->repetition != REQUIRED);
        child->repeats = group->repeats + (child->repetition == REPEATED);
        child->column = footer->column_count;
        if (in->failed || !is_sound(child))
            return false;
        if (child->physical != PHYSICAL_GROUP)
            footer->column_count++;
        else if (!read_children(call, in, footer, child, left, depth + 1))
            return false;
    }
    return group->children;
}

static bool read_schema(TrCall *call, Thrift *in, Footer *footer)
{
    size_t left = thrift_structs(in);
    if (left-- == 0)
        return false;
    read_element(call, in, &footer->root);
    return read_children(call, in, footer, &footer->root, &left, 0) && left == 0;
}

/* ---- The footer ---- */

static bool refuse_encrypted(TrCall *call, const TrInputFile *file)
{
    tr_fail(call, "\"%s\" is encrypted, and encrypted Parquet files cannot be read", file->name);
    tr_hint(call, "Save a copy without encryption, with a tool that has the keys.");
    return false;
}

static bool read_tail(TrCall *call, const TrInputFile *file, Bytes *tail, size_t length)
{
    if (!bytes_renew(tail, length))
        return out_of_memory(call);
    tail->length = length;
    return tr_read_at(call, file, tail->data, length, file->size - length);
}

static bool refuse_magic(TrCall *call, const TrInputFile *file)
{
    char start[4] = "";
    if (file->size >= sizeof start && !tr_read_at(call, file, start, sizeof start, 0))
        return false;
    if (memcmp(start, MAGIC, sizeof start) == 0)
        return file_is_damaged(call, file, "it lacks the footer that ends a Parquet file");
    tr_fail(call, "\"%s\" is %s", file->name, file->size ? "not a Parquet file" : "empty");
    return false;
}

static bool find_metadata(TrCall *call, const TrInputFile *file, Bytes *tail, Span *metadata)
{
    if (!read_tail(call, file, tail, smaller(file->size, USUAL_TAIL)))
        return false;
    const uint8_t *end = tail->data + tail->length;
    if (file->size >= 4 + TRAILER && memcmp(end - 4, "PARE", 4) == 0)
        return refuse_encrypted(call, file);
    if (file->size < 4 + TRAILER || memcmp(end - 4, MAGIC, 4) != 0)
        return refuse_magic(call, file);
    size_t length = load32(end - TRAILER);
    if (length > file->size - 4 - TRAILER)
        return file_is_damaged(call, file, "its footer is longer than the file");
    if (length + TRAILER > tail->length && !read_tail(call, file, tail, length + TRAILER))
        return false;
    end = tail->data + tail->length - TRAILER;
    *metadata = (Span){ end - length, end };
    return true;
}

bool footer_read(TrCall *call, const TrInputFile *file, Footer *footer)
{
    *footer = (Footer){ 0 };
    Thrift in = { 0 };
    if (!find_metadata(call, file, &footer->tail, &in.rest))
        return false;
    for (int id = 0; thrift_field(&in, &id);) {
        if (id == 8)
            return refuse_encrypted(call, file);
        if (id == 4)
            footer->groups = in;
        if (id != 2)
            thrift_skip(&in);
        else if (footer->root.name || !read_schema(call, &in, footer))
            return file_is_damaged(call, file, "its schema is malformed, or nested too deeply");
    }
    footer->group_count = thrift_structs(&footer->groups);
    return (!in.failed && !footer->groups.failed && footer->root.name) ||
           file_is_damaged(call, file, "its footer is malformed");
}

void footer_free(Footer *footer)
{
    bytes_free(&footer->tail);
}

/* ---- Row groups ---- */

static void read_statistics(Thrift *in, Statistics *statistics)
{
    Span bounds[7] = { 0 };
    for (int id = 0; thrift_field(in, &id);) {
        if (id == 1 || id == 2 || id == 5 || id == 6)
            bounds[id] = thrift_binary(in);
        else if (id == 3)
            statistics->nulls = thrift_integer(in);
        else if (id == 9)
            statistics->nans = thrift_integer(in);
        else
            thrift_skip(in);
    }
    statistics->is_signed = !bounds[5].at || !bounds[6].at;
    statistics->greatest = bounds[statistics->is_signed ? 1 : 5];
    statistics->least = bounds[statistics->is_signed ? 2 : 6];
}

static void read_column(Thrift *in, Chunk *chunk, Statistics *statistics)
{
    uint64_t dictionary = 0;
    for (int id = 0; thrift_field(in, &id);) {
        if (id == 4)
            chunk->compression = thrift_int32(in);
        else if (id == 5)
            chunk->values = (uint64_t)thrift_integer(in);
        else if (id == 7)
            chunk->length = (uint64_t)thrift_integer(in);
        else if (id == 9)
            chunk->offset = (uint64_t)thrift_integer(in);
        else if (id == 11)
            dictionary = (uint64_t)thrift_integer(in);
        else if (id == 12)
            read_statistics(in, statistics);
        else
            thrift_skip(in);
    }
    /* Some writers put 0 for a page that is not there. */
    if (dictionary && (dictionary < chunk->offset || !chunk->offset))
        chunk->offset = dictionary;
}

/* False if the chunk lies in another file. */
static bool read_chunk(Thrift *in, Chunk *chunk, Statistics *statistics)
{
    *chunk = (Chunk){ 0 };
    *statistics = (Statistics){ .nulls = -1, .nans = -1 };
    bool is_here = true;
    for (int id = 0; thrift_field(in, &id);) {
        if (id == 1)
            is_here = span_length(thrift_binary(in)) == 0;
        else if (id == 3)
            read_column(in, chunk, statistics);
        else
            thrift_skip(in);
    }
    return is_here;
}

bool footer_next_group(TrCall *call, const TrInputFile *file, Footer *footer, uint64_t *rows,
                       Chunk *chunks, Statistics *statistics)
{
    Thrift *in = &footer->groups;
    size_t count = 0;
    bool is_here = true;
    *rows = 0;
    for (int id = 0; thrift_field(in, &id);) {
        if (id == 1) {
            if ((count = thrift_structs(in)) != footer->column_count)
                break;
            for (size_t c = 0; c < count; c++)
                is_here &= read_chunk(in, &chunks[c], &statistics[c]);
        } else if (id == 3) {
            *rows = (uint64_t)thrift_integer(in);
        } else {
            thrift_skip(in);
        }
    }
    if (in->failed || count != footer->column_count || *rows > INT64_MAX)
        return file_is_damaged(call, file, "a row group in its footer is malformed");
    if (!is_here) {
        tr_fail(call, "\"%s\" only describes other Parquet files; load those", file->name);
        return false;
    }
    for (const Chunk *chunk = chunks; *rows && chunk < chunks + count; chunk++) {
        if (chunk->offset > file->size || chunk->length > file->size - chunk->offset)
            return file_is_damaged(call, file, "a column lies past its end");
        if (chunk->values < *rows || chunk->values > INT64_MAX)
            return file_is_damaged(call, file, "a column has fewer values than there are rows");
    }
    return true;
}
