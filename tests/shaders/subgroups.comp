// Subgroup operations where invocations part and meet again, in a workgroup whose last subgroup is not full.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 12) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint totals[2];

uint share(uint x) {
    if (x % 3 == 0) return subgroupXor(x);
    return subgroupMax(x);
}

void main() {
    uint at = gl_GlobalInvocationID.x * 16, x = data[at], y = data[at + 1];
    data[at++] = subgroupAdd(x) + subgroupExclusiveMul(y) + subgroupInclusiveOr(x & y);
    data[at++] = subgroupMin(int(x)) + subgroupExclusiveMax(int(y)) + subgroupAnd(x | y);
    data[at++] = floatBitsToUint(subgroupAdd(float(x & 255)) + subgroupMin(vec2(x & 63, y & 63)).y);
    uvec4 odd = subgroupBallot((x & 1) != 0);
    data[at++] = odd.x + 256 * subgroupBallotExclusiveBitCount(odd) + 4096 * subgroupBallotBitCount(odd);
    data[at++] = gl_SubgroupInvocationID + 16 * gl_SubgroupID + 1024 * gl_SubgroupSize;
    data[at++] = uint(subgroupAll(x > 99999999)) + 2 * uint(subgroupAny(y < 299999999)) + 4 * uint(subgroupAllEqual(x >> 31));
    data[at++] = (y & 1) != 0 ? subgroupBroadcastFirst(x) : share(x) + uint(subgroupElect());

    uint sum = 0;
    for (uint i = 0; i < (x >> 8) % 5; i++) {
        sum = sum * 31 + subgroupAdd(y + i);
        if ((y >> i & 1) != 0) continue;
        sum += share(x + i);
    }
    data[at++] = sum;
    data[at++] = subgroupAdd(sum);

    sum = subgroupAdd(y);
    if (subgroupElect()) totals[gl_SubgroupID] = sum;
    barrier();
    data[at++] = subgroupInclusiveAdd(totals[1 - gl_SubgroupID]);
}
