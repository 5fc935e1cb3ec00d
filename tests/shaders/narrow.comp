// Integers of 8 and 16 bits, and halves whose results are exact.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
struct Record {
    u8vec4 bytes; i8vec4 small; u16vec2 pair; i16vec2 shorts; f16vec4 halves; uint8_t tail[8];
    uint words[24];
};
layout(set = 0, binding = 0) buffer Data { Record records[]; };
shared uint8_t board[8];

void main() {
    uint me = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x, n = 0;
    u8vec4 b = records[me].bytes;
    i8vec4 s = records[me].small;
    u16vec2 p = records[me].pair;
    i16vec2 h = records[me].shorts;
    board[lane] = b.x;
    barrier();
#define PUT(x) records[me].words[n++] = uint(x)
    PUT(pack32(b * b.yzwx + board[7 - lane]));
    PUT(pack32(s / (s.yzwx & int8_t(0x7e) | int8_t(1)) - abs(s)));
    PUT(pack32(b % (b.wzyx | uint8_t(1)) ^ ~b));
    PUT(pack32(s >> (b & uint8_t(7))));
    PUT(pack32(p << (p.yx & uint16_t(15))));
    PUT(pack32(min(h, h.yx) * sign(h) + clamp(h, int16_t(-300), int16_t(9000))));
    PUT(pack32(max(p, p.yx) - p.yx / uint16_t(7)));
    PUT(int(s.x) + int(h.y) + int(b.w) + int(int16_t(s.y)) + int(int8_t(h.x)));
    PUT(uint(s.x < s.y) + 2 * uint(b.x < b.y) + 4 * uint(h.x >= h.y) + 8 * uint(-s.z == s.w));
    PUT(pack16(unpack8(p.x).yx));
    PUT(pack64(u16vec4(p, p.yx + uint16_t(1))) >> 24);
    PUT(unpack16(int64_t(h.x) * int64_t(h.y) * 4099).z);
    PUT(floatBitsToUint(float(s.x) + float(p.y)));
    switch (int(s.x >> 6)) { case -2: PUT(5); break; case 1: PUT(6); break; default: PUT(7); }

    int16_t table[5];
    for (int i = 0; i < 5; i++) table[i] = h.x + int16_t(i) * h.y;
    PUT(table[b.y % 5]);

    f16vec4 x = f16vec4(s >> 3) * 0.25hf;
    PUT(packFloat2x16(x.xy * x.zw + x.yx + 16.0hf));
    PUT(float16BitsToUint16(dot(x, x.wzyx) + 100.0hf));
    PUT(packFloat2x16(abs(floor(x.xy)) + max(abs(x.zw), 1.0hf)));
    PUT(int16_t(x.x * 8.0hf) + int16_t(x.y < x.z));
    PUT(packFloat2x16(f16mat2(x) * x.xy + 64.0hf));
    records[me].halves = x;
    records[me].tail[b.z & 7] = b.w;
    records[me].shorts.y = int16_t(s.z);
}
