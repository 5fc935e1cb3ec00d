#version 450
#extension GL_ARB_gpu_shader_int64 : require
// Integers and floats of 64 bits, in operations whose results are exact.
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint64_t data[]; };

uint at;
void put(uint64_t x) { data[at++] = x; }
void put(int64_t x) { put(uint64_t(x)); }
void put(double x) { put(doubleBitsToUint64(x + 1.0lf)); }

void main() {
    at = gl_GlobalInvocationID.x * 32u;
    uint64_t a = data[at], b = data[at + 1u] >> (a & 63ul) | 2ul;
    int64_t s = int64_t(a);
    put(a * b + 0x123456789abcdeful); put(a / b); put(a % b); put(s / int64_t(b >> 1)); put(s / 1000l);
    put(a << (uint(b) & 63u)); put(s >> (b & 63ul)); put(abs(s) + sign(s)); put(min(a, b) ^ uint64_t(max(s, 5l)));
    put(int64_t(int(a))); put(uint64_t(uint(a))); put(packUint2x32(unpackUint2x32(a).yx));
    put(uint64_t(a < b) + 2ul * uint64_t(s < int64_t(b)));

    double x = double(int(a)) / 1024.0lf, y = double(uint(b) & 0xffffu) + 0.5lf;
    put(x * y); put(x - y); put(sqrt(y * y)); put(floor(x)); put(ceil(x)); put(trunc(x)); put(fract(x));
    put(min(x, y) + max(x, 3.0lf)); put(abs(x) * sign(x)); put(double(float(x))); put(double(s >> 12));
    put(int64_t(x * y)); put(uint64_t(y * y * y));
    put(packDouble2x32(unpackDouble2x32(x) & uvec2(0xffff0000u, ~0u)));
    put(dot(dvec3(x, y, 1), dvec3(2, y, x)));
    put(determinant(dmat2(x, y, 3, 4)));
    dvec2 turned = dmat2(1, 2, 3, 4) * dvec2(x, y);
    put(turned.x); put(turned.y);
}
