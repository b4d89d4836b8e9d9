// Meta passes are checked and never drawn.
#ifndef UNITY_META_PASS_INCLUDED
#define UNITY_META_PASS_INCLUDED

struct UnityMetaInput { float3 Albedo, Emission, SpecularColor; };

float4 UnityMetaVertexPosition(float4 vertex, float2 uv, float2 dynamicUv, float4 tiling, float4 dynamicTiling) {
    return UnityObjectToClipPos(float3(uv * tiling.xy + tiling.zw, 0));
}

float4 UnityMetaFragment(UnityMetaInput surface) { return float4(surface.Albedo, 1); }

#endif
