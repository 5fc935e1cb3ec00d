/* The code that is written outside the emitter: stubs, preludes, relocations and patches.
 *
 * x86-64 keeps instruction fetch coherent with stores, even through a second mapping, and a thread
 * that loads a code's address has seen the stores before it. So publishing takes no work. */
#include "codegen/border.h"
#include "codegen/x64/assembler.h"

uintptr_t target_own_routine(runtime_routine routine)
{
    (void)routine;
    UNREACHABLE();
}

void target_write_stub(uint8_t bytes[STUB_SIZE], uintptr_t address, uintptr_t argument,
                       uintptr_t routine_cell)
{
    static const uint8_t pattern[STUB_SIZE] = {
        0x4c, 0x8d, 0x1d, 0, 0, 0, 0, /* lea r11, [rip + argument] */
        0xff, 0x25, 0,    0, 0, 0,    /* jmp [rip + routine_cell] */
        0xcc, 0xcc, 0xcc,
    };
    enum { LEA_END = 7, JUMP_END = 13 };
    uint32_t to_argument = (uint32_t)(argument - address - LEA_END);
    uint32_t to_routine = (uint32_t)(routine_cell - address - JUMP_END);
    memcpy(bytes, pattern, STUB_SIZE);
    memcpy(bytes + LEA_END - sizeof to_argument, &to_argument, sizeof to_argument);
    memcpy(bytes + JUMP_END - sizeof to_routine, &to_routine, sizeof to_routine);
}

#define WRITE(next, ...) \
    (uint8_t *)mempcpy(next, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_B = 1, MOVE = 0x8b };

/* Loads from [r10 + offset] at the type's own width. A wider load would have to wait until the
 * caller's store has reached the cache. */
static uint8_t *put_load(uint8_t *next, uint32_t physical, uint32_t type, uint32_t offset)
{
    enum { VEX = 0xc4, VEX_WITH_R10 = 0xc1, LOAD_VECTOR = 0x10, FROM_R10 = 0x82 };
    static const uint8_t widths[] = {[WEFT_V128] = 0x78, [WEFT_F32] = 0x7a, [WEFT_F64] = 0x7b};
    if (physical >= XMM0)
        next = WRITE(next, VEX, VEX_WITH_R10, widths[type], LOAD_VECTOR);
    else
        next =
            WRITE(next, REX | REX_B | (type == WEFT_I32 ? 0 : REX_W) | (physical >= R8 ? REX_R : 0),
                  MOVE);
    return WRITE(next, (uint8_t)(FROM_R10 | physical % 8 << 3), (uint8_t)offset, 0, 0, 0);
}

/* A loader has the arguments in r10, and the callee in rax. */
size_t target_write_loader(uint8_t bytes[LARGEST_LOADER], const weft_signature *signature)
{
    if (signature->result_count > 1 || stack_arguments_size(signature) > 0)
        return 0;
    uint8_t *next = bytes;
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t type = signature->parameters[i];
        next = put_load(next, place_argument(&cursor, type).physical, type,
                        i * (uint32_t)sizeof(weft_datum));
    }
    return (size_t)(WRITE(next, 0xff, 0xe0) - bytes); /* jmp rax */
}

void target_write_c_stub(uint8_t bytes[C_STUB_SIZE], uintptr_t address,
                         const weft_signature *signature, uintptr_t argument,
                         uintptr_t routine_cell)
{
    enum { TO_ITSELF = 0xc0, BOTH_FIELDS = 1 << 3 | 1 };
    uint8_t *next = bytes;
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint32_t physical = place_argument(&cursor, signature->parameters[i]).physical;
        if (signature->parameters[i] == WEFT_I32 && physical != NO_REGISTER)
            next = WRITE(next, physical >= R8 ? REX | REX_R | REX_B : REX, MOVE,
                         (uint8_t)(TO_ITSELF | physical % 8 * BOTH_FIELDS));
    }
    target_write_stub(next, address + (size_t)(next - bytes), argument, routine_cell);
}

uintptr_t target_write_prelude(uint8_t bytes[PRELUDE_SIZE], uintptr_t address, uintptr_t counter,
                               uintptr_t routine_cell)
{
    static const uint8_t pattern[] = {
        0x48, 0xff,
        0x0d, 0,
        0,    0,
        0,                            /* dec qword [rip + counter] */
        0x78, (uint8_t)-PRELUDE_SIZE, /* js stub */
    };
    enum { ENTRY = PRELUDE_SIZE - sizeof pattern, DECREMENT_END = ENTRY + 7, BREAKPOINT = 0xcc };
    uint32_t to_counter = (uint32_t)(counter - address - DECREMENT_END);
    memset(bytes, BREAKPOINT, PRELUDE_SIZE);
    target_write_stub(bytes, address, counter, routine_cell);
    memcpy(bytes + ENTRY, pattern, sizeof pattern);
    memcpy(bytes + DECREMENT_END - sizeof to_counter, &to_counter, sizeof to_counter);
    return address + ENTRY;
}

void target_relocate(uint8_t *field, uint32_t kind, uintptr_t place, uintptr_t address)
{
    uint64_t amount = kind == RELOCATE_RELATIVE32 ? address - place : address;
    assert((int64_t)amount == (int32_t)amount);
    uint32_t contents;
    memcpy(&contents, field, sizeof contents);
    memcpy(field, &(uint32_t){contents + (uint32_t)amount}, sizeof contents);
}

void target_publish_code(uintptr_t start, size_t size)
{
    (void)start;
    (void)size;
}

uint32_t target_open_patch_point(uint8_t *point)
{
    enum { TEST_EAX = 0xa9, JUMP = 0xe9 };
    *point = TEST_EAX;
    return JUMP;
}

void target_patch(uint8_t *point, uintptr_t address, uint32_t jump)
{
    (void)address;
    __atomic_store_n(point, (uint8_t)jump, __ATOMIC_SEQ_CST);
}
