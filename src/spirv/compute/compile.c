/* The steps from a compute shader to its function. */
#include "base/error.h"
#include "spirv/compute/emit/emitter.h"

/* The second finds the loops whose lengths the first has made known. */
enum { UNROLLINGS = 2 };

static void run_passes(program *p)
{
    translate_shader(p);
    uint32_t round = 0;
    do {
        arrange_blocks(p);
        promote_arrays(p);
        build_ssa(p);
        prune_program(p);
    } while (++round <= UNROLLINGS && unroll_loops(p));
    plan how = choose_plan(p);
    emit_workgroup(p, &how);
    if (p->interface->constants.count) /* a vector may be read from any place in them */
        vector_append(p->memory, &p->interface->constants, (uint8_t[VECTOR_SIZE]){0}, VECTOR_SIZE);
}

static weft_error *compile(program *p, const spirv_module *module)
{
    if (SPIRV_FAILED(&p->failure, module))
        return p->failure.error;
    run_passes(p);
    return NULL;
}

void shader_compile(arena *memory, weft_builder *builder, const shader_source *source,
                    shader_interface *interface)
{
    jmp_buf exhausted;
    memory->on_exhausted = &exhausted;
    if (setjmp(exhausted)) {
        weft_fail(builder, error_out_of_memory());
        return;
    }

    /* Messages are composed in the module's arena, which other threads may be reading. */
    spirv_module view = *source->module;
    view.memory = memory;
    *interface = (shader_interface){0};
    weft_error *error = compile(&(program){memory, builder, source, interface, .work = 0}, &view);
    if (error)
        weft_fail(builder, error);
}
