// Statics, defaults, overloads, arrays, structs and scopes. Pure green when right.
Shader "Cases/declarations" { SubShader { Pass { CGPROGRAM
#pragma vertex place
#pragma fragment paint
#include "checks.cginc"
typedef float3 Colour;
struct Inner { int count; float2 pair; };
struct Outer { Inner inner[2]; Colour tint; };
struct Empty {};
cbuffer Settings : register(b0) { float4 _Unset; };

float without_static = 5;
static const int SIZE = 2 + 1;
static const float WEIGHTS[] = { 0.25, 0.5, 0.25, };
static float doubled = SIZE * 2;

inline float scaled(float x, float by = 2, float2 more = 0.5) { return x * by + more.y; }
int kind(float x) { return 1; }
int kind(int x) { return 2; }
int kind(float3 x) { return 3; }
half same(half x) { return x; }
float same(float x) { return x; }
float saturate(float x, float top) { return min(x, top); }
void split(in float x, out int whole, inout float total) { whole = x; total += x; }
float last(float numbers[SIZE]) { return numbers[SIZE - 1]; }
int next() { static int count = 10; return count++; }

void checks() {
    CHECK(without_static == 0 && _Unset.x == 0 && doubled == 6)
    CHECK(scaled(_One) == 2.5 && scaled(_One, 3) == 3.5 && scaled(_One, 3, 0) == 3)
    CHECK(kind(1.0) == 1 && kind(1) == 2 && kind(float4(1, 1, 1, 1)) == 3 && kind(int3(1, 1, 1)) == 3)
    CHECK(same(_One) == 1 && saturate(5, 2) == 2 && saturate(5) == 1)
    float whole, total = 1;
    split(2.5 * _One, whole, total);
    CHECK(whole == 2 && total == 3.5)
    CHECK(WEIGHTS[_One] == 0.5 && last(WEIGHTS) == 0.25)
    int grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
    grid[_One][2 * _One] += 10;
    CHECK(grid[1][0] == 4 && grid[1][2] == 16 && grid[0][2] == 3)
    Outer outer = { 1, float2(2, 3), { 4.9, 5, 6 }, float3(7, 8, 9) };
    CHECK(outer.inner[1].count == 4 && outer.inner[0].pair.y == 3 && outer.tint.b == 9)
    outer = (Outer)2;
    CHECK(outer.inner[1].pair == 2)
    CHECK(next() == 10 && next() == 11)
    float sum = 0;
    [unroll(4)] for (int i = 0; i < 4; i++) sum += i;
    CHECK(i == 4 && sum == 6)
    [loop] for (int i = 0; i < 9 * _One; ++i) { [branch] if (i == 2) break; }
    CHECK(i == 2)
    float sample = 1, distance = 2;
    sample += distance;
    switch (sample) { case 3: sum = 0; break; default: sum = 1; break; }
    CHECK(sum == 0)
}
ENDCG } } }
