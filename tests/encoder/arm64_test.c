/* GNU objdump reads back what each row of AArch64's tables encodes, and what the assembler makes of
 * constants, accesses and branches. It is asked for no aliases, so each word has just one text.
 *
 * The operands of a row are that text, with a letter after a % for each register or immediate. The
 * registers are taken in the order of the fields, unless a digit names one:
 *
 *   r, f   an integer or a float register, by the size      w x, h s d   one of a fixed size
 *   v      lanes of the size       n   the same, below 8    b  bytes     g  no lanes
 *   l      half as many lanes      W   lanes twice as wide  H  half as wide, in half a vector
 *   i      a lane                  j   the same, below 4    e  the first lane      z  as a scalar
 *
 * `print_immediate` has the capital letters. */
#include "test.h"

#include "base/random.h"
#include "base/text.h"
#include "codegen/arm64/encode.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TRIALS = 100, LINE_LIMIT = 160 };

#define ROW(name, form, bits, sizing, operands) [A64_##name] = {#name, operands},
static const struct {
    const char *name;
    const char *operands;
} rows[A64_ROW_LIMIT] = {ARM64_INSTRUCTIONS(ROW)};

static const char *const conditions[] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs",
                                         "vc", "hi", "ls", "ge", "lt", "gt", "le"};

static arena memory;

/* Words, and a line of text for each. */
typedef struct sheet {
    random_source random;
    index_vector words;
    text_buffer text;
} sheet;

#define SAY(page, ...) text_print(&memory, &(page)->text, __VA_ARGS__)

static uint32_t below(sheet *page, uint32_t bound)
{
    return random_below(&page->random, bound);
}

static void end_line(sheet *page, uint32_t word)
{
    assert_int_not_equal(word, NO_ENCODING);
    vector_push(&memory, &page->words, word);
    SAY(page, "\n");
}

/* Without the comment, and with single spaces. */
static void tidy(char *line)
{
    char *comment = strstr(line, "//");
    size_t length = comment ? (size_t)(comment - line) : strlen(line);
    while (length > 0 && isspace(line[length - 1]))
        length--;
    line[length] = '\0';
    for (char *tab = line; (tab = strchr(tab, '\t'));)
        *tab = ' ';
}

static void check_sheet(const sheet *page)
{
    char path[] = "/tmp/weft-words-XXXXXX";
    int file = mkstemp(path);
    size_t size = page->words.count * sizeof(uint32_t);
    assert_int_equal(write(file, page->words.items, size), size);
    close(file);
    /* NOLINTNEXTLINE(cert-env33-c) */
    FILE *listing = popen(text_format(&memory,
                                      "aarch64-linux-gnu-objdump -D -z -b binary -m aarch64 -M "
                                      "no-aliases --no-show-raw-insn %s",
                                      path),
                          "r");
    uint32_t wrong = 0;
    const char *expected = page->text.items;
    for (char line[LINE_LIMIT]; fgets(line, sizeof line, listing);) {
        char *text = strstr(line, ":\t");
        if (!text)
            continue;
        tidy(text += 2);
        size_t length = strcspn(expected, "\n");
        if ((strlen(text) != length || strncmp(text, expected, length) != 0) &&
            wrong++ % TRIALS == 0)
            print_error("meant %.*s, but made %s\n", (int)length, expected, text);
        expected += length + 1;
    }
    pclose(listing);
    unlink(path);
    assert_string_equal(expected, "");
    assert_int_equal(wrong, 0);
}

/* ---- Rows ---- */

static char lane_letter(uint32_t size)
{
    return "bhsdq"[lowest_bit(size)];
}

static void print_lanes(sheet *page, uint32_t number, uint32_t bytes, uint32_t size)
{
    SAY(page, "v%u.%u%c", number, bytes / size, lane_letter(size));
}

/* Returns the bits of a lane that it names. */
static uint32_t print_register(sheet *page, char letter, uint32_t number, uint32_t size)
{
    if (strchr("ije", letter)) {
        uint32_t lane = letter == 'e' ? 0 : below(page, 16 / size);
        SAY(page, "v%u.%c[%u]", number, lane_letter(size), lane);
        return lane_bits(size, lane) * (letter != 'e');
    }
    if (strchr("vnbl", letter))
        print_lanes(page, number, letter == 'l' ? 8 : 16, letter == 'b' ? 1 : size);
    else if (letter == 'W' || letter == 'H')
        print_lanes(page, number, letter == 'W' ? 16 : 8, letter == 'W' ? 2 * size : size / 2);
    else if (letter == 'f' || letter == 'z')
        SAY(page, "%c%u", lane_letter(size), number);
    else
        SAY(page, "%c%u",
            letter == 'g'   ? 'v'
            : letter != 'r' ? letter
            : size == 8     ? 'x'
                            : 'w',
            number);
    return 0;
}

static uint64_t draw_mask(sheet *page, uint32_t width)
{
    uint32_t period = 2U << below(page, lowest_bit(width));
    uint32_t ones = 1 + below(page, period - 1);
    uint32_t rotation = below(page, period);
    uint64_t mask = 0;
    for (uint32_t bit = 0; bit < width; bit++)
        mask |= (uint64_t)((bit + rotation) % period < ones) << bit;
    return mask;
}

static uint32_t print_float(sheet *page, uint32_t size)
{
    double number = ldexp(16 + below(page, 16), -7);
    number = ldexp(below(page, 2) ? number : -number, (int)below(page, 8));
    SAY(page, "#%.18e", number);
    return float_bits(size == 8 ? (uint64_t)(weft_datum){.f64 = number}.i64
                                : (uint32_t)(weft_datum){.f32 = (float)number}.i32,
                      size);
}

static uint32_t print_immediate(sheet *page, char letter, uint32_t size)
{
    uint32_t any = (uint32_t)random_next(&page->random);
    uint32_t count = below(page, 8 * size);
    uint32_t kind = below(page, 3);
    switch (letter) {
    case 'A':
        SAY(page, "#0x%x%s", any % 4095 + 1, kind ? "" : ", lsl #12");
        return arithmetic_bits((any % 4095 + 1) << (kind ? 0 : 12));
    case 'B':
        SAY(page, "#%u, #%u", any % (8 * size), count);
        return bitfield_bits(any % (8 * size), count);
    case 'C':
        SAY(page, "%s", conditions[any % COUNT_OF(conditions)]);
        return condition_bits(any % COUNT_OF(conditions));
    case 'D':
        return lane_bits(size, 0);
    case 'E':
        SAY(page, "%cxt%c #%u", "us"[any % 2], "bhw"[kind], count % 4 + 1);
        return extension_bits(any % 2 * SIGNED_BYTE + kind, count % 4 + 1);
    case 'F':
        return print_float(page, size);
    case 'I':
        SAY(page, "#0x%x", any % 32);
        return comparand_bits(any % 32);
    case 'L':
    case 'R':
        SAY(page, "#%u", count + (letter == 'R'));
        return lane_shift_bits(size, letter == 'L' ? (int32_t)count : -1 - (int32_t)count);
    case 'M': {
        uint64_t mask = draw_mask(page, 8 * size);
        SAY(page, "#0x%" PRIx64, mask);
        return logical_bits(mask, size);
    }
    case 'N':
        SAY(page, "#0x%x", any % 16);
        return any % 16;
    case 'P':
        SAY(page, count < 16 ? "#0x%x" : "#0x%x, lsl #%u", any % 65536, count / 16 * 16);
        return halfword_bits(any % 65536, count / 16);
    case 'S':
        SAY(page, ", %s #%u", (const char *[]){"lsl", "lsr", "asr"}[kind], MAX(count, 1));
        return shift_bits(kind, MAX(count, 1));
    case 'T':
        SAY(page, "#%u", any % 16);
        return window_bits(any % 16);
    case 'X':
        SAY(page, "#%u", count);
        return bitfield_bits(0, count);
    default:
        SAY(page, "#0x%x", any % 256);
        return byte_bits(any % 256);
    }
}

static uint32_t draw_size(sheet *page, arm64_opcode opcode)
{
    const char *operands = rows[opcode].operands;
    if (opcode < A64_AND_V || arm64_encodings[opcode].sizing == FP)
        return 4U << below(page, 2);
    if (strstr(operands, "%j"))
        return 1U << below(page, 2);
    return 1U << below(page, strstr(operands, "%n") || strstr(operands, "%W") ? 3 : 4);
}

static void add_row(sheet *page, arm64_opcode opcode)
{
    for (const char *at = rows[opcode].name; *at && *at != '_'; at++)
        SAY(page, "%c", tolower(*at));
    SAY(page, "%s", *rows[opcode].operands ? " " : "");

    uint8_t fields[4];
    uint8_t present[4] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < COUNT_OF(fields); i++) {
        fields[i] = (uint8_t)below(page, LR);
        if (arm64_encodings[opcode].form >> i & 1)
            present[count++] = fields[i];
    }
    uint32_t size = draw_size(page, opcode);
    uint32_t bits = 0;
    uint32_t next = 0;
    for (const char *at = rows[opcode].operands; *at; at++) {
        if (*at != '%') {
            SAY(page, "%c", *at);
            continue;
        }
        if (isdigit(*++at))
            next = (uint32_t)(*at++ - '1');
        bits |= isupper(*at) && !strchr("WH", *at)
                    ? print_immediate(page, *at, size)
                    : print_register(page, *at, present[next++ % 4], size);
    }
    end_line(page,
             arm64_encode(opcode, size,
                          (arm64_operands){fields[0], fields[1], fields[2], fields[3], bits}));
}

static void every_row_decodes_as_itself(void **state)
{
    (void)state;
    sheet page = {.random = {1}};
    for (arm64_opcode opcode = A64_BEFORE_FIRST + 1; opcode < A64_ROW_LIMIT; opcode++)
        for (uint32_t i = 0; i < TRIALS && arm64_encodings[opcode].sizing != BYTES; i++)
            add_row(&page, opcode);
    check_sheet(&page);
}

/* ---- Accesses ---- */

static arm64_access draw_access(sheet *page)
{
    static const uint8_t size_counts[] = {4, 4, 3, 2, 5, 5};
    uint32_t row = below(page, COUNT_OF(size_counts));
    arm64_access access = {.opcode = (uint16_t)(A64_STR + row)};
    access.size = (uint8_t)(1 << below(page, size_counts[row]));
    access.data = (uint8_t)below(page, LR);
    access.base = (uint8_t)below(page, LR);
    return access;
}

static char data_letter(arm64_access access)
{
    if (access.opcode >= A64_STR_V)
        return lane_letter(access.size);
    return access.size == 8 || access.opcode == A64_LDRS_X ? 'x' : 'w';
}

/* `kind` is "r", "ur" or "p". */
static void print_access(sheet *page, arm64_access access, const char *kind)
{
    bool extends = access.opcode == A64_LDRS_X || access.opcode == A64_LDRS_W;
    bool names_size = access.opcode < A64_STR_V && (access.size < 4 || extends);
    SAY(page, "%s%s%s%.*s %c%u, ", rows[access.opcode].name[0] == 'L' ? "ld" : "st", kind,
        extends ? "s" : "", names_size, &"bhw"[lowest_bit(access.size) % 3], data_letter(access),
        access.data);
}

static void add_accesses(sheet *page)
{
    arm64_access access = draw_access(page);
    access.offset = (int32_t)(access.size * (1 + below(page, 4095)));
    print_access(page, access, "r");
    SAY(page, "[x%u, #%d]", access.base, access.offset);
    end_line(page, encode_access(access));

    access.offset = -1 - (int32_t)below(page, 256);
    print_access(page, access, "ur");
    SAY(page, "[x%u, #%d]", access.base, access.offset);
    end_line(page, encode_access(access));

    uint32_t other = (access.data + 1U) % LR;
    bool is_signed = below(page, 2);
    bool is_scaled = below(page, 2);
    print_access(page, access, "r");
    SAY(page, is_scaled ? "[x%u, w%u, %cxtw #%u]" : "[x%u, w%u, %cxtw]", access.base, other,
        "us"[is_signed], lowest_bit(access.size));
    end_line(page, encode_indexed_access(access, other, is_signed ? SIGNED_WORD : UNSIGNED_WORD,
                                         is_scaled));

    pair_mode mode = PAIR_THEN_MOVE + below(page, 3);
    access.offset = access.size * (((int32_t)below(page, 128) - 64) | 1);
    if (encode_pair(access, other, mode) == NO_ENCODING)
        return;
    print_access(page, access, "p");
    SAY(page, "%c%u, [x%u%s, #%d%s", data_letter(access), other, access.base,
        mode == PAIR_THEN_MOVE ? "]" : "", access.offset,
        (const char *[]){"", "]", "]!"}[mode - PAIR_THEN_MOVE]);
    end_line(page, encode_pair(access, other, mode));
}

static void accesses_decode_as_themselves(void **state)
{
    (void)state;
    sheet page = {.random = {1}};
    for (uint32_t i = 0; i < 10 * TRIALS; i++)
        add_accesses(&page);
    check_sheet(&page);
}

/* ---- Places ---- */

/* Goes as far as it can, either way, or anywhere. */
static void end_with_place(sheet *page, uint32_t word, uint32_t unit)
{
    int32_t reach = reach_of(word);
    int32_t distance = (int32_t)below(page, 2 * (uint32_t)reach) - reach;
    distance = (below(page, 2) ? distance : distance < 0 ? -reach : reach - 1) & -INSTRUCTION_SIZE;
    uint64_t here = (uint64_t)INSTRUCTION_SIZE * page->words.count / unit * unit;
    SAY(page, "0x%" PRIx64, here + (uint64_t)((int64_t)distance * unit));
    end_line(page, with_distance(word, distance));
}

static void add_places(sheet *page)
{
    uint32_t tested = below(page, LR);
    uint32_t bit = below(page, 64);
    uint32_t condition = below(page, COUNT_OF(conditions));
    char width = bit < 32 ? 'w' : 'x';
    uint32_t size = bit < 32 ? 4 : 8;
    SAY(page, "b.%s ", conditions[condition ^ 1]);
    end_with_place(page, opposite_branch(encode_branch(condition, 0, 0, 0)), 1);
    SAY(page, "cb%sz %c%u, ", condition % 2 ? "" : "n", width, tested);
    end_with_place(page, opposite_branch(encode_branch(IF_ZERO + condition % 2, size, tested, 0)),
                   1);
    SAY(page, "tb%sz %c%u, #%u, ", condition % 2 ? "n" : "", width, tested, bit);
    end_with_place(page, encode_branch(IF_BIT_CLEAR + condition % 2, size, tested, bit), 1);
    SAY(page, "%s ", bit % 2 ? "bl" : "b");
    end_with_place(page, bit % 2 ? CALL_WORD : JUMP_WORD, 1);
    SAY(page, "ldr %c%u, ", width, tested);
    end_with_place(page, encode_literal_load(size, tested), 1);
    SAY(page, "ldr %c%u, ", lane_letter(4U << bit % 3), tested);
    end_with_place(page, encode_literal_load(4U << bit % 3, V0 + tested), 1);
    SAY(page, "adr x%u, ", tested);
    end_with_place(page, encode_address(tested), 1);
    SAY(page, "adrp x%u, ", tested);
    end_with_place(page, encode_page(tested), 4096);
}

static void places_decode_as_themselves(void **state)
{
    (void)state;
    sheet page = {.random = {1}};
    for (uint32_t i = 0; i < TRIALS; i++)
        add_places(&page);
    check_sheet(&page);
}

/* Of the 65,536 patterns of 16 bits, 2 + 12 + 56 + 240 are runs with a period of 2, 4, 8 or 16. */
static void other_masks_have_no_encoding(void **state)
{
    (void)state;
    uint32_t count = 0;
    for (uint64_t pattern = 0; pattern <= UINT16_MAX; pattern++)
        count += logical_bits(pattern * 0x0001000100010001, 8) != NO_ENCODING;
    assert_int_equal(count, 310);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_decodes_as_itself),
        cmocka_unit_test(accesses_decode_as_themselves),
        cmocka_unit_test(places_decode_as_themselves),
        cmocka_unit_test(other_masks_have_no_encoding),
    };
    jmp_buf exhausted;
    if (setjmp(exhausted))
        return 1;
    memory.on_exhausted = &exhausted;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&memory);
    return failures;
}
