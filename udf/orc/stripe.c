/* Finds the streams of a stripe's wanted columns, and reads their dictionaries. */
#include "column.h"

#include "common/merge.h"

enum {
    SMALLEST_WINDOW = 4 << 10,
};

static Column *new_column(StripeReader *reader, const FileType *type, size_t count)
{
    Column *column = input_array(&reader->input, 1, sizeof *column);
    Column **children = input_array(&reader->input, count, sizeof(Column *));
    if (!children)
        return NULL;
    *column = (Column){ type, .children = children, .count = count, .next = reader->columns };
    reader->columns = column;
    if (type->id != NO_COLUMN)
        reader->by_id[type->id] = column;
    return column;
}

static Column *bind(StripeReader *reader, const FileType *type, const TrField *field,
                    const TrWanted *wanted);

static Column *bind_members(StripeReader *reader, const FileType *type, const TrField *field,
                            const TrWanted *wanted, const TrScan *scan)
{
    Column *column = new_column(reader, type, field->count);
    for (size_t i = 0; column && i < field->count; i++) {
        const TrWanted *part = tr_wanted_field(wanted, i);
        bool read = scan && scan->wanted ? i < scan->width && scan->wanted[i] : tr_is_wanted(part);
        size_t at = read ? merge_find(field, i, &type->field) : NO_FIELD;
        if (at != NO_FIELD && !reader->by_id[type->children[at]->id])
            column->children[i] = bind(reader, type->children[at], &field->fields[i], part);
    }
    return column;
}

static Column *bind(StripeReader *reader, const FileType *type, const TrField *field,
                    const TrWanted *wanted)
{
    if (field->type != type->field.type || !field->fields) {
        field = &type->field;
        wanted = NULL;
    }
    /* It takes every branch of a union to tell whether it is null. */
    if (field->type == TR_TUPLE)
        return bind_members(reader, type, field, type->kind == KIND_UNION ? NULL : wanted, NULL);
    Column *column = new_column(reader, type, type->count);
    if (column && type->kind == KIND_LIST) {
        column->children[0] = bind_members(reader, type->children[0], field, wanted, NULL);
        column->cells = input_array(&reader->input, field->count, sizeof(TrValue));
    } else if (column && type->kind == KIND_MAP) {
        column->children[0] = bind(reader, type->children[0], &type->children[0]->field, NULL);
        column->children[1] = bind(reader, type->children[1], field->fields, NULL);
    }
    return column;
}

static Decoder *decoder_of(Column *column, uint64_t kind)
{
    Decoder *decoders[STREAM_KINDS] = {
        [STREAM_PRESENT] = &column->present,
        [STREAM_DATA] = &column->data,
        [STREAM_LENGTH] = &column->length,
        [STREAM_SECONDARY] = &column->secondary,
    };
    return kind < STREAM_KINDS ? decoders[kind] : NULL;
}

/* Whether a wanted column has the stream. */
static bool place_stream(StripeReader *reader, Column *column, uint64_t kind, uint64_t offset,
                         uint64_t length)
{
    Decoder *decoder = column ? decoder_of(column, kind) : NULL;
    if (!decoder && !(column && kind == STREAM_DICTIONARY))
        return false;
    Stream *stream = decoder ? &decoder->stream : &column->dictionary.stream;
    stream->offset = offset;
    stream->end = offset + length;
    column->has_nulls |= kind == STREAM_PRESENT && length;
    if (decoder && !decoder->run)
        decoder->run = input_array(&reader->input, LONGEST_RUN, sizeof(uint64_t));
    return true;
}

static void set_encoding(Input *input, Column *column, Message message)
{
    uint64_t encoding = message_number(message, ENCODING_KIND);
    TrType type = column->type->field.type;
    column->data.v2 = column->length.v2 = column->secondary.v2 = encoding & ENCODING_V2;
    column->has_dictionary = encoding & ENCODING_DICTIONARY;
    column->dictionary.count = message_number(message, ENCODING_DICTIONARY_SIZE);
    column->data.is_signed = !column->has_dictionary;
    column->secondary.is_signed = type == TR_BIGDECIMAL;
    if (encoding > (ENCODING_V2 | ENCODING_DICTIONARY) ||
        (column->has_dictionary && type != TR_CHARARRAY && type != TR_BYTEARRAY))
        input_damaged(input, "a column's encoding is unknown");
}

/* Gives the number of streams to be read. */
static size_t read_stripe_footer(StripeReader *reader, const Footer *footer, const Stripe *stripe)
{
    Input *input = &reader->input;
    Message message =
        input_message(input, stripe->footer_offset, stripe->end - stripe->footer_offset);
    bool has_clock = false;
    for (Column *column = reader->columns; column; column = column->next)
        has_clock |= column->type->kind == KIND_TIMESTAMP;
    uint64_t offset = stripe->offset;
    size_t encodings = 0;
    size_t streams = 0;
    for (Entry entry; !input->failed && message_next(&message, &entry);) {
        if (entry.field == STRIPE_FOOTER_STREAM) {
            uint64_t id = message_number(entry.body, LISTED_COLUMN);
            uint64_t length = message_number(entry.body, LISTED_LENGTH);
            if (length > stripe->footer_offset - offset || id >= footer->type_count)
                return input_damaged(input, "a stream lies outside its stripe");
            streams += place_stream(reader, reader->by_id[id],
                                    message_number(entry.body, LISTED_KIND), offset, length);
            offset += length;
        } else if (entry.field == STRIPE_FOOTER_ENCODING && encodings < footer->type_count) {
            Column *column = reader->by_id[encodings++];
            if (column)
                set_encoding(input, column, entry.body);
        } else if (entry.field == STRIPE_FOOTER_ZONE && has_clock) {
            clock_open(&reader->clock, input, entry.body);
        }
    }
    if (encodings < footer->type_count)
        input_damaged(input, "a column has no encoding");
    return streams;
}

bool stripe_open(StripeReader *reader, const Footer *footer, const Stripe *stripe,
                 const TrField *row, const TrScan *scan)
{
    Input *input = &reader->input;
    reader->by_id = input_array(input, footer->type_count, sizeof(Column *));
    /* Streams that are absent share this, and fail at the first read. */
    uint64_t *no_run = input_array(input, LONGEST_RUN, sizeof *no_run);
    if (!no_run)
        return false;
    reader->root =
        bind_members(reader, footer->root, row, row == scan->schema ? scan->nested : NULL, scan);
    if (input->failed || !reader->root)
        return false;
    if (reader->columns == reader->root)
        return true;
    size_t share = scan->memory / 3 / (read_stripe_footer(reader, footer, stripe) + 1);
    input->window = share < SMALLEST_WINDOW ? SMALLEST_WINDOW : share;
    reader->word_store.room = scan->memory / 3;
    for (Column *column = reader->columns; column && !input->failed; column = column->next) {
        column->dictionary.stream.input = input;
        for (unsigned kind = 0; kind < STREAM_KINDS; kind++) {
            Decoder *decoder = decoder_of(column, kind);
            if (decoder) {
                decoder->stream.input = input;
                decoder->run = decoder->run ? decoder->run : no_run;
            }
        }
        if (column->has_dictionary)
            dictionary_read(&column->dictionary, &column->length, &reader->word_store);
    }
    return !input->failed;
}

void stripe_close(StripeReader *reader)
{
    for (Column *column = reader->columns; column; column = column->next) {
        stream_close(&column->present.stream);
        stream_close(&column->data.stream);
        stream_close(&column->length.stream);
        stream_close(&column->secondary.stream);
        dictionary_free(&column->dictionary);
    }
    word_store_close(&reader->word_store);
    bytes_free(&reader->long_text);
    input_close(&reader->input);
}
