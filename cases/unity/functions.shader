// The intrinsics that differ from GLSL's, or that GLSL lacks. Pure green when right.
Shader "Cases/functions" { Properties { _Red ("Red", 2D) = "red" {} _Flat ("Flat", 2D) = "bump" {} } SubShader { Pass { CGPROGRAM
#pragma vertex place
#pragma fragment paint
#include "checks.cginc"
#include "UnityCG.cginc"
sampler2D _Flat;
Texture2D<float4> _Red;
SamplerState sampler_Red;
float4 _Red_TexelSize, _Red_ST;

void checks() {
    CHECK(round(float3(0.5, 1.5, -2.5) * _One) == float3(0, 2, -2))
    CHECK(sign(-3 * _One) / 2 == 0 && abs(-3) / 2 == 1 && max(1, 2) / 4 == 0 && clamp(5, 0, 2.5 * _One) == 2.5)
    CHECK(NEAR(log10(1000 * _One), 3) && NEAR(ldexp(3, 2 * _One), 12) && rcp(4 * _One) == 0.25 && mad(2, 3, _One) == 7)
    CHECK(step(1, float2(_One, 0)) == float2(1, 0) && smoothstep(0, 2, _One) == 0.5)
    CHECK(lerp(float3(0, 0, 0), float4(2, 4, 6, 8), 0.5 * _One) == float3(1, 2, 3))
    CHECK(dot(float3(1, 2, 3), _One) == 6 && dot(float4(1, 2, 3, 4), float2(1, 1)) == 3)
    CHECK(cross(float4(1, 0, 0, 9), float3(0, _One, 0)) == float3(0, 0, 1))
    CHECK(length(-2 * _One) == 2 && distance(float2(3, 4), 0) == 5 && NEAR(normalize(int2(0, 5)), float2(0, 1)))
    CHECK(reflect(float2(1, -1), float2(0, _One)) == 1 && refract(float3(0, -1, 0), float3(0, 1, 0), 0.5).y == -1)
    CHECK(any(float3(0, 0, -0.1)) && !all(float2(1, 0)) && any(_One))
    float whole;
    CHECK(modf(-2.5 * _One, whole) == -0.5 && whole == -2)
    CHECK(frexp(12 * _One, whole) == 0.75 && whole == 4)
    CHECK(asuint(_One) == 0x3f800000 && asfloat(0x40000000) == 2 && asint(-0.0 - _One) < 0)
    CHECK(countbits(7u) == 3 && firstbithigh(8u) == 3 && firstbitlow(12) == 2 && f16tof32(f32tof16(1.5)) == 1.5)
    CHECK(isinf(1 / (_One - 1)) && isfinite(_One) && isnan(sqrt(-_One)))
    CHECK(NEAR(lit(0.5, 0.5, 2), float4(1, 0.5, 0.25, 1)) && degrees(radians(90)) == 90)
    float2 sines, cosines;
    sincos(float2(0, UNITY_HALF_PI) * _One, sines, cosines);
    CHECK(NEAR(sines, float2(0, 1)) && NEAR(cosines, float2(1, 0)))
    clip(float2(0, _One));
    CHECK(_Red.Sample(sampler_Red, 0.5) == float4(1, 0, 0, 0) && _Red.Load(0).r == 1)
    CHECK(_Red_TexelSize == 1 && _Red_ST == float4(1, 1, 0, 0))
    CHECK(UnpackNormal(tex2Dlod(_Flat, 0)).z > 0.999)
    CHECK(NEAR(DecodeFloatRGBA(EncodeFloatRGBA(0.3 * _One)), 0.3))
    CHECK(NEAR(_Time, _Time.y * float4(0.05, 1, 2, 3)) && NEAR(_SinTime, sin(_Time.y / float4(8, 4, 2, 1))))
    CHECK(NEAR(LinearEyeDepth(0), _ProjectionParams.y) && NEAR(Linear01Depth(1), 1))
}
ENDCG } } }
