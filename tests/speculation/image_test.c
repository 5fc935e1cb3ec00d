/* Saving code, and loading it into the engine of a later run. */
#include "support.h"
#include "weft/image.h"

#include <stdio.h>
#include <stdlib.h>

static int64_t increment;

static void build_increment(weft_builder *b, void *data)
{
    (void)data;
    finish(b, with(b, WEFT_OP_ADD, weft_parameter(b, 0), increment));
}

static weft_error *write_to(const void *bytes, size_t size, void *stream)
{
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    return NULL;
}

/* One life of a program that redefines a callee. It starts from `saved`, and replaces that. */
static void live(const setting *chosen, char **saved, size_t *size)
{
    reopen_engine(chosen);
    increment = 10;
    weft_function *callee = declare("callee", build_increment, NULL);
    weft_function *caller = declare("caller", build_caller, callee);
    weft_image *image;
    assert_null(weft_image_new(engine, (weft_function *[]){caller, callee}, 2, NULL, 0, &image));
    char *loaded = *saved;
    if (loaded)
        assert_null(weft_image_load(image, (const uint8_t *)loaded, *size));

    assert_int_equal(run(caller, 0), 11);
    increment = 20;
    weft_function_discard(callee);
    assert_int_equal(run(caller, 0), 21);

    FILE *stream = open_memstream(saved, size);
    assert_null(weft_image_save(image, write_to, stream));
    assert_int_equal(fclose(stream), 0);
    close_engine(NULL);
    weft_image_free(image);
    free(loaded);
}

static void a_redefinition_is_not_saved(void **state)
{
    (void)state;
    for (const setting *chosen = settings; chosen->name; chosen++) {
        char *saved = NULL;
        size_t size = 0;
        for (uint32_t i = 0; i < 3; i++)
            live(chosen, &saved, &size);
        free(saved);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ENGINE_TEST(a_redefinition_is_not_saved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
