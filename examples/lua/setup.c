/* Gives a Lua state its compiler, and takes it away again. */
#include "jit.h"
#include "runtime/patterns.h"
#include "translate/translate.h"

#include <lopnames.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>

enum { LARGEST_STACK = 2 << 20, SMALL_STACK = 1 << 20 };

static void end_on_error(weft_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "weft-lua: %s\n", weft_error_message(error));
    exit(EXIT_FAILURE);
}

/* Returns whether anything is to be compiled. */
static bool read_options(jit *self, bool *names_code)
{
    bool is_off = false;
    const struct {
        const char *name;
        bool *flag;
    } options[] = {
        {"off", &is_off},
        {"stress", &self->is_stressed},
        {"eager", &self->is_eager},
        {"wait", &self->is_waiting},
        {"check", &self->is_checking},
        {"log", &self->is_logging},
        {"ir", &self->is_dumping},
        {"stats", &self->has_statistics},
        {"perf", names_code},
    };
    for (const char *word = getenv("WEFT_LUA"); word && *word; word += *word == ',') {
        size_t length = strcspn(word, ",");
        size_t i = 0;
        while (i < COUNT_OF(options) &&
               (strlen(options[i].name) != length || strncmp(options[i].name, word, length) != 0))
            i++;
        if (i == COUNT_OF(options))
            end_on_error(weft_error_new(WEFT_INVALID,
                                        "WEFT_LUA: unknown option '%.*s'; there are off, stress, "
                                        "eager, wait, check, log, ir, stats and perf",
                                        (int)length, word));
        *options[i].flag = true;
        word += length;
    }
    return !is_off;
}

/* Lua's calls take no room on the C stack, but those of compiled code do. So deep recursion goes on
 * in the interpreter, and the rest of the stack is left for C functions. More than a megabyte
 * of frames would only crowd the cache. */
static void divide_stack(jit *self)
{
    struct rlimit limit = {SMALL_STACK, SMALL_STACK};
    getrlimit(RLIMIT_STACK, &limit);
    size_t size = limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
    self->stack_start = (uintptr_t)__builtin_frame_address(0);
    self->stack_limit = self->stack_start - (size < SMALL_STACK ? size / 4 : size / 2);
}

/* A string that is not new is a reserved word, which is lasting already. */
static TString *lasting_string(lua_State *L, const char *text, size_t length)
{
    TString *string = luaS_newlstr(L, text, length);
    if (G(L)->allgc == obj2gco(string))
        luaC_fix(L, obj2gco(string));
    return string;
}

static TString *lasting_name(lua_State *L, const char *name)
{
    return lasting_string(L, name, strlen(name));
}

static void make_strings(lua_State *L, jit *self)
{
    for (size_t i = 0; i < COUNT_OF(self->characters); i++)
        self->characters[i] = lasting_string(L, &(char){(char)i}, 1);
    for (int type = 0; type < LUA_NUMTYPES; type++)
        self->type_names[type] = lasting_name(L, lua_typename(L, type));
    self->integer_name = lasting_name(L, "integer");
    self->float_name = lasting_name(L, "float");
    self->metatable_name = lasting_name(L, "__metatable");
    self->pairs_name = lasting_name(L, "__pairs");
    self->tostring_name = lasting_name(L, "__tostring");
    self->empty_string = lasting_name(L, "");
}

static bool start_engine(jit *self)
{
    weft_error *error = weft_engine_new(&self->engine);
    if (error) {
        weft_error_free(error);
        return false;
    }
    weft_engine_set_tier(self->engine, WEFT_TIER_OPTIMIZED);
    cpu_set_t processors;
    self->is_waiting |=
        self->is_eager ||
        (sched_getaffinity(0, sizeof processors, &processors) == 0 && CPU_COUNT(&processors) == 1);
    weft_engine_set_threads(self->engine, self->is_waiting ? 1 : 2);
    weft_engine_set_stress(self->engine, self->is_stressed);
    weft_engine_set_checking(self->engine, self->is_checking);
    return declare_convention(self);
}

/* Where there can be no compiler, as on an old processor, Lua goes on without one. */
void jit_open(lua_State *L)
{
    jit *self = calloc(1, sizeof *self);
    bool names_code = false;
    if (!self || !read_options(self, &names_code) || !start_engine(self)) {
        weft_engine_free(self ? self->engine : NULL);
        free(self);
        return;
    }
    G(L)->jit = self;
    self->globals = G(L);
    if (names_code)
        end_on_error(weft_engine_write_perf_map(self->engine));
    weft_set_float_mode(WEFT_FLOATS_STANDARD); /* which spares each run a look at the mode */
    divide_stack(self);
    make_strings(L, self);
}

void jit_close(lua_State *L)
{
    jit *self = G(L)->jit;
    if (!self)
        return;
    for (uint32_t i = 0; self->has_statistics && weft_statistic_name(i); i++)
        fprintf(stderr, "%s %g\n", weft_statistic_name(i), weft_engine_statistic(self->engine, i));
    pattern_cache_free(self->patterns);
    weft_engine_free(self->engine);
    free(self);
}

void jit_log(const jit_function *function, uint32_t pc, const char *format, ...)
{
    const Proto *proto = function->proto;
    if (!function->jit->is_logging || !proto)
        return;
    char source[LUA_IDSIZE] = "?";
    if (proto->source)
        luaO_chunkid(source, getstr(proto->source), tsslen(proto->source));
    fprintf(stderr, "%s:%d: %s at %u: ", source, luaG_getfuncline(proto, (int)pc),
            opnames[GET_OPCODE(proto->code[pc])], pc);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}
