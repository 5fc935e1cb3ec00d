#version 450
// The product of two matrices of 512 by 512, straight from the buffer. A third of the workgroups work.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data { float data[]; };

const uint N = 512u;

void main() {
    uint me = gl_GlobalInvocationID.x, row = me / N, column = me % N;
    if (row >= N || uint(data.length()) < 3u * N * N) return;
    float sum = 0.0;
    for (uint k = 0u; k < N; k++) sum += data[row * N + k] * data[N * N + k * N + column];
    data[2u * N * N + me] = sum;
}
