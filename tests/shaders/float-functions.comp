#version 450
// GLSL.std.450 on floats from -4 to 4.
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { float data[]; };

uint at;
void put(float x) { data[at++] = x; }
void put(vec3 v) { put(v.x); put(v.y); put(v.z); }

void main() {
    at = gl_GlobalInvocationID.x * 64u;
    float x = data[at], y = data[at + 1u], z = data[at + 2u], p = abs(x) + 0.25, u = x / 4.5;
    vec3 v = vec3(x, y, z), n = normalize(vec3(data[at + 3u], data[at + 4u], 1.0));

    put(round(x)); put(roundEven(floor(x) + 0.5)); put(trunc(x)); put(floor(x)); put(ceil(x)); put(fract(x));
    put(sign(x)); put(radians(x)); put(degrees(x)); put(mod(x, 1.5)); put(-x / p);
    put(sin(x)); put(cos(x)); put(tan(u)); put(asin(u)); put(acos(u)); put(atan(x)); put(atan(y, x));
    put(sinh(x)); put(cosh(x)); put(tanh(x)); put(asinh(x)); put(acosh(p + 1.0)); put(atanh(u));
    put(pow(p, y)); put(exp(x)); put(log(p)); put(exp2(x)); put(log2(p)); put(sqrt(p)); put(inversesqrt(p));
    put(min(x, y)); put(max(x, y)); put(clamp(x, -1.0, 2.0)); put(mix(x, y, u)); put(step(x, y));
    put(smoothstep(-1.0, 3.0, x)); put(fma(x, y, z));
    float whole; put(modf(x, whole)); put(whole);
    int exponent; put(frexp(x, exponent)); put(float(exponent)); put(ldexp(x, int(y)));
    put(length(v)); put(distance(v, n)); put(length(x)); put(float(uint(p * 9.0)));
    put(cross(v, n)); put(faceforward(n, v, n)); put(reflect(v, n)); put(refract(normalize(v), n, 1.25));
    put(float(isnan(x)) + 2.0 * float(isinf(1e38 * x)) + 4.0 * float(x != y) + 8.0 * float(x <= z));
}
