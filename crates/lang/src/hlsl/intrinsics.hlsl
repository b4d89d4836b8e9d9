// HLSL's built-in functions that use an argument twice, write to one, or discard.

#define __FOR_SIZE(floats) \
    void clip(floats _x) { if (any(_x < 0)) discard; } \
    void sincos(floats _angle, out floats _sine, out floats _cosine) { _sine = sin(_angle); _cosine = cos(_angle); }
__FOR_SIZE(float) __FOR_SIZE(float2) __FOR_SIZE(float3) __FOR_SIZE(float4)

float4 lit(float _facing, float _alignment, float _power) {
    return float4(1, max(_facing, 0), _facing < 0 || _alignment < 0 ? 0 : pow(_alignment, _power), 1);
}

float4 dst(float4 _a, float4 _b) { return float4(1, _a.y * _b.y, _a.z, _b.w); }
int4 D3DCOLORtoUBYTE4(float4 _color) { return _color.bgra * 255.001953; }

uint f32tof16(float _x) { return __packHalves(float2(_x, 0)); }
float f16tof32(uint _bits) { return __unpackHalves(_bits).x; }
#define __BY_COMPONENT(name, to, from) \
    to##2 name(from##2 _v) { return to##2(name(_v.x), name(_v.y)); } \
    to##3 name(from##3 _v) { return to##3(name(_v.xy), name(_v.z)); } \
    to##4 name(from##4 _v) { return to##4(name(_v.xy), name(_v.zw)); }
__BY_COMPONENT(f32tof16, uint, float) __BY_COMPONENT(f16tof32, float, uint)

#define __CG_FUNCTIONS(name, texture, floats, used) \
    float4 name(texture _t, floats _at) { return __sample(_t, _at); } \
    float4 name(texture _t, floats _at, floats _dx, floats _dy) { return __sampleGrad(_t, _at, _dx, _dy); } \
    float4 name##grad(texture _t, floats _at, floats _dx, floats _dy) { return __sampleGrad(_t, _at, _dx, _dy); } \
    float4 name##lod(texture _t, float4 _at) { return __sampleLevel(_t, _at.used, _at.w); } \
    float4 name##bias(texture _t, float4 _at) { return __sample(_t, _at.used, _at.w); } \
    float4 name##proj(texture _t, float4 _at) { return __sample(_t, _at.used / _at.w); }
__CG_FUNCTIONS(tex2D, sampler2D, float2, xy)
__CG_FUNCTIONS(tex3D, sampler3D, float3, xyz)
__CG_FUNCTIONS(texCUBE, samplerCUBE, float3, xyz)
float4 tex2Dproj(sampler2D _t, float3 _at) { return __sample(_t, _at.xy / _at.z); }
float4 tex1D(sampler1D _t, float _at) { return __sample(_t, float2(_at, 0.5)); }

// `texture.Name(...)` calls `_Texture_Name(texture, ...)`.
#define __THROUGH __through(_t, _s), __place(_t, _s, _at)
#define __METHODS(texture, floats, slopes) \
    float4 _Texture_Sample(texture _t, SamplerState _s, floats _at) { return __sample(__THROUGH); } \
    float4 _Texture_SampleBias(texture _t, SamplerState _s, floats _at, float _bias) { return __sample(__THROUGH, _bias); } \
    float4 _Texture_SampleLevel(texture _t, SamplerState _s, floats _at, float _level) { return __sampleLevel(__THROUGH, _level); } \
    float4 _Texture_SampleGrad(texture _t, SamplerState _s, floats _at, slopes _dx, slopes _dy) { return __sampleGrad(__THROUGH, _dx, _dy); }
__METHODS(Texture2D, float2, float2)
__METHODS(Texture2DArray, float3, float2)
__METHODS(Texture3D, float3, float3)
__METHODS(TextureCube, float3, float3)

float4 _Texture_Sample(Texture2D _t, SamplerState _s, float2 _at, int2 _offset) {
    return _t.Sample(_s, _at + _offset / (float2)__size(_t));
}

float4 _Texture_Gather(Texture2D _t, SamplerState _s, float2 _at) { return __gather(__THROUGH); }
float4 _Texture_Load(Texture2D _t, int3 _at) { return __fetch(_t, _at.xy, _at.z); }
float4 _Texture_Texel(Texture2D _t, int2 _at) { return __fetch(_t, _at, 0); }
void _Texture_GetDimensions(Texture2D _t, out float _width, out float _height) { _width = __size(_t).x; _height = __size(_t).y; }
