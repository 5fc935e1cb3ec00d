/* The buffers and images of a kernel, and the views by which its code reaches them. */
#include "spirv/compute/kernel.h"

#include "base/error.h"
#include "spirv/api.h"

static uint32_t find_binding(const weft_spirv_kernel *kernel, uint32_t set, uint32_t binding)
{
    const bound_buffer *known = kernel->bindings.items;
    uint32_t i = 0;
    while (i < kernel->bindings.count && (known[i].set != set || known[i].binding != binding))
        i++;
    return i;
}

static weft_error *bind_buffer(weft_spirv_kernel *kernel, bound_buffer buffer)
{
    RETURN_IF_EXHAUSTED(kernel);
    uint32_t index = find_binding(kernel, buffer.set, buffer.binding);
    if (index == kernel->bindings.count)
        vector_push(&kernel->memory, &kernel->bindings, buffer);
    kernel->bindings.items[index] = buffer;
    return NULL;
}

weft_error *weft_spirv_kernel_bind(weft_spirv_kernel *kernel, uint32_t set, uint32_t binding,
                                   uint8_t *bytes, size_t size)
{
    if (set >= WORKGROUP_SET)
        return weft_error_new(WEFT_INVALID, "%u is not a descriptor set", set);
    return bind_buffer(kernel, (bound_buffer){set, binding, .view = {bytes, size}});
}

/* Translation refuses any store to push constants. */
weft_error *weft_spirv_kernel_push(weft_spirv_kernel *kernel, const uint8_t *bytes, size_t size)
{
    return bind_buffer(kernel,
                       (bound_buffer){PUSH_CONSTANT_SET, 0, .view = {(uint8_t *)bytes, size}});
}

weft_error *weft_spirv_kernel_set_extent(weft_spirv_kernel *kernel, uint32_t set, uint32_t binding,
                                         uint32_t width, uint32_t height, uint32_t depth)
{
    uint32_t index = find_binding(kernel, set, binding);
    if (index == kernel->bindings.count)
        return weft_error_new(WEFT_INVALID, "nothing is bound to %u:%u", set, binding);
    if ((uint64_t)width * height > UINT32_MAX / MAX(depth, 1))
        return weft_error_new(WEFT_LIMIT, "the number of texels is past the limit of %u",
                              UINT32_MAX);
    memcpy(kernel->bindings.items[index].extent, (uint32_t[]){width, height, depth},
           sizeof(uint32_t[AXES]));
    return NULL;
}

uint64_t weft_spirv_buffer_address(uint32_t set, uint32_t binding)
{
    bool has_one = set < ADDRESSED_SETS && binding < ADDRESSED_BINDINGS;
    return has_one ? (uint64_t)(1 + set * ADDRESSED_BINDINGS + binding) << 32 : 0;
}

/* ---- Views ---- */

static weft_error *find_view(weft_spirv_kernel *kernel, uint32_t index, workspace *pattern)
{
    buffer_use use = kernel->interface.buffers.items[index];
    uint32_t found = find_binding(kernel, use.set, use.binding);
    if (found == kernel->bindings.count)
        return binding_error(kernel, index, WEFT_INVALID, "missing binding: nothing is given for");
    const bound_buffer *given = &kernel->bindings.items[found];
    uint64_t texel_count = (uint64_t)given->extent[0] * given->extent[1] * given->extent[2];
    if (use.texel_size && texel_count == 0)
        return binding_error(kernel, index, WEFT_INVALID, "no width and height are given for");
    if (use.texel_size && texel_count * use.texel_size != given->view.size)
        return binding_error(kernel, index, WEFT_INVALID,
                             "the number of bytes does not match the extent and the format of");
    pattern->views[use.view] = given->view;
    memcpy(pattern->extents[index], given->extent, sizeof given->extent);
    return NULL;
}

static weft_error *find_views(weft_spirv_kernel *kernel, workspace *pattern)
{
    const shader_interface *interface = &kernel->interface;
    weft_error *error = NULL;
    for (uint32_t i = 0; i < interface->buffers.count && !error; i++)
        if (interface->buffers.items[i].set != WORKGROUP_SET)
            error = find_view(kernel, i, pattern);
    for (uint32_t i = 0; interface->uses_addresses && i < kernel->bindings.count; i++) {
        const bound_buffer *given = &kernel->bindings.items[i];
        uint64_t address = weft_spirv_buffer_address(given->set, given->binding);
        if (address)
            pattern->views[address >> 32] = given->view;
    }
    return error;
}

static bool has_short_buffer(const shader_interface *interface, const workspace *pattern)
{
    for (uint32_t i = 0; i < interface->buffers.count; i++) {
        buffer_use use = interface->buffers.items[i];
        if (use.set != WORKGROUP_SET && pattern->views[use.view].size < use.least_size)
            return true;
    }
    return false;
}

static bool has_huge_buffer(const shader_interface *interface, const workspace *pattern)
{
    for (uint32_t i = 0; i < COUNT_OF(pattern->views); i++)
        if (pattern->views[i].size > interface->largest_buffer)
            return true;
    return false;
}

/* The buffers and their order are the same in any code for one kernel. */
weft_error *prepare_workspace(weft_spirv_kernel *kernel, workspace *pattern)
{
    const shader_interface *interface = &kernel->interface;
    weft_error *error = weft_spirv_kernel_compile(kernel);
    if (error || (error = find_views(kernel, pattern)) != NULL)
        return error;

    bool is_short = has_short_buffer(interface, pattern);
    bool is_huge = has_huge_buffer(interface, pattern);
    if (is_short || (is_huge && !kernel->source.has_huge_buffer)) {
        kernel_forget_code(kernel);
        kernel->source.has_short_buffer |= is_short;
        kernel->source.has_huge_buffer |= is_huge;
        return prepare_workspace(kernel, pattern);
    }
    if (is_huge)
        return weft_error_new(WEFT_LIMIT,
                              "a buffer is past this shader's limit of %ju bytes, which it has "
                              "because it uses subgroup operations",
                              (uintmax_t)interface->largest_buffer);
    pattern->invocation_count = interface->invocation_count;
    pattern->sites = interface->sites.items;
    pattern->constants = interface->constants.items;
    return NULL;
}
