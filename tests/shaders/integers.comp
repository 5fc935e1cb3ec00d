#version 450
// Every operation on 32-bit integers and Booleans, wherever its result is defined.
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };

uint at;
void put(uint x) { data[at++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(uint(x)); }
void put(uvec3 x) { put(x.x + 3u * x.y + 5u * x.z); }

void main() {
    at = gl_GlobalInvocationID.x * 64u;
    uint a = data[at], b = data[at + 1u] >> (data[at + 2u] & 31u), c = data[at + 3u];
    if ((c & 0x300u) == 0u) a = uint(int(c & 3u) - 1) << ((c >> 2 & 1u) * 31u);
    int s = int(a), r = int(b) * ((c & 64u) == 0u ? 1 : -1);
    int offset = int(c & 15u), count = int(c >> 4 & 15u);

    put(a + b); put(a - b); put(a * b); put(-s); put(~a); put(a & b | c ^ a);
    put(a / max(b, 1u)); put(a % max(b, 1u)); put(a / 7u); put(a % 10u);
    put(s / (r == 0 || r == -1 ? 3 : r)); put(s / -5); put(s / 8); put((s & 0xffffff) % (abs(r >> 1) + 1));
    put(a << offset); put(a >> offset); put(s >> offset);
    put(a < b); put(a >= c); put(s < r); put(s >= r); put(s <= 0); put(a > b != s > r); put(a == b || !(a != 0u));
    put(abs(s)); put(sign(s)); put(min(s, r)); put(max(s, r)); put(min(a, b)); put(max(a, b));
    put(clamp(r, -1000, 1000)); put(clamp(b, 10u, 100000u));
    put(bitCount(a)); put(bitfieldReverse(a)); put(findLSB(a)); put(findMSB(a)); put(findMSB(s)); put(findMSB(r));
    put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(s, offset, count));
    put(bitfieldInsert(a, b, offset, count)); put(bitfieldExtract(a, 0, 32)); put(bitfieldInsert(a, b, 0, 32));

    uint high, low;
    put(uaddCarry(a, c, high)); put(high);
    put(usubBorrow(a, c, high)); put(high);
    umulExtended(a, c, high, low); put(high); put(low);
    ivec2 highs, lows;
    imulExtended(ivec2(s, r), ivec2(r, c), highs, lows); put(highs.x ^ lows.y); put(highs.y);

    uvec3 v = uvec3(a, b, c);
    bvec3 less = lessThan(v, v.yzx);
    put(any(less)); put(all(not(less))); put(mix(v, v.zxy * 3u, less));
    put(v[c % 3u]); put((v + 1u)[b % 3u]);
    v[a % 3u] = 9u; put(v);
    put(bitfieldExtract(v, offset, count)); put(v << uvec3(1, 2, 3));
}
