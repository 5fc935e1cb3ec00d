#include "shrink.h"

#include "ir/builder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 5 };

void list_parts(uint64_t seed, cuts *made)
{
    weft_engine *engine;
    program p;
    if (weft_engine_new(&engine) || !program_declare(&p, engine, seed))
        abort();
    p.cuts = made;
    made->drawn.count = 0;
    made->is_listing = true;
    arena memory = {0};
    for (uint32_t i = 0; i < p.function_count; i++)
        weft_error_free(build_function(&memory, p.functions[i], true, &(function *){NULL}));
    made->is_listing = false;
    arena_free(&memory);
    weft_engine_free(engine);
}

static bool fails_apart(uint64_t seed, failure_test *fails, cuts *made)
{
    pid_t child = fork();
    if (child == 0) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        alarm(PATIENCE_SECONDS);
        _exit(fails(seed, made));
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        abort();
    return status != 0;
}

/* A part is listed before those within it, which go with it. */
static bool omit_parts(uint64_t seed, failure_test *fails, cuts *made)
{
    part_list *omitted = &made->omitted;
    uint32_t count_before = omitted->count;
    for (uint32_t i = 0; i < made->drawn.count && omitted->count < PART_LIMIT;) {
        omitted->seeds[omitted->count++] = made->drawn.seeds[i];
        if (fails_apart(seed, fails, made)) {
            list_parts(seed, made);
        } else {
            omitted->count--;
            i++;
        }
    }
    return omitted->count > count_before;
}

bool shrink(uint64_t seed, failure_test *fails, cuts *made)
{
    if (!fails_apart(seed, fails, made))
        return false;
    list_parts(seed, made);
    while (omit_parts(seed, fails, made))
        continue;
    return true;
}
