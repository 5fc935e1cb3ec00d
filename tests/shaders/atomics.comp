#version 450
// Atomics on a buffer and on workgroup memory, whose outcome does not depend on their order.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) coherent buffer Data { uint totals[16]; int extremes[4]; uint data[]; };

shared uint bins[8], tickets, winner;
shared int least;

void main() {
    uint me = gl_LocalInvocationIndex, at = gl_GlobalInvocationID.x * 3u, x = data[at];
    if (me < 8u) bins[me] = 0u;
    if (me == 0u) { tickets = 0u; winner = 0u; least = 0; }
    barrier();
    atomicAdd(bins[x & 7u], x >> 20);
    atomicMin(least, int(x));
    atomicXor(tickets, atomicAdd(bins[7], 0u) & 0u | x);
    if (atomicCompSwap(winner, 0u, 5u) == 0u) atomicAdd(totals[8], 1u);

    atomicAnd(totals[9], x | 0x0f0f0f0fu); atomicOr(totals[10], x & 0x00ff0000u); atomicXor(totals[11], x);
    atomicMin(totals[12], x); atomicMax(totals[13], x);
    atomicMin(extremes[0], int(x)); atomicMax(extremes[1], int(x));
    uint old = atomicExchange(data[at + 1u], x + 1u);
    old += atomicCompSwap(data[at + 2u], x, 7u) + atomicCompSwap(data[at + 1u], x + 1u, old);
    memoryBarrier();
    barrier();
    if (me < 8u) atomicAdd(totals[me], bins[me]);
    data[at] = old + tickets + uint(least) + winner;
}
