#version 450
// State that outlasts barriers: in callees, in loops that only sometimes wait, in arrays and privates.
layout(local_size_x = 8, local_size_y = 2) in;
layout(set = 0, binding = 0) buffer Data { uvec4 data[]; };

struct Slot { uvec2 pair; bool is_odd; };
shared Slot slots[16];
uint me, rounds = 0u;

uint neighbour(uint mine, uint distance_) {
    slots[me] = Slot(uvec2(mine, me), (mine & 1u) != 0u);
    barrier();
    Slot theirs = slots[(me + distance_) % 16u];
    barrier();
    rounds++;
    return theirs.is_odd ? theirs.pair.x : theirs.pair.x + theirs.pair.y;
}

void mingle(inout uint x, uint times) {
    for (uint i = 0u; i < times; i++) {
        if ((i + gl_WorkGroupID.x) % 3u == 0u) x += i;
        else x = x * 5u + neighbour(x, i);
    }
}

void main() {
    me = gl_LocalInvocationIndex;
    uint at = (gl_WorkGroupID.x * 16u + me) * 4u, history[5];
    uvec4 mine = data[at];
    float kept = float(mine.w & 255u) * 0.5;
    for (uint i = 0u; i < 5u; i++) history[i] = mine.x * i + neighbour(mine.y + i, 1u) * neighbour(mine.z, 2u);
    mingle(history[mine.w % 5u], gl_WorkGroupID.x % 5u);
    mingle(mine.y, 4u);
    if (gl_WorkGroupID.x % 4u == 3u) return;
    if (me % 3u == 0u) mine.z = 0u;
    barrier();
    data[at + 1u] = uvec4(history[0], history[1], history[2], history[3] + history[4]);
    data[at + 2u] = uvec4(mine.yz, rounds, uint(kept * 4.0));
}
