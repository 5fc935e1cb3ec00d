#include "test.h"

#include "base/text.h"
#include "reading.h"

#include <stdio.h>

char *load_sample(arena *memory, const char *name)
{
    enum { LONGEST = 16384 };
    text_buffer path = {0};
    text_print(memory, &path, "%s/text/%s", TESTS_FOLDER, name);
    FILE *file = fopen(path.items, "rb");
    assert_non_null(file);
    char *text = arena_zeroed(memory, char, LONGEST + 1);
    assert_in_range(fread(text, 1, LONGEST, file), 1, LONGEST - 1);
    assert_int_equal(fclose(file), 0);
    return text;
}

text_module read_valid(arena *memory, const char *text)
{
    text_module module;
    weft_error *error = read_text(memory, text, strlen(text), &module);
    if (error)
        fail_msg("%s: %s", weft_error_place(error), weft_error_message(error));
    return module;
}
