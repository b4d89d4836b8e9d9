// Matrices of any shape, by rows. Pure green when right.
Shader "Cases/matrices" { SubShader { Pass { CGPROGRAM
#pragma vertex place
#pragma fragment paint
#include "checks.cginc"
void checks() {
    float2x3 wide = { 1, 2, 3, 4 * _One, 5, 6 };
    CHECK(wide[1] == float3(4, 5, 6) && wide._13 == 3 && wide._m12 == 6)
    CHECK(mul(wide, float3(1, 10, 100)) == float2(321, 654))
    CHECK(mul(float2(1, 10), wide) == float3(41, 52, 63))
    CHECK(transpose(wide)[2] == float2(3, 6))
    float2x2 square = mul(wide, transpose(wide));
    CHECK(square == float2x2(14, 32, 32, 77))
    CHECK(NEAR(determinant(square), 54))
    CHECK(mul(float2x2(1, 2, 3, 4), float2x2(0, 1, 0, 0))._m00_m01_m10_m11 == float4(0, 1, 0, 3))
    float4x4 moved = float4x4(1, 0, 0, 5, 0, 2, 0, 6, 0, 0, 3, 7, 0, 0, 0, _One);
    CHECK(mul(moved, float4(1, 1, 1, 1)) == float4(6, 8, 10, 1))
    CHECK(mul(moved, float3(1, 1, 1)) == float4(1, 2, 3, 0))
    CHECK(mul((float3x3)moved, float3(1, 1, 1)) == float3(1, 2, 3))
    float3x3 filled = 2 * _One;
    filled._m01_m20 = float2(7, 8);
    filled[1].z = 9;
    CHECK(filled == float3x3(2, 7, 2, 2, 2, 9, 8, 2, 2))
    filled *= filled;
    CHECK(filled[(int)_One][2] == 81 && (filled + 1)._11 == 5 && abs(-filled)._12 == 49)
    CHECK(mul(2, wide)._23 == 12 && mul(float2(1, 2), float2(3, 4)) == 11)
    CHECK(((float2x2)float4(1, 2, 3, 4))[1] == float2(3, 4))
    matrix<float, 2, 2> rows = float2x2(float2(1, 2), float2(3, 4));
    vector<int, 2> first = rows[0];
    CHECK(first == int2(1, 2))
}
ENDCG } } }
