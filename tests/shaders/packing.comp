#version 450
// Packing and unpacking. Unpacked fractions are scaled back to integers, since drivers round them.
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };

uint at;
void put(uint x) { data[at++] = x; }
void put(vec4 v) { ivec4 n = ivec4(round(v)); put(uint(n.x + 3 * n.y + 5 * n.z + 7 * n.w)); }

void main() {
    at = gl_GlobalInvocationID.x * 16u;
    uint word = data[at];
    vec4 v = vec4(ivec4(word, word >> 7, word >> 14, word >> 21) & 127) / 32.0 - 2.0;
    put(packUnorm4x8(v)); put(packSnorm4x8(v)); put(packUnorm2x16(v.xy)); put(packSnorm2x16(v.zw));
    put(unpackUnorm4x8(word) * 255.0); put(unpackSnorm4x8(word) * 127.0);
    put(vec4(unpackUnorm2x16(word) * 65535.0, unpackSnorm2x16(word) * 32767.0));
    vec2 halves = unpackHalf2x16(word & 0xfbfffbffu);
    put(floatBitsToUint(halves.x)); put(floatBitsToUint(halves.y)); put(packHalf2x16(halves.yx));
    put(floatBitsToUint(unpackHalf2x16(word & 0x8000u | 0x7c00u).x));
}
