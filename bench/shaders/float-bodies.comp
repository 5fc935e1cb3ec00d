#version 450
// The gravity of all bodies on each, a tile of them at a time.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { vec4 bodies[]; };

shared vec3 tile[64];

void main() {
    vec3 here = bodies[gl_GlobalInvocationID.x].xyz, pull = vec3(0.0);
    for (uint group = 0u; group < gl_NumWorkGroups.x; group++) {
        tile[gl_LocalInvocationIndex] = bodies[group * 64u + gl_LocalInvocationIndex].xyz;
        barrier();
        for (uint i = 0u; i < 64u; i++) {
            vec3 gap = tile[i] - here;
            float nearness = inversesqrt(dot(gap, gap) + 0.01);
            pull += gap * (nearness * nearness * nearness);
        }
        barrier();
    }
    bodies[gl_GlobalInvocationID.x].w = length(pull);
}
