/* One run of the parser and the bytecode compiler, and the memory that it holds meanwhile. */

#include "js/parse/compile.h"

#include "js/parse/emit.h"
#include "js/parse/parser.h"

typedef struct job {
    js_parser parser;
    jmp_buf exhausted;
    js_code *code;
    uint32_t body_start; /* for the Function constructor: where the brace must be; else 0 */
} job;

/* The parameters must not reach into the body, nor the body beyond its end. */
static void check_dynamic_function(job *work)
{
    js_lexer *lexer = &work->parser.lexer;
    js_code *code = work->code;
    js_tree *tree = js_parse_code(&work->parser, code);
    if (tree->body_start != work->body_start || code->body_end != lexer->text.length)
        js_syntax_error(lexer, code->body_end - 1, "this does not belong in a function's text");
}

static void run(js_vm *vm, void *context)
{
    job *work = context;
    if (setjmp(work->exhausted))
        js_terminate(vm, JS_OUT_OF_MEMORY);
    js_set_heap_pauses(vm, vm->heap_pauses + 1);
    js_lexer_open(&work->parser.lexer, vm, work->code->script);
    if (!(work->code->cell.flags & JS_CODE_IMPLICIT))
        js_lexer_seek(&work->parser.lexer, work->code->parameters_start);
    if (work->body_start)
        check_dynamic_function(work);
    else
        js_emit_function(vm, js_parse_code(&work->parser, work->code));
    js_set_heap_pauses(vm, vm->heap_pauses - 1);
}

static void free_levels(js_level *level)
{
    for (js_level *deeper = level->deeper; deeper; deeper = deeper->deeper)
        arena_free(&deeper->memory);
    arena_free(&level->memory);
}

static js_code *compile(js_vm *vm, js_code *code, uint32_t body_start, js_module *module)
{
    job work = {.parser = {.vm = vm, .module = module, .outer = code->outer},
                .code = code,
                .body_start = body_start};
    work.parser.outermost.memory = (arena){.on_exhausted = &work.exhausted, .is_frugal = true};
    bool succeeded = js_protect(vm, run, &work);
    free_levels(&work.parser.outermost);
    if (succeeded)
        return code;
    if (!vm->throw_place.script) /* too deep or too large, before anything has run */
        vm->throw_place = (js_place){code->script, work.parser.lexer.token.start};
    js_rethrow(vm);
}

static js_code *code_for_text(js_vm *vm, js_code_kind kind, js_string *name, js_string *source)
{
    js_script *script = js_script_new(vm, name, source);
    js_code *code = js_allocate_cell(vm, JS_KIND_CODE, sizeof *code);
    code->kind = kind;
    code->realm = vm->realm;
    code->script = script;
    code->source_end = js_string_length(source);
    return code;
}

js_code *js_compile_script(js_vm *vm, js_string *name, js_string *source)
{
    js_code *code = code_for_text(vm, JS_CODE_SCRIPT, name, source);
    code->script->cell.flags = JS_SCRIPT_FROM_EMBEDDER;
    return compile(vm, code, 0, NULL);
}

js_module *js_compile_module(js_vm *vm, js_string *name, js_string *source)
{
    js_code *code = code_for_text(vm, JS_CODE_MODULE, name, source);
    code->script->cell.flags = JS_SCRIPT_FROM_EMBEDDER | JS_SCRIPT_IS_MODULE;
    code->cell.flags = JS_CODE_STRICT;
    js_module *module = js_module_new(vm, name);
    module->code = code;
    compile(vm, code, 0, module);
    return module;
}

js_code *js_compile_eval(js_vm *vm, js_string *source, uint32_t flags, js_layout *outer)
{
    js_code *code = code_for_text(vm, JS_CODE_EVAL, js_string_from_text(vm, "<eval>"), source);
    code->cell.flags = (uint16_t)flags;
    code->outer = outer;
    return compile(vm, code, 0, NULL);
}

js_code *js_compile_dynamic_function(js_vm *vm, js_function_kind kind, js_string *parameters,
                                     js_string *body)
{
    static const char *const keywords[] = {"function", "function*", "async function",
                                           "async function*"};
    js_builder text = {0};
    js_append_ascii(vm, &text, keywords[kind]);
    js_append_ascii(vm, &text, " anonymous");
    uint32_t parameters_start = text.length;
    js_append_ascii(vm, &text, "(");
    js_append_string(vm, &text, parameters);
    js_append_ascii(vm, &text, "\n) ");
    uint32_t body_start = text.length;
    js_append_ascii(vm, &text, "{\n");
    js_append_string(vm, &text, body);
    js_append_ascii(vm, &text, "\n}");

    js_code *code = code_for_text(vm, JS_CODE_FUNCTION, js_string_from_text(vm, "<function>"),
                                  js_builder_finish(vm, &text));
    code->cell.flags = (uint16_t)(JS_CODE_MAY_USE_NEW_TARGET | js_flags_of_function_kind(kind));
    code->parameters_start = parameters_start;
    code->name = js_as_string(js_key_to_value(vm, vm->names.anonymous));
    return compile(vm, code, body_start, NULL);
}

js_code *js_declare_self_hosted(js_vm *vm, js_string *text)
{
    js_code *code = code_for_text(vm, JS_CODE_FUNCTION, js_string_from_text(vm, "<library>"), text);
    code->script->cell.flags = JS_SCRIPT_IS_SELF_HOSTED;
    code->cell.flags = JS_CODE_STRICT;
    return code;
}

void js_compile_function(js_vm *vm, js_code *code)
{
    compile(vm, code, 0, NULL);
}
