/* DWARF's rules for finding a frame's caller, as a debugger wants them.
 *
 * The canonical frame address (CFA) is the stack pointer after the return, so it lies above the
 * arguments that the function pops. The rules hold everywhere but between the last few instructions
 * before a return or a tail call. */
#include "codegen/target.h"
#include "codegen/x64/convention.h"

#include <elf.h>

const uint16_t target_elf_machine = EM_X86_64;

enum { WORD = 8, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };
enum { CFA_ADVANCE_4 = 0x04, CFA_DEFINE = 0x0c, CFA_SET_OFFSET = 0x0e, CFA_SAVED_AT = 0x80 };

static const uint8_t dwarf_numbers[R15 + 1] = {0, 2, 1,  3,  7,  6,  4,  5,
                                               8, 9, 10, 11, 12, 13, 14, 15};

typedef struct writer {
    uint8_t *bytes; /* NULL to measure */
    size_t size;
    uint32_t offset; /* in the code, from which the next rule holds */
    uint32_t popped;
} writer;

static void put(writer *w, uint64_t number, size_t size)
{
    if (w->bytes)
        memcpy(w->bytes + w->size, &number, size);
    w->size += size;
}

static void put_leb128(writer *w, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        put(w, number | 0x80, 1);
    put(w, number, 1);
}

/* An entry starts with its length, and is padded with no-ops. */
static void close_entry(writer *w, size_t start)
{
    put(w, 0, -w->size % WORD);
    put(&(writer){.bytes = w->bytes, .size = start}, w->size - start - sizeof(uint32_t),
        sizeof(uint32_t));
}

/* From `offset` on, the return address is `depth` bytes above the stack pointer. */
static void put_depth(writer *w, uint32_t offset, uint32_t depth)
{
    put(w, CFA_ADVANCE_4, 1);
    put(w, offset - w->offset, sizeof(uint32_t));
    w->offset = offset;
    put(w, CFA_SET_OFFSET, 1);
    put_leb128(w, depth + WORD + w->popped);
}

static void put_saved(writer *w, uint32_t dwarf_number, uint32_t depth)
{
    put(w, CFA_SAVED_AT | dwarf_number, 1);
    put_leb128(w, (depth + WORD + w->popped) / WORD);
}

static void put_common_entry(writer *w)
{
    enum { VERSION = 1, NO_AUGMENTATION = 0, CODE_UNIT = 1, DATA_UNIT = -WORD & 0x7f };
    static const uint8_t fields[] = {VERSION,   NO_AUGMENTATION,      CODE_UNIT,
                                     DATA_UNIT, DWARF_RETURN_ADDRESS, CFA_DEFINE,
                                     DWARF_RSP};
    put(w, 0, 2 * sizeof(uint32_t));
    for (uint32_t i = 0; i < COUNT_OF(fields); i++)
        put(w, fields[i], 1);
    put_leb128(w, WORD + w->popped);
    put_saved(w, DWARF_RETURN_ADDRESS, 0);
    close_entry(w, 0);
}

static void put_prologue(writer *w, const machine_code *code)
{
    uint32_t offset = code->prologue.start;
    uint32_t depth = 0;
    for_each_bit (physical, code->prologue.saved) {
        offset += physical < R8 ? 1 : 2; /* the length of its push */
        depth += WORD;
        put_depth(w, offset, depth);
        put_saved(w, dwarf_numbers[physical], depth);
    }
    put_depth(w, code->prologue.end, code->frame_size);
}

/* A debugger looks a caller's rules up one byte before the return address. */
static void put_calls(writer *w, const machine_code *code)
{
    for (uint32_t i = 0; i < code->sites.count; i++) {
        const code_site *site = &code->sites.items[i];
        if (site->popped == 0)
            continue;
        put_depth(w, site->offset - 1, code->frame_size - site->popped);
        put_depth(w, site->offset + 1, code->frame_size);
    }
}

size_t target_write_unwinding(uint8_t *section, const weft_function *declaration,
                              const machine_code *code, uintptr_t start)
{
    writer w = {.bytes = section, .popped = stack_arguments_size(declaration->signature)};
    put_common_entry(&w);

    size_t entry = w.size;
    put(&w, 0, sizeof(uint32_t));
    put(&w, w.size, sizeof(uint32_t)); /* the way back to the common entry */
    put(&w, start, WORD);
    put(&w, code->bytes.count, WORD);
    put_prologue(&w, code);
    put_calls(&w, code);
    close_entry(&w, entry);
    return w.size;
}
