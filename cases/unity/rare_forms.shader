// Large literals, matrices of one row or column, and less usual spellings. Pure green when right.
Shader "Cases/rare_forms" { SubShader { Pass { CGPROGRAM
#pragma vertex place
#pragma fragment paint
#include "checks.cginc"

void checks() {
    uint most = 0xffffffff * (uint)_One;
    CHECK(NEAR(most / float(0xffffffff), 1) && NEAR(_One * most / 4294967295, 1) && 2147483648 > 0)
    CHECK(NEAR(most / 4294967296, 1))
    float3x1 column = float3x1(1, 2, 3) * _One;
    float1x3 row = float1x3(4, 5, 6);
    float3x3 outer = mul(column, row);
    CHECK(outer[1] == float3(8, 10, 12))
    CHECK(mul(row, column) == 32 && mul(row, float3(1, 0, 0)) == 4)
    CHECK(row[0] == float3(4, 5, 6) && row[0][2] == 6 && column[1][0] == 2 && column._m20 == 3)
    float3 whole = mul(outer, column);
    float2 cut = row;
    CHECK(whole == float3(32, 64, 96) && cut.y == 5 && transpose(row)[2] == 6)
    float1 single = 2;
    float three[3] = { 1, 2, 3 };
    CHECK(single[0] == 2 && three.Length == 3 && 0.5.xx.y == 0.5)
    CHECK((const float)1 / 2 == 0.5 && (unsigned int)(2.5 * _One) == 2)
    CHECK(f16tof32(f32tof16(float3(1, 2.5, -3) * _One)) == float3(1, 2.5, -3))
    CHECK(D3DCOLORtoUBYTE4(float4(_One, 0, 0, 0.5)) == int4(0, 0, 255, 127))
}
ENDCG } } }
