#version 450
// Tables, private and local arrays, arrays as arguments and results, and a sparse switch.
layout(local_size_x = 2, local_size_y = 2, local_size_z = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };

const uint PRIMES[8] = uint[](2u, 3u, 5u, 7u, 11u, 13u, 17u, 19u);
const uvec2 STEPS[2][2] = {{uvec2(1, 2), uvec2(3, 4)}, {uvec2(5, 6), uvec2(7, 8)}};
uint counts[4] = uint[](10u, 20u, 30u, 40u);
bool flag = true;

uint[6] sorted(uint items[6]) {
    for (int i = 1; i < 6; i++)
        for (int k = i; k > 0 && items[k - 1] > items[k]; k--) {
            uint moved = items[k];
            items[k] = items[k - 1];
            items[k - 1] = moved;
        }
    return items;
}

void tally(inout uint grid[4][3], uint x) {
    grid[x % 4u][x % 3u] += PRIMES[x >> 8 & 7u];
    counts[x >> 12 & 3u]++;
    flag = !flag;
}

uint classify(int key) {
    switch (key) {
    case -2147483647: return 1u;
    case -3: case -2: return 2u;
    case 0: key += 5;
    case 1: case 2: case 4: return uint(key);
    case 1000: case 2147483647: return 9u;
    }
    return 77u;
}

void main() {
    uvec3 local = gl_LocalInvocationID, global = gl_GlobalInvocationID;
    uint at = (gl_WorkGroupID.x * 16u + gl_LocalInvocationIndex) * 16u, items[6], grid[4][3];
    for (int i = 0; i < 12; i++) grid[i / 3][i % 3] = uint(i);
    for (int i = 0; i < 6; i++) tally(grid, items[i] = data[at + uint(i)]);
    uint edited[8] = PRIMES;
    edited[items[0] & 7u] = 0u;

    uint ordered[6] = sorted(items);
    for (uint i = 0u; i < 6u; i++) data[at + i] = ordered[i];
    data[at + 6u] = grid[items[1] % 4u][items[1] % 3u];
    data[at + 7u] = counts[items[2] & 3u] + uint(flag) + 100u * edited[items[3] & 7u];
    data[at + 8u] = STEPS[items[3] & 1u][items[4] & 1u][items[5] & 1u];
    data[at + 9u] = classify(int(items[0] & 15u) - 5) + 100u * classify(int(items[1] & 1u) * 1000);
    data[at + 10u] = local.x + 10u * local.y + 100u * local.z + 1000u * global[items[2] % 3u];
    data[at + 11u] = gl_NumWorkGroups[items[3] % 3u] + 100u * gl_WorkGroupSize.z;
}
