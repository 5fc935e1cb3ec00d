#version 450
// Products, inverses and unknown indices of matrices.
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { vec4 data[]; };

uint at;
void put(vec4 v) { data[at++] = v; }
void put(mat4 m) { for (int i = 0; i < 4; i++) put(m[i]); }

void main() {
    at = gl_WorkGroupID.x * 64u;
    mat4 a = mat4(data[at], data[at + 1u], data[at + 2u], data[at + 3u]), strong = a + mat4(20.0);
    vec4 v = data[at + 4u];
    mat3x4 tall = mat3x4(a[2], v, a[0]);
    mat4x3 flat_ = mat4x3(a);
    uint i = uint(abs(v.x)) & 3u, j = uint(abs(v.y)) & 3u;

    put(a * v); put(v * a); put(tall * v.xyz); put(vec4(v * tall, 0));
    put(a * strong); put(tall * flat_); put(mat4(flat_ * tall)); put(transpose(a) * 0.5);
    put(mat4(transpose(tall))); put(mat4(outerProduct(v.xyz, a[1].zw))); put(matrixCompMult(a, strong));
    put(inverse(strong) * 20.0); put(mat4(inverse(mat3(strong))) * 20.0); put(mat4(inverse(mat2(strong))) * 20.0);
    put(vec4(determinant(strong), determinant(mat3(strong)), determinant(mat2(a)), a[i][j]));
    a[i][j] = 100.0;
    a[j].y = 7.0;
    a[3u - i] += v;
    put(a);
}
