/* TextEncoder and TextDecoder. The second knows UTF-8, UTF-16 and Windows-1252. */
#include "js/builtins/typed_array.h"
#include "js/text/unicode.h"

/* ---- TextEncoder ---- */

static const js_class encoder_class = {"TextEncoder", sizeof(js_instance), NULL, NULL};

static js_value encoder_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    return js_object_value(js_instance_new(
        vm, &encoder_class, js_new_prototype(vm, arguments, JS_TEXT_ENCODER_PROTOTYPE)));
}

static js_value encoder_encoding(js_vm *vm, const js_arguments *arguments)
{
    js_this_instance(vm, arguments, &encoder_class);
    return js_text_value(vm, "utf-8");
}

static js_value encoder_encode(js_vm *vm, const js_arguments *arguments)
{
    js_this_instance(vm, arguments, &encoder_class);
    js_value given = js_argument(arguments, 0);
    size_t size = 0;
    const char *bytes =
        js_is_undefined(given) ? "" : js_string_to_utf8(vm, js_to_string(vm, given), &size);
    js_typed_array *array = js_allocate_typed_array(vm, JS_KIND_UINT8_ARRAY, size);
    memcpy(js_typed_bytes(array), bytes, size);
    return js_object_value(&array->object);
}

static js_value encoder_encode_into(js_vm *vm, const js_arguments *arguments)
{
    js_this_instance(vm, arguments, &encoder_class);
    js_string *text = js_string_argument(vm, arguments, 0);
    if (!js_has_kind(js_argument(arguments, 1), JS_KIND_UINT8_ARRAY))
        js_throw_type_error(vm, "encodeInto needs a Uint8Array to write to");
    const js_typed_array *array = js_as_typed_array(arguments->values[1]);
    uint32_t read = 0;
    uint32_t written = 0;
    while (read < js_string_length(text)) {
        js_poll(vm);
        uint32_t character = span_code_point_at(js_span(text), read);
        uint8_t bytes[MAX_UTF8_LENGTH];
        uint32_t size = encode_utf8(character, bytes);
        if (size > js_typed_length(array) - written)
            break;
        memcpy(js_typed_bytes(array) + written, bytes, size);
        read += utf16_length(character);
        written += size;
    }
    js_object *counts = js_object_new(vm);
    js_define_named(vm, counts, "read", js_integer(read), JS_PLAIN);
    js_define_named(vm, counts, "written", js_integer(written), JS_PLAIN);
    return js_object_value(counts);
}

/* ---- TextDecoder ---- */

typedef enum encoding { UTF_8, UTF_16LE, UTF_16BE, WINDOWS_1252, ENCODING_COUNT } encoding;

enum { BYTE_ORDER_MARK = 0xfeff };

/* The first of each is its name. */
static const char *const labels[ENCODING_COUNT] = {
    [UTF_8] = "utf-8 utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8 ",
    [UTF_16LE] = "utf-16le utf-16 ucs-2 unicode csunicode iso-10646-ucs-2 unicodefeff ",
    [UTF_16BE] = "utf-16be unicodefffe ",
    [WINDOWS_1252] =
        ("windows-1252 latin1 l1 ascii us-ascii iso-8859-1 iso8859-1 iso88591 iso_8859-1 "
         "iso_8859-1:1987 iso-ir-100 cp1252 x-cp1252 cp819 ibm819 csisolatin1 ansi_x3.4-1968 "),
};

typedef struct decoder {
    js_instance instance;
    encoding encoding;
    bool is_fatal;
    bool keeps_mark;
    bool has_begun; /* a stream, so that a byte-order mark is now a character */
    uint32_t held_count;
    uint8_t held[MAX_UTF8_LENGTH]; /* the beginning of a character, from a stream's last piece */
} decoder;

static const js_class decoder_class = {"TextDecoder", sizeof(decoder), NULL, NULL};

static bool spells_label(text_span text, const char *label)
{
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t unit = span_at(text, i);
        if (label[i] == ' ' || (unit - 'A' < 26 ? unit - 'A' + 'a' : unit) != (uint32_t)label[i])
            return false;
    }
    return label[text.length] == ' ';
}

static encoding find_encoding(js_vm *vm, js_string *label)
{
    text_span text = span_trim_end(span_trim_start(js_span(label)));
    for (encoding each = 0; each < ENCODING_COUNT; each++)
        for (const char *known = labels[each]; *known; known = strchr(known, ' ') + 1)
            if (spells_label(text, known))
                return each;
    js_throw_range_error(
        vm, "the encoding %s is not known: there are only UTF-8, UTF-16 and Windows-1252",
        js_describe(vm, js_string_value(label)));
}

static bool option(js_vm *vm, const js_arguments *arguments, const char *name)
{
    return !js_is_nullish(js_argument(arguments, 1)) &&
           js_to_boolean(js_get_named(vm, js_object_argument(vm, arguments, 1), name));
}

static js_value decoder_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    decoder *d = (decoder *)js_instance_new(
        vm, &decoder_class, js_new_prototype(vm, arguments, JS_TEXT_DECODER_PROTOTYPE));
    if (!js_is_undefined(js_argument(arguments, 0)))
        d->encoding = find_encoding(vm, js_string_argument(vm, arguments, 0));
    d->is_fatal = option(vm, arguments, "fatal");
    d->keeps_mark = option(vm, arguments, "ignoreBOM");
    return js_object_value(&d->instance.object);
}

enum { NAME, IS_FATAL, KEEPS_MARK };

static js_value decoder_setting(js_vm *vm, const js_arguments *arguments)
{
    const decoder *d = (decoder *)js_this_instance(vm, arguments, &decoder_class);
    if (arguments->variant != NAME)
        return js_boolean(arguments->variant == IS_FATAL ? d->is_fatal : d->keeps_mark);
    return js_string_value(
        js_string_from_utf8(vm, labels[d->encoding], strcspn(labels[d->encoding], " ")));
}

typedef struct byte_span {
    const uint8_t *bytes;
    size_t size;
} byte_span;

static void require_valid(js_vm *vm, const decoder *d, bool is_valid)
{
    if (!is_valid && d->is_fatal)
        js_throw_type_error(vm, "the bytes are not valid %s",
                            d->encoding == UTF_8 ? "UTF-8" : "UTF-16");
}

static uint16_t unit_at(const decoder *d, const uint8_t *bytes)
{
    return (uint16_t)(d->encoding == UTF_16LE ? bytes[0] | bytes[1] << 8
                                              : bytes[0] << 8 | bytes[1]);
}

/* How many bytes at the end begin a character that is not whole. */
static uint32_t count_unfinished(const decoder *d, byte_span input)
{
    if (d->encoding == UTF_8) {
        for (uint32_t count = 1; count < MAX_UTF8_LENGTH && count <= input.size; count++)
            if (is_utf8_prefix(input.bytes + input.size - count, count))
                return count;
    } else if (d->encoding != WINDOWS_1252) {
        uint32_t odd = input.size % 2;
        return odd +
               (input.size >= 2 && is_lead_surrogate(unit_at(d, input.bytes + input.size - odd - 2))
                    ? 2
                    : 0);
    }
    return 0;
}

static js_string *decode_utf16(js_vm *vm, const decoder *d, byte_span input)
{
    js_builder text = {0};
    for (size_t at = 0; at < input.size; at += 2) {
        js_poll(vm);
        uint32_t character = unit_at(d, input.bytes + at);
        if (is_lead_surrogate(character) && at + 2 < input.size &&
            is_trail_surrogate(unit_at(d, input.bytes + at + 2)))
            character = join_surrogates(character, unit_at(d, input.bytes + (at += 2)));
        require_valid(vm, d, !is_surrogate(character));
        js_append_code_point(vm, &text,
                             is_surrogate(character) ? REPLACEMENT_CHARACTER : character);
    }
    return js_builder_finish(vm, &text);
}

static js_string *decode_windows_1252(js_vm *vm, byte_span input)
{
    static const uint16_t from_128[] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    js_builder text = {0};
    for (size_t at = 0; at < input.size; at++) {
        js_poll(vm);
        uint32_t offset = input.bytes[at] - 128U;
        js_append_unit(vm, &text, offset < COUNT_OF(from_128) ? from_128[offset] : input.bytes[at]);
    }
    return js_builder_finish(vm, &text);
}

static js_string *decode(js_vm *vm, const decoder *d, byte_span input)
{
    if (d->encoding != UTF_8)
        return d->encoding == WINDOWS_1252 ? decode_windows_1252(vm, input)
                                           : decode_utf16(vm, d, input);
    for (size_t at = 0, taken; d->is_fatal && at < input.size; at += taken) {
        taken = input.bytes[at] <= MAX_ASCII
                    ? 1
                    : decode_utf8_strictly(input.bytes + at, input.size - at, &(uint32_t){0});
        require_valid(vm, d, taken > 0);
    }
    return js_string_from_utf8(vm, (const char *)input.bytes, input.size);
}

/* What was held, and then the argument's bytes. */
static byte_span take_input(js_vm *vm, decoder *d, js_value source)
{
    js_array_buffer *buffer = js_as_buffer(source);
    const js_view *view = buffer ? &(js_view){buffer, 0, NO_INDEX} : js_view_of(source);
    if (!view && !js_is_undefined(source))
        js_throw_type_error(vm, "decode needs a buffer or a view of one, not %s",
                            js_describe(vm, source));
    byte_span input = {view ? js_view_bytes(view) : d->held, view ? js_view_size(view) : 0};
    if (js_as_typed_array(source))
        input.size -= input.size % js_element_size(js_kind_of(js_as_object(source)));
    if (d->held_count == 0)
        return input;
    uint8_t *joined = js_allocate_bytes(vm, d->held_count + input.size);
    memcpy(mempcpy(joined, d->held, d->held_count), input.bytes, input.size);
    input = (byte_span){joined, d->held_count + input.size};
    d->held_count = 0;
    return input;
}

static js_value decoder_decode(js_vm *vm, const js_arguments *arguments)
{
    decoder *d = (decoder *)js_this_instance(vm, arguments, &decoder_class);
    bool is_stream = option(vm, arguments, "stream");
    byte_span input = take_input(vm, d, js_argument(arguments, 0));
    bool had_begun = d->has_begun;
    d->has_begun = false;
    uint32_t unfinished = count_unfinished(d, input);
    input.size -= unfinished;
    js_string *text = decode(vm, d, input);
    uint32_t length = js_string_length(text);
    if (!had_begun && !d->keeps_mark && length > 0 && js_string_at(text, 0) == BYTE_ORDER_MARK)
        text = js_substring(vm, text, 1, length);
    if (is_stream) {
        memmove(d->held, input.bytes + input.size, unfinished);
        d->held_count = unfinished;
        d->has_begun = had_begun || length > 0;
    } else if (unfinished > 0) {
        require_valid(vm, d, false);
        text = js_concatenate(vm, text, js_string_from_unit(vm, REPLACEMENT_CHARACTER));
    }
    return js_string_value(text);
}

static const js_native_entry encoder_methods[] = {
    METHOD("encode", encoder_encode, 0),
    METHOD("encodeInto", encoder_encode_into, 2),
    GETTER("encoding", encoder_encoding, 0),
};

static const js_native_entry decoder_methods[] = {
    METHOD("decode", decoder_decode, 0),
    GETTER("encoding", decoder_setting, NAME),
    GETTER("fatal", decoder_setting, IS_FATAL),
    GETTER("ignoreBOM", decoder_setting, KEEPS_MARK),
};

void js_install_encoding(js_vm *vm)
{
    DEFINE_NATIVES(
        vm, js_define_class(vm, &encoder_class, encoder_construct, 0, JS_TEXT_ENCODER_PROTOTYPE),
        encoder_methods);
    DEFINE_NATIVES(
        vm, js_define_class(vm, &decoder_class, decoder_construct, 0, JS_TEXT_DECODER_PROTOTYPE),
        decoder_methods);
}
