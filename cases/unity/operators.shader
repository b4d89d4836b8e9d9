// Operators work by component, promote their operands and never skip a side. Pure green when right.
Shader "Cases/operators" { SubShader { Pass { CGPROGRAM
#pragma vertex place
#pragma fragment paint
#include "checks.cginc"
static int calls;
bool counted(bool answer) { calls++; return answer; }

void checks() {
    int one = _One;
    CHECK(7 * one / 2 == 3 && -7 * one / 2 == -3 && -7 * one % 3 == -1 && 7 * _One / 2 == 3.5)
    CHECK(NEAR(-5.5 * _One % 2, -1.5))
    CHECK(true + true == 2 && -true == -1 && (one > 0) * 2.5 == 2.5)
    CHECK((float4(1, 2, 3, 4) + float2(10, 20)) == float2(11, 22))
    CHECK((float3(1, 0, 2) && float3(_One, 1, 0)) == bool3(true, false, false))
    CHECK(!float2(0, _One) == bool2(true, false))
    CHECK((0u - one) / 2 == 0x7fffffff && (-8 * one >> 1) == -4 && (0x80000000u >> 31 * one) == 1)
    CHECK((int2(6, 3) & 2 * one | 8) == 10 && ~one == -2 && (5 ^ one) == 4)
    bool ignored = counted(_One < 0) && counted(true);
    CHECK(calls == 2)
    float chosen = _One > 0 ? counted(true) : counted(false) + 2;
    CHECK(calls == 4 && chosen == 1)
    CHECK((_One > 0 ? 1 : float3(2, 3, 4)) == float3(1, 1, 1))
    int whole = 5;
    whole *= 1.5 * _One;
    CHECK(whole == 7)
    float2 pair = 1;
    pair += float4(1, 2, 3, 4);
    pair.yx *= float2(10, 1);
    CHECK(pair == float2(2, 30))
    CHECK(1.xxx == 1 && 0.5.xx == 0.5 && 2.0f.x == 2 && 1.5h + 1e1 + .5F == 12 && 010 == 8)
    CHECK((bool)0.25 && (int)-1.9 == -1 && (uint)(2.9 * _One) == 2 && (float)float3(4, 5, 6) == 4)
}
ENDCG } } }
