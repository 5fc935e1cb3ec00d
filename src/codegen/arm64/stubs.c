/* The code that is written outside the emitter: stubs, preludes, loaders, relocations and patches.
 *
 * On AArch64, a store does not change what a core fetches as an instruction. Arm's manual asks for
 * two things ("Concurrent modification and execution of instructions"), and no emulator shows
 * either:
 *
 * 1. The writer cleans the data cache and invalidates the instruction caches of all cores, with
 *    barriers. That is done on the executable view, since an instruction cache may be indexed by
 *    virtual address. The data cache acts as if on physical addresses, so it does not matter that
 *    the bytes were stored through the other view.
 * 2. Each core that will run the code then discards what it has already fetched. A call through a
 *    cell has no such barrier, so the kernel is asked to make every running thread take one. Any
 *    other thread takes one as it is scheduled.
 *
 * Both happen before the code's address is stored where another thread can find it. That also
 * covers memory which held older code. And since the second is a full memory barrier on every
 * thread, whoever then calls through the cell, with a plain load, sees the counters and records
 * that go with the code.
 *
 * A patch changes an instruction that another core may be running. The manual allows that between a
 * few instructions, among them NOP and B: the core runs one or the other. So a patch point is a
 * NOP, and its jump is kept aside. The runtime does the second step after a round of patches. */
#include "codegen/arm64/emit.h"
#include "codegen/border.h"
#include "os/threads.h"

enum { WORD = 8, PAGE_BITS = 12 };

void call_c_routine(void);
void call_c_with_stack_routine(void);
void trap_in_frame_routine(void);

uintptr_t target_own_routine(runtime_routine routine)
{
    static void (*const routines[])(void) = {[ROUTINE_CALL_C] = call_c_routine,
                                             [ROUTINE_CALL_C_WITH_STACK] =
                                                 call_c_with_stack_routine,
                                             [ROUTINE_TRAP_IN_FRAME] = trap_in_frame_routine};
    return (uintptr_t)routines[routine];
}

/* ---- Changing code ---- */

static uint32_t relocated(uint32_t word, uint32_t kind, uintptr_t place, uintptr_t address)
{
    uint32_t in_page = address % (1 << PAGE_BITS);
    if (kind == RELOCATE_PAGE)
        return with_distance(word, (int32_t)((address >> PAGE_BITS) - (place >> PAGE_BITS)));
    assert(kind == RELOCATE_BYTE_IN_PAGE || in_page % WORD == 0);
    return word | arithmetic_bits(kind == RELOCATE_BYTE_IN_PAGE ? in_page : in_page / WORD);
}

void target_relocate(uint8_t *field, uint32_t kind, uintptr_t place, uintptr_t address)
{
    uint32_t *word = (uint32_t *)field;
    *word = relocated(*word, kind, place, address);
}

static void synchronize_caches(uintptr_t start, size_t size)
{
    __builtin___clear_cache((char *)start, (char *)start + size);
}

void target_publish_code(uintptr_t start, size_t size)
{
    synchronize_caches(start, size);
    os_publish_code();
}

uint32_t target_open_patch_point(uint8_t *point)
{
    uint32_t *word = (uint32_t *)point;
    uint32_t jump = *word;
    *word = arm64_encodings[A64_HINT_NOP].bits;
    return jump;
}

void target_patch(uint8_t *point, uintptr_t address, uint32_t jump)
{
    _Atomic uint32_t *word = (_Atomic uint32_t *)point;
    *word = jump;
    synchronize_caches(address, sizeof jump);
}

/* ---- Stubs ---- */

typedef struct stub_writer {
    uint8_t *next;
    uintptr_t address; /* at which `next` will run */
} stub_writer;

static void write_word(stub_writer *w, uint32_t word)
{
    memcpy(w->next, &word, sizeof word);
    w->next += sizeof word;
    w->address += sizeof word;
}

static void write_row(stub_writer *w, arm64_opcode opcode, uint32_t size, arm64_operands operands)
{
    write_word(w, arm64_encode(opcode, size, operands));
}

static void write_page(stub_writer *w, uint8_t def, uintptr_t address)
{
    write_word(w, relocated(encode_page(def), RELOCATE_PAGE, w->address, address));
}

static void write_in_page(stub_writer *w, arm64_opcode opcode, uint8_t page, uintptr_t address)
{
    write_word(w, relocated(encode_access((arm64_access){(uint16_t)opcode, WORD, X16, page, 0}),
                            RELOCATE_WORD_IN_PAGE, 0, address));
}

static void write_stub(stub_writer *w, uintptr_t argument, uintptr_t routine_cell)
{
    write_page(w, X17, argument);
    write_row(w, A64_ADD_IMM, WORD,
              (arm64_operands){X17, X17, .bits = relocated(0, RELOCATE_BYTE_IN_PAGE, 0, argument)});
    write_page(w, X16, routine_cell);
    write_in_page(w, A64_LDR, X16, routine_cell);
    write_row(w, A64_BR, WORD, (arm64_operands){.n = X16});
}

void target_write_stub(uint8_t bytes[STUB_SIZE], uintptr_t address, uintptr_t argument,
                       uintptr_t routine_cell)
{
    write_stub(&(stub_writer){bytes, address}, argument, routine_cell);
}

void target_write_c_stub(uint8_t bytes[C_STUB_SIZE], uintptr_t address,
                         const weft_signature *signature, uintptr_t argument,
                         uintptr_t routine_cell)
{
    stub_writer w = {bytes, address};
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t physical = (uint8_t)place_argument(&cursor, signature->parameters[i]).physical;
        if (signature->parameters[i] == WEFT_I32 && physical != NO_REGISTER)
            write_row(&w, A64_ORR, 4, (arm64_operands){physical, ZR, .m = physical});
    }
    write_stub(&w, argument, routine_cell);
}

uintptr_t target_write_prelude(uint8_t bytes[PRELUDE_SIZE], uintptr_t address, uintptr_t counter,
                               uintptr_t routine_cell)
{
    enum { ENTRY = PRELUDE_SIZE - 5 * INSTRUCTION_SIZE };
    memset(bytes, 0, PRELUDE_SIZE);
    target_write_stub(bytes, address, counter, routine_cell);
    stub_writer w = {bytes + ENTRY, address + ENTRY};
    write_page(&w, X17, counter);
    write_in_page(&w, A64_LDR, X17, counter);
    write_row(&w, A64_SUBS_IMM, WORD, (arm64_operands){X16, X16, .bits = arithmetic_bits(1)});
    write_in_page(&w, A64_STR, X17, counter);
    write_word(&w,
               with_distance(encode_branch(IF_NEGATIVE, 0, 0, 0), INSTRUCTION_SIZE - PRELUDE_SIZE));
    return address + ENTRY;
}

/* A loader has the arguments in x10, and the callee in x9. */
size_t target_write_loader(uint8_t bytes[LARGEST_LOADER], const weft_signature *signature)
{
    if (signature->result_count > 1 || stack_arguments_size(signature) > 0)
        return 0;
    stub_writer w = {bytes, 0};
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t type = signature->parameters[i];
        uint8_t physical = (uint8_t)place_argument(&cursor, type).physical;
        write_word(&w, encode_access((arm64_access){physical < V0 ? A64_LDR : A64_LDR_V,
                                                    (uint8_t)type_size(type), physical, X10,
                                                    (int32_t)(i * sizeof(weft_datum))}));
    }
    write_row(&w, A64_BR, WORD, (arm64_operands){.n = X9});
    return w.address;
}
