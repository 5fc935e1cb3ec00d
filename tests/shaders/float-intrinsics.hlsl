// HLSL's intrinsic functions and matrices, over a buffer of raw bytes.
[[vk::binding(0, 0)]] RWByteAddressBuffer bytes;

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint at = id.x * 128;
    float4 a = asfloat(bytes.Load4(at)), b = asfloat(bytes.Load4(at + 16)), c = asfloat(bytes.Load4(at + 32));
    float3x4 wide = float3x4(a, b, c);
    float3x3 square = (float3x3)wide;
    square._m01_m12 = b.wx;
    square[id.x % 3][2] += 1;
    float sine, cosine, whole, exponent;
    sincos(a.x, sine, cosine);
    float part = modf(b.y, whole) + frexp(c.z, exponent);

    bytes.Store4(at, asuint(float4(mul(wide, c), determinant(square))));
    bytes.Store4(at + 16, asuint(mul(a.xyz, wide) + mul(transpose(wide), square)[id.x & 3].xyzz));
    bytes.Store4(at + 32, asuint(lerp(a, b, saturate(c)) + smoothstep(-1, 2, a) + mad(a, b, c) + frac(c)));
    bytes.Store4(at + 48, asuint(float4(sine, cosine, whole + part, rcp(abs(a.y) + 1) + rsqrt(abs(a.z) + 1))));
    bytes.Store4(at + 64, asuint(fmod(a, 1.5) + log10(abs(b) + 1) + atan2(a, b) + sign(c) + trunc(a) + round(b)));
    bytes.Store4(at + 80, asuint(dst(a, b) + lit(a.x, a.y, 2) + tanh(c) + exp2(a) + pow(abs(b), 1.5)));
    bytes.Store3(at + 96, asuint(reflect(a.xyz, normalize(b.xyz)) + refract(normalize(a.xyz), normalize(c.xyz), 0.7)));
    bytes.Store2(at + 112, asuint(float2(distance(a, b) + length(cross(a.xyz, c.xyz)), isfinite(a.x) + isnan(b.x))));
    bytes.Store2(at + 120, asuint(faceforward(a.xy, b.xy, c.xy) + (square * square - square / 2)[1].xy));
}
