#version 450
// Little but transcendental functions.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { vec4 data[]; };

void main() {
    vec4 p = data[gl_GlobalInvocationID.x];
    float sum = 0.0;
    for (float k = 1.0; k <= 100.0; k++)
        sum += sin(k * p.x + cos(k * p.y)) * exp(-0.01 * k * abs(p.z)) * pow(k, -0.125 * abs(p.w));
    data[gl_GlobalInvocationID.x].x = sum;
}
