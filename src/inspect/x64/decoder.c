#include "inspect/decoder.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

#define ZYDIS_FUNCTIONS(X) \
    X(DecoderInit)         \
    X(DecoderDecodeFull) X(FormatterInit) X(FormatterSetProperty) X(FormatterFormatInstruction)

static struct {
#define X(name) __typeof__(Zydis##name) *name;
    ZYDIS_FUNCTIONS(X)
#undef X
    ZydisDecoder decoder;
    ZydisFormatter formatter;
} zydis;

weft_error *decoder_load(void)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanISize value;
    } style[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO},
    };
    void *library = dlopen(DECODER_SONAME, RTLD_NOW);
    if (!library)
        return weft_error_new(WEFT_SYSTEM, "showing machine code needs Zydis: %s", dlerror());
#define X(name) zydis.name = (__typeof__(zydis.name))dlsym(library, "Zydis" #name);
    ZYDIS_FUNCTIONS(X)
#undef X
    zydis.DecoderInit(&zydis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    zydis.FormatterInit(&zydis.formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (uint32_t i = 0; i < COUNT_OF(style); i++)
        zydis.FormatterSetProperty(&zydis.formatter, style[i].property,
                                   (ZyanUPointer)style[i].value);
    return NULL;
}

decoded_instruction decode_instruction(const uint8_t *code, uint32_t size, uint32_t offset)
{
    decoded_instruction result = {1, NO_INDEX, NO_INDEX, "(bad)"};
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(zydis.DecoderDecodeFull(&zydis.decoder, code + offset, size - offset,
                                              &decoded, operands)))
        return result;
    zydis.FormatterFormatInstruction(&zydis.formatter, &decoded, operands,
                                     decoded.operand_count_visible, result.text, sizeof result.text,
                                     offset, NULL);
    result.length = decoded.length;
    uint32_t end = offset + decoded.length;
    for (uint32_t i = 0; i < decoded.operand_count_visible; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operands[i].mem.base == ZYDIS_REGISTER_RIP)
            result.datum = end + (uint32_t)operands[i].mem.disp.value;
    if (decoded.raw.imm[0].is_relative)
        result.goal = end + (uint32_t)decoded.raw.imm[0].value.s;
    return result;
}
