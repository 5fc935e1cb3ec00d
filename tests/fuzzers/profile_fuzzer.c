/* A profile is refused, or else changes nothing but the speed of its program. Each input is tried
 * as it is, and with its checksum put right. */
#include "fuzzer.h"

#include "cli/files.h"
#include "runtime/profile/format.h"
#include "tools/ir_text.h"
#include "weft/speculate.h"

#include <stdlib.h>

/* False if the profile is refused. `text` may be NULL, for none. */
static bool run_with(arena *memory, const char *text, size_t size, int64_t *result)
{
    input_file subject;
    must(file_read(memory, TESTS_FOLDER "/tools/subject.weft", &subject));
    weft_engine *engine = checking_engine(WEFT_TIER_AUTO);
    bool is_loaded = !text || is_accepted(weft_engine_load_profile(engine, subject.bytes,
                                                                   subject.size, text, size));
    if (is_loaded) {
        ir_exports exports = {0};
        must(ir_load(memory, (ir_source){(const char *)subject.bytes, subject.size}, engine, true,
                     &exports));
        weft_datum results[2];
        must(weft_run(NULL, exports.items[0].function, NULL, &(weft_datum){.i32 = 27}, results));
        *result = results[0].i64;
    }
    weft_engine_free(engine);
    return is_loaded;
}

static void try_profile(arena *memory, const char *text, size_t size)
{
    int64_t plain;
    int64_t profiled;
    if (run_with(memory, text, size, &profiled))
        require(run_with(memory, NULL, 0, &plain) && plain == profiled,
                "a profile changes no result");
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    try_profile(memory, (const char *)bytes, size);

    char *text = arena_string(memory, (const char *)bytes, size);
    char *last_line = strstr(text, "\nend");
    if (last_line)
        *last_line = '\0';
    uint64_t checksum = 0;
    for (char *next = text; (next = strpbrk(next, "0123456789"));)
        checksum = add_to_checksum(checksum, strtoull(next, &next, 10));
    const char *mended = text_format(memory, "%s\nend %ju\n", text, (uintmax_t)checksum);
    try_profile(memory, mended, strlen(mended));
}
