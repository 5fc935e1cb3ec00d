#version 450
// One long chain of integer operations, the same in every invocation.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uvec4 data[]; };

void main() {
    uint x = data[gl_GlobalInvocationID.x].x;
    for (uint i = 0u; i < 2000u; i++) {
        x = (x ^ x >> 16) * 0x7feb352du;
        x = (x ^ x >> 15) + i;
    }
    data[gl_GlobalInvocationID.x].y = x;
}
