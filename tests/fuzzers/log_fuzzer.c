/* A log of transformations is refused, or turns valid IR text into valid IR text. */
#include "fuzzer.h"

#include "cli/files.h"
#include "tools/ir_text.h"
#include "tools/ir_variants/language.h"

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    input_file subject;
    must(file_read(memory, TESTS_FOLDER "/tools/subject.weft", &subject));
    fuzz_file variant;
    if (is_accepted(ir_fuzz_language.replay(memory, (fuzz_file){subject.bytes, subject.size},
                                            (const char *)bytes, size, (skip_listener){0},
                                            &variant)))
        must(ir_check(memory, (ir_source){(const char *)variant.bytes, variant.size}));
}
