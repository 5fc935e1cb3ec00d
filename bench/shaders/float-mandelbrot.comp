#version 450
// Escape times on a grid of 1,024 by 1,024 points: neighbours leave their loops at like times.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { vec4 data[]; };

void main() {
    uint me = gl_GlobalInvocationID.x, steps = 0u;
    vec2 c = vec2(me % 1024u, me / 1024u) / 400.0 - vec2(2.0, 1.25), z = vec2(0.0);
    while (steps < 1000u && dot(z, z) < 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        steps++;
    }
    data[me].x = float(steps);
}
