#include "inspect/decoder.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CAPSTONE_FUNCTIONS(X) X(cs_open) X(cs_disasm) X(cs_free)

static struct {
#define X(name) __typeof__(name) *(name);
    CAPSTONE_FUNCTIONS(X)
#undef X
    csh handle;
} capstone;

weft_error *decoder_load(void)
{
    if (capstone.handle)
        return NULL;
    void *library = dlopen(DECODER_SONAME, RTLD_NOW);
    if (!library)
        return weft_error_new(WEFT_SYSTEM, "showing machine code needs Capstone: %s", dlerror());
#define X(name) capstone.name = (__typeof__(capstone.name))dlsym(library, #name);
    CAPSTONE_FUNCTIONS(X)
#undef X
    if (capstone.cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone.handle) != CS_ERR_OK)
        return weft_error_new(WEFT_SYSTEM, "this Capstone was built without AArch64");
    return NULL;
}

static bool is_any_of(const char *mnemonic, const char *list)
{
    char word[CS_MNEMONIC_SIZE + 2];
    snprintf(word, sizeof word, " %s ", mnemonic);
    return strstr(list, word);
}

/* Capstone 4 knows no atomics of ARMv8.1, so those are shown as words. */
decoded_instruction decode_instruction(const uint8_t *code, uint32_t size, uint32_t offset)
{
    uint32_t word;
    decoded_instruction result = {sizeof word, NO_INDEX, NO_INDEX, ""};
    cs_insn *decoded;
    if (!capstone.cs_disasm(capstone.handle, code + offset, size - offset, offset, 1, &decoded)) {
        memcpy(&word, code + offset, sizeof word);
        snprintf(result.text, sizeof result.text, ".inst 0x%08x", word);
        return result;
    }

    const char *mnemonic = decoded->mnemonic;
    const char *operands = decoded->op_str;
    const char *last = strrchr(operands, '#');
    bool is_page = strcmp(mnemonic, "adrp") == 0;
    if (strncmp(mnemonic, "b.", 2) == 0 || is_any_of(mnemonic, " b bl cbz cbnz tbz tbnz "))
        result.goal = (uint32_t)strtoul(last + 1, NULL, 0);
    else if (is_any_of(mnemonic, " adr ldr ") && !strchr(operands, '['))
        result.datum = (uint32_t)strtoul(last + 1, NULL, 0);
    snprintf(result.text, sizeof result.text, "%s%s%.*s%s", mnemonic, *operands ? " " : "",
             is_page ? (int)(last - operands) : 80, operands, is_page ? "[]" : "");
    capstone.cs_free(decoded, 1);
    return result;
}
