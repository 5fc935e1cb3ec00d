// HLSL's ways: structured buffers, methods, out parameters, static tables, interlocked operations.
struct Record {
    uint key;
    int weight;
    uint2 span;
    uint4 rest[3];

    uint width() { return span.y % 100 + span.x % 7; }
    void bump(uint by) { key += by; }
};

[[vk::binding(0, 0)]] RWStructuredBuffer<Record> records;
groupshared uint counts[4];
groupshared int least;
groupshared Record first;
static const uint primes[2][3] = {{2, 3, 5}, {7, 11, 13}};
static uint calls = 3;

void divide(uint x, uint y, out uint quotient, inout uint rest) {
    calls++;
    quotient = x / y;
    rest += x % y;
}

[numthreads(4, 2, 2)]
void main(uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID, uint me : SV_GroupIndex) {
    uint at = group.x * 16 + me, count, stride, old;
    records.GetDimensions(count, stride);
    Record r = records[at];
    if (me < 4)
        counts[me] = 0;
    if (me == 0) {
        least = 0x7fffffff;
        first = r;
    }
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(counts[r.key & 3], r.width());
    InterlockedMin(least, r.weight);
    AllMemoryBarrierWithGroupSync();

    r.bump(records[at].key >> 3);
    [unroll] for (uint i = 0; i < 3; i++)
        divide(r.key, primes[me & 1][i], r.rest[i].x, r.rest[i].y);
    int2 grid[2] = {int2(1, r.weight), int2(3, 4)};
    bool3 odd = (r.rest[0].xyz & 1) != 0;
    r.rest[0].zw = uint2(counts[me & 3], least + grid[me & 1].y);
    r.rest[1].wz = uint2(firstbithigh(r.key), countbits(first.key) + reversebits(first.span.x));
    r.rest[2].z = dot(odd ? local : uint3(9, 8, 7), uint3(1, 10, 100)) + (any(odd) ? count : stride) + calls;
    r.rest[2].w = f32tof16(float(r.key & 255)) + asuint(f16tof32(r.key & 0x3fff | 0x400));
    records[at] = r;
    InterlockedCompareExchange(records[at].span.x, r.span.x, 5, old);
    InterlockedXor(records[at].span.y, old);
}
