// Shadows do not fade with distance, and none are baked.
#ifndef UNITY_BUILTIN_SHADOW_LIBRARY_INCLUDED
#define UNITY_BUILTIN_SHADOW_LIBRARY_INCLUDED

#define unityShadowCoord float
#define unityShadowCoord2 float2
#define unityShadowCoord3 float3
#define unityShadowCoord4 float4
#define unityShadowCoord4x4 float4x4

float UnityComputeShadowFadeDistance(float3 position, float depth) { return depth; }
float UnityComputeShadowFade(float depth) { return saturate(depth * _LightShadowData.z + _LightShadowData.w); }
float UnitySampleBakedOcclusion(float2 uv, float3 position) { return 1; }
float4 UnityGetRawBakedOcclusions(float2 uv, float3 position) { return 1; }
float UnityMixRealtimeAndBakedShadows(float lit, float baked, float fade) { return saturate(lit + fade); }

#endif
