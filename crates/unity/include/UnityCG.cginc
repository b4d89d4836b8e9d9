#ifndef UNITY_CG_INCLUDED
#define UNITY_CG_INCLUDED

#include "UnityInstancing.cginc"

#define UNITY_PI 3.14159265359
#define UNITY_TWO_PI 6.28318530718
#define UNITY_FOUR_PI 12.56637061436
#define UNITY_HALF_PI 1.57079632679
#define UNITY_INV_PI 0.31830988618
#define UNITY_INV_TWO_PI 0.15915494309
#define UNITY_INV_FOUR_PI 0.07957747155
#define UNITY_INV_HALF_PI 0.63661977237

#define unity_ColorSpaceGrey float4(0.5, 0.5, 0.5, 0.5)
#define unity_ColorSpaceDouble float4(2, 2, 2, 2)
#define unity_ColorSpaceLuminance float4(0.22, 0.707, 0.071, 0)
#define unity_ColorSpaceDielectricSpec float4(0.2209163, 0.2209163, 0.2209163, 0.7790837)

struct appdata_base { float4 vertex : POSITION; float3 normal : NORMAL; float4 texcoord : TEXCOORD0; };

struct appdata_tan {
    float4 vertex : POSITION; float4 tangent : TANGENT; float3 normal : NORMAL; float4 texcoord : TEXCOORD0;
};

struct appdata_full {
    float4 vertex : POSITION; float4 tangent : TANGENT; float3 normal : NORMAL;
    float4 texcoord : TEXCOORD0; float4 texcoord1 : TEXCOORD1;
    float4 texcoord2 : TEXCOORD2; float4 texcoord3 : TEXCOORD3;
    float4 color : COLOR;
};

// Spaces

float4 UnityWorldToClipPos(float3 position) { return mul(unity_MatrixVP, float4(position, 1)); }
float4 UnityViewToClipPos(float3 position) { return mul(UNITY_MATRIX_P, float4(position, 1)); }
float3 UnityWorldToViewPos(float3 position) { return mul(unity_MatrixV, float4(position, 1)).xyz; }

float3 UnityObjectToViewPos(float3 position) {
    return UnityWorldToViewPos(mul(unity_ObjectToWorld, float4(position, 1)).xyz);
}

float3 UnityObjectToViewPos(float4 position) { return UnityObjectToViewPos(position.xyz); }
float3 UnityObjectToWorldDir(float3 way) { return normalize(mul((float3x3)unity_ObjectToWorld, way)); }
float3 UnityWorldToObjectDir(float3 way) { return normalize(mul((float3x3)unity_WorldToObject, way)); }
float3 UnityObjectToWorldNormal(float3 normal) { return normalize(mul(normal, (float3x3)unity_WorldToObject)); }
float2 TransformViewToProjection(float2 offset) { return mul((float2x2)UNITY_MATRIX_P, offset); }
float3 TransformViewToProjection(float3 offset) { return mul((float3x3)UNITY_MATRIX_P, offset); }

float3 UnityWorldSpaceViewDir(float3 position) { return _WorldSpaceCameraPos - position; }
float3 WorldSpaceViewDir(float4 vertex) { return UnityWorldSpaceViewDir(mul(unity_ObjectToWorld, vertex).xyz); }
float3 ObjSpaceViewDir(float4 vertex) { return mul(unity_WorldToObject, float4(_WorldSpaceCameraPos, 1)).xyz - vertex.xyz; }

float3 UnityWorldSpaceLightDir(float3 position) { return _WorldSpaceLightPos0.xyz - _WorldSpaceLightPos0.w * position; }
float3 WorldSpaceLightDir(float4 vertex) { return UnityWorldSpaceLightDir(mul(unity_ObjectToWorld, vertex).xyz); }

float3 ObjSpaceLightDir(float4 vertex) {
    return mul(unity_WorldToObject, _WorldSpaceLightPos0).xyz - _WorldSpaceLightPos0.w * vertex.xyz;
}

// These read the vertex input as `v`. The first declares `binormal` and `rotation`.
#define TANGENT_SPACE_ROTATION \
    float3 binormal = v.tangent.w * cross(normalize(v.normal), normalize(v.tangent.xyz)); \
    float3x3 rotation = float3x3(v.tangent.xyz, binormal, v.normal)
#define SCALED_NORMAL v.normal
#define COMPUTE_VIEW_NORMAL normalize(mul((float3x3)UNITY_MATRIX_IT_MV, v.normal))
#define COMPUTE_DEPTH_01 (-UnityObjectToViewPos(v.vertex).z * _ProjectionParams.w)
#define COMPUTE_EYEDEPTH(result) result = -UnityObjectToViewPos(v.vertex).z

// The screen

float4 ComputeScreenPos(float4 clipPosition) {
    float2 centred = clipPosition.xy * float2(1, _ProjectionParams.x);
    return float4(0.5 * (centred + clipPosition.w), clipPosition.zw);
}

#define ComputeNonStereoScreenPos ComputeScreenPos
#define ComputeGrabScreenPos ComputeScreenPos

float4 UnityPixelSnap(float4 clipPosition) {
    float2 halfSize = 0.5 * _ScreenParams.xy;
    return float4(round(clipPosition.xy / clipPosition.w * halfSize) / halfSize * clipPosition.w, clipPosition.zw);
}

float Linear01Depth(float depth) { return 1 / (_ZBufferParams.x * depth + _ZBufferParams.y); }
float LinearEyeDepth(float depth) { return 1 / (_ZBufferParams.z * depth + _ZBufferParams.w); }
#define DECODE_EYEDEPTH LinearEyeDepth
#define UNITY_TRANSFER_DEPTH(result)
#define UNITY_OUTPUT_DEPTH(depth) return 0

struct appdata_img { float4 vertex : POSITION; float2 texcoord : TEXCOORD0; };
struct v2f_img { float4 pos : SV_POSITION; float2 uv : TEXCOORD0; };

float2 MultiplyUV(float4x4 transform, float2 uv) { return mul(transform, float4(uv, 0, 0)).xy; }

v2f_img vert_img(appdata_img corner) {
    v2f_img placed = { UnityObjectToClipPos(corner.vertex), corner.texcoord };
    return placed;
}

// Colours and textures

#define TRANSFORM_TEX(uv, name) (uv.xy * name##_ST.xy + name##_ST.zw)
#define UNITY_OPAQUE_ALPHA(alpha) alpha = 1

bool IsGammaSpace() { return true; }
float Luminance(float3 color) { return dot(color, unity_ColorSpaceLuminance.rgb); }
float LinearRgbToLuminance(float3 color) { return dot(color, float3(0.2126729, 0.7151522, 0.072175)); }
float3 GammaToLinearSpace(float3 color) { return ((0.305306011 * color + 0.682171111) * color + 0.012522878) * color; }
float3 LinearToGammaSpace(float3 color) { return max(1.055 * pow(max(color, 0), 1 / 2.4) - 0.055, 0); }
float GammaToLinearSpaceExact(float level) { return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4); }
float LinearToGammaSpaceExact(float level) { return level <= 0.0031308 ? 12.92 * max(level, 0) : 1.055 * pow(level, 1 / 2.4) - 0.055; }
float3 DecodeHDR(float4 texel, float4 encoding) { return encoding.x * lerp(1, texel.a, encoding.w) * texel.rgb; }
float3 DecodeLightmap(float4 texel) { return 2 * texel.rgb; }

float3 UnpackNormalWithScale(float4 texel, float scale) {
    float2 slope = scale * (2 * texel.xy - 1);
    return float3(slope, sqrt(1 - saturate(dot(slope, slope))));
}

float3 UnpackNormal(float4 texel) { return UnpackNormalWithScale(texel, 1); }
float3 UnpackNormalDXT5nm(float4 texel) { return UnpackNormal(texel.wyzw); }
#define UnpackNormalmapRGorAG UnpackNormal

float2 ParallaxOffset(float height, float scale, float3 toEye) {
    float3 way = normalize(toEye);
    return (height - 0.5) * scale * way.xy / (way.z + 0.42);
}

float4 EncodeFloatRGBA(float value) {
    float4 digits = frac(value * float4(1, 255, 65025, 16581375));
    return digits - digits.yzww / 255;
}

float2 EncodeFloatRG(float value) {
    float2 digits = frac(value * float2(1, 255));
    return float2(digits.x - digits.y / 255, digits.y);
}

float DecodeFloatRGBA(float4 digits) { return dot(digits, 1 / float4(1, 255, 65025, 16581375)); }
float DecodeFloatRG(float2 digits) { return digits.x + digits.y / 255; }

// A view-space normal in two numbers, by stereographic projection.
float2 EncodeViewNormalStereo(float3 normal) { return 0.5 + 0.5 * normal.xy / ((normal.z + 1) * 1.7777); }

float3 DecodeViewNormalStereo(float4 texel) {
    float2 onPlane = (2 * texel.xy - 1) * 1.7777;
    float stretch = 2 / (1 + dot(onPlane, onPlane));
    return float3(stretch * onPlane, stretch - 1);
}

float4 EncodeDepthNormal(float depth, float3 normal) { return float4(EncodeViewNormalStereo(normal), EncodeFloatRG(depth)); }

void DecodeDepthNormal(float4 texel, out float depth, out float3 normal) {
    depth = DecodeFloatRG(texel.zw);
    normal = DecodeViewNormalStereo(texel);
}

// Ambient and per-vertex light

float3 SHEvalLinearL0L1(float4 normal) { return mul(float3x4(unity_SHAr, unity_SHAg, unity_SHAb), normal); }

float3 SHEvalLinearL2(float4 n) {
    float4 products = float4(n.x * n.y, n.y * n.z, n.z * n.z, n.z * n.x);
    return mul(float3x4(unity_SHBr, unity_SHBg, unity_SHBb), products) + (n.x * n.x - n.y * n.y) * unity_SHC.rgb;
}

float3 ShadeSH9(float4 normal) { return LinearToGammaSpace(SHEvalLinearL0L1(normal) + SHEvalLinearL2(normal)); }

float3 Shade4PointLights(float4 xs, float4 ys, float4 zs, float3 color0, float3 color1, float3 color2, float3 color3,
                         float4 falloffs, float3 position, float3 normal) {
    float4x3 colors = float4x3(color0, color1, color2, color3);
    float3 sum = 0;
    for (int light = 0; light < 4; light++) {
        float3 toLight = float3(xs[light], ys[light], zs[light]) - position;
        float square = max(dot(toLight, toLight), 1e-6);
        sum += colors[light] * max(dot(toLight, normal) * rsqrt(square), 0) / (1 + square * falloffs[light]);
    }
    return sum;
}

// The scene's one light is directional, and comes first.
float3 ShadeVertexLights(float4 vertex, float3 normal) {
    float3 viewNormal = normalize(mul((float3x3)UNITY_MATRIX_IT_MV, normal));
    return UNITY_LIGHTMODEL_AMBIENT.rgb + unity_LightColor[0].rgb * max(dot(viewNormal, unity_LightPosition[0].xyz), 0);
}

#define ShadeVertexLightsFull(vertex, normal, count, withSpots) ShadeVertexLights(vertex, normal)

// Shadow casters

float4 UnityClipSpaceShadowCasterPos(float4 vertex, float3 normal) {
    float3 position = mul(unity_ObjectToWorld, vertex).xyz;
    float3 outward = UnityObjectToWorldNormal(normal);
    float facing = dot(outward, normalize(UnityWorldSpaceLightDir(position)));
    return UnityWorldToClipPos(position - unity_LightShadowBias.z * sqrt(saturate(1 - facing * facing)) * outward);
}

float4 UnityClipSpaceShadowCasterPos(float3 vertex, float3 normal) { return UnityClipSpaceShadowCasterPos(float4(vertex, 1), normal); }
float4 UnityApplyLinearShadowBias(float4 clipPosition) { return clipPosition + float4(0, 0, unity_LightShadowBias.x, 0); }
float4 UnityEncodeCubeShadowDepth(float depth) { return depth; }

#define V2F_SHADOW_CASTER_NOPOS
#define V2F_SHADOW_CASTER float4 pos : SV_POSITION
#define TRANSFER_SHADOW_CASTER_NOPOS(output, position) \
    position = UnityApplyLinearShadowBias(UnityClipSpaceShadowCasterPos(v.vertex, v.normal));
#define TRANSFER_SHADOW_CASTER_NORMALOFFSET(output) TRANSFER_SHADOW_CASTER_NOPOS(output, output.pos)
#define TRANSFER_SHADOW_CASTER(output) output.pos = UnityApplyLinearShadowBias(UnityObjectToClipPos(v.vertex));
#define SHADOW_CASTER_FRAGMENT(input) return 0;

// The scene has no fog and no levels of detail.

#define UNITY_Z_0_FAR_FROM_CLIPSPACE(depth) (depth)
#define UNITY_CALC_FOG_FACTOR_RAW(depth) float unityFogFactor = 0
#define UNITY_CALC_FOG_FACTOR UNITY_CALC_FOG_FACTOR_RAW
#define UNITY_FOG_COORDS(number)
#define UNITY_FOG_COORDS_PACKED(number, type)
#define UNITY_TRANSFER_FOG(output, clipPosition)
#define UNITY_APPLY_FOG(depth, color)
#define UNITY_APPLY_FOG_COLOR(depth, color, fogColor)
#define UNITY_APPLY_DITHER_CROSSFADE(pixel)

#endif
