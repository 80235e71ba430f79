#include "function/builtins/format.h"

#include "function/builtins/text.h"
#include "function/builtins/utf8.h"
#include "function/call.h"
#include "value/cast.h"

enum {
    WIDEST_FIELD = 1000000 /* The greatest width or precision. */
};

void format_open(TrCall *call)
{
    call->state = tr_alloc(call, sizeof(Buffer));
    if (call->state)
        *(Buffer *)call->state = (Buffer){ 0 };
}

void format_close(TrCall *call)
{
    buffer_free(call->state);
}

void format_pad(Buffer *out, size_t start, size_t offset, int64_t width, char byte)
{
    if (width == 0 || !buffer_reserve(out, (size_t)width))
        return;
    size_t units = text_units(out->bytes + start, out->length - start);
    size_t missing = (size_t)width - size_min(units, (size_t)width);
    memmove(out->bytes + offset + missing, out->bytes + offset, out->length - offset);
    memset(out->bytes + offset, byte, missing);
    out->length += missing;
}

/* After the percent sign. */
static bool read_directive(Reader *in, Directive *directive)
{
    *directive = (Directive){ .precision = -1 };
    Reader ahead = *in;
    int64_t position;
    if (reader_take_digits(&ahead, SIZE_MAX, &position) && reader_take(&ahead, '$')) {
        directive->position = position;
        *in = ahead;
    }
    static const char flags[] = FORMAT_FLAGS;
    for (const char *flag; reader_peek(in) && (flag = strchr(flags, *in->at)); in->at++)
        directive->flags |= 1u << (flag - flags);
    reader_take_digits(in, SIZE_MAX, &directive->width);
    if (reader_take(in, '.') && !reader_take_digits(in, SIZE_MAX, &directive->precision))
        return false;
    if (reader_done(in))
        return false;
    directive->conversion = ascii_lower(*in->at);
    directive->capitals = directive->conversion != *in->at++;
    if (directive->conversion == 't' && !reader_done(in))
        directive->time_part = *in->at++;
    return directive->conversion && strchr("bcdefgnostx%", directive->conversion);
}

static void add_text(TrCall *call, Buffer *out, const Directive *directive, Value value)
{
    Value text = value_as_text(call_context(call), value);
    size_t length = text.length;
    if (directive->precision >= 0) {
        length = 0;
        for (int64_t units = 0; units < directive->precision && length < text.length;)
            units += (int64_t)character_units(text_next(text.as.text, text.length, &length));
    }
    buffer_add(out, text.as.text, length);
}

static bool add_value(TrCall *call, Buffer *out, const Directive *directive, Value value)
{
    char conversion = directive->conversion;
    bool untyped = value.type == TR_BYTEARRAY;
    if (conversion == 'b')
        value = tr_boolean(value.type != TR_BOOLEAN || value.as.integer);
    if (conversion == 'b' || conversion == 's') {
        add_text(call, out, directive, value);
        return true;
    }
    if (strchr("efg", conversion))
        return format_real(call, out, directive, untyped ? tr_cast(call, value, TR_DOUBLE) : value);
    value = untyped ? tr_cast(call, value, TR_LONG) : value;
    if (conversion == 't')
        return format_time(call, out, directive, value);
    if (conversion != 'c')
        return format_whole(call, out, directive, value);
    bool is_whole = value.type == TR_INT || value.type == TR_LONG;
    if (!is_whole || value.as.integer < 0 || value.as.integer > LAST_CHARACTER)
        return false;
    buffer_add_character(out, (ucs4_t)value.as.integer);
    return true;
}

static void capitalise(TrCall *call, Buffer *out, size_t start)
{
    if (out->length == start)
        return;
    Value text = value_text(out->bytes + start, out->length - start);
    Value capitals = text_upper(call, &text);
    out->length = start;
    buffer_add(out, capitals.as.text, capitals.length);
}

typedef struct Arguments {
    const Value *values; /* The format is number 0. */
    size_t count;
    size_t taken;    /* By directives without a position. */
    size_t previous; /* 0 before the first. */
} Arguments;

static const Value *argument_for(Arguments *args, const Directive *directive)
{
    if (!(directive->flags & FORMAT_PREVIOUS))
        args->previous = directive->position ? (size_t)directive->position : ++args->taken;
    return args->previous > 0 && args->previous < args->count ? &args->values[args->previous]
                                                              : NULL;
}

/* Returns what is wrong, or NULL. */
static const char *add_directive(TrCall *call, Buffer *out, Reader *in, Arguments *args)
{
    Directive directive;
    if (!read_directive(in, &directive))
        return "is not a known conversion";
    if (directive.width > WIDEST_FIELD || directive.precision > WIDEST_FIELD)
        return "is wider than the limit of a million";
    size_t start = out->length;
    if (directive.conversion == '%' || directive.conversion == 'n') {
        buffer_add_byte(out, directive.conversion == 'n' ? '\n' : '%');
    } else {
        const Value *value = argument_for(args, &directive);
        if (!value)
            return "has no argument";
        if (!add_value(call, out, &directive, *value)) {
            error_detail(&call_context(call)->error, "Its argument is of type %s.",
                         type_name(value->type));
            return "does not suit its argument";
        }
    }
    if (directive.capitals)
        capitalise(call, out, start);
    format_pad(out, start, directive.flags & FORMAT_LEFT ? out->length : start, directive.width,
               ' ');
    return NULL;
}

Value text_format(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    Buffer *out = call->state;
    out->length = 0;
    Arguments arguments = { .values = args, .count = call->arg_count };
    Reader in = reader_of(args[0].as.text, args[0].length);
    while (!reader_done(&in) && out->length <= LONGEST_TEXT) {
        const char *start = in.at++;
        if (*start != '%') {
            buffer_add_byte(out, *start);
            continue;
        }
        const char *fault = add_directive(call, out, &in, &arguments);
        if (fault)
            return tr_fail(call, "\"%.*s\" in the format %s", (int)(in.at - start), start, fault);
    }
    if (out->failed)
        error_no_memory(&context->error);
    return context_copy_bytes(context, TR_CHARARRAY, out->bytes, out->length);
}
