#include "tools/watch.h"

#include "inspect/listing.h"
#include "runtime/engine.h"

/* ---- Totals ---- */

static struct {
    totals_callback *hear;
    uint32_t function_count;
    uint64_t size;
} totals;

static void count_code(const compilation *job, const machine_code *code, uintptr_t start)
{
    (void)job;
    (void)start;
    totals.size += code->bytes.count;
    totals.hear(++totals.function_count, totals.size);
}

void watch_totals(weft_engine *engine, totals_callback *hear)
{
    static observer counter = {.see_code = count_code};
    totals.hear = hear;
    engine->options.observer = &counter;
}

/* ---- Disassembly ---- */

static struct {
    source_file source;
    const char *only;
    disassembly_callback *hear;
    arena memory;
} disassembly;

static void print_code(arena *memory, const compilation *job, const machine_code *code)
{
    text_buffer text = {0};
    text_print(memory, &text, "@%s: ; %s, %u bytes\n",
               plain_name(memory, code->source->source->declaration->name), tier_name(job),
               code->bytes.count);
    listing lines = list_code(memory, code);
    print_listing(memory, &text, &lines, &disassembly.source);
    text_append(memory, &text, "\n", 1);
    disassembly.hear(text.items, text.count);
}

static void disassemble(const compilation *job, const machine_code *code, uintptr_t start)
{
    (void)start;
    if (disassembly.only && strcmp(disassembly.only, code->source->source->declaration->name) != 0)
        return;
    jmp_buf exhausted;
    disassembly.memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        disassembly.hear(NULL, 0);
    else
        print_code(&disassembly.memory, job, code);
    arena_reset(&disassembly.memory);
}

weft_error *watch_prepare_disassembly(source_file source, const char *only,
                                      disassembly_callback *hear)
{
    disassembly.source = source;
    disassembly.only = only;
    disassembly.hear = hear;
    return listing_load_decoder();
}

void watch_disassembly(weft_engine *engine)
{
    static observer disassembler = {.see_code = disassemble};
    engine->options.observer = &disassembler;
}
