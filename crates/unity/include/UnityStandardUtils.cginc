#ifndef UNITY_STANDARD_UTILS_INCLUDED
#define UNITY_STANDARD_UTILS_INCLUDED

#include "UnityCG.cginc"

float SpecularStrength(float3 specular) { return max(specular.r, max(specular.g, specular.b)); }
float OneMinusReflectivityFromMetallic(float metallic) { return (1 - metallic) * unity_ColorSpaceDielectricSpec.a; }

float3 EnergyConservationBetweenDiffuseAndSpecular(float3 albedo, float3 specular, out float unreflected) {
    unreflected = 1 - SpecularStrength(specular);
    return albedo * unreflected;
}

float3 DiffuseAndSpecularFromMetallic(float3 albedo, float metallic, out float3 specular, out float unreflected) {
    specular = lerp(unity_ColorSpaceDielectricSpec.rgb, albedo, metallic);
    unreflected = OneMinusReflectivityFromMetallic(metallic);
    return albedo * unreflected;
}

// Glass hides what is behind it by as much as it reflects.
float3 PreMultiplyAlpha(float3 diffuse, float alpha, float unreflected, out float coverage) {
#ifdef _ALPHAPREMULTIPLY_ON
    coverage = 1 - (1 - alpha) * unreflected;
    return diffuse * alpha;
#else
    coverage = alpha;
    return diffuse;
#endif
}

float LerpOneTo(float value, float share) { return lerp(1, value, share); }
float3 LerpWhiteTo(float3 color, float share) { return lerp(1, color, share); }
float3 UnpackScaleNormal(float4 texel, float scale) { return UnpackNormalWithScale(texel, scale); }
float3 BlendNormals(float3 base, float3 detail) { return normalize(float3(base.xy + detail.xy, base.z * detail.z)); }
float2 ParallaxOffset1Step(float height, float scale, float3 toEye) { return ParallaxOffset(height, scale, toEye); }
float3 ShadeSHPerVertex(float3 normal, float3 ambient) { return ambient; }
float3 ShadeSHPerPixel(float3 normal, float3 ambient, float3 position) { return ambient + ShadeSH9(float4(normal, 1)); }

float3x3 CreateTangentToWorldPerVertex(float3 normal, float3 tangent, float side) {
    return float3x3(tangent, cross(normal, tangent) * side * unity_WorldTransformParams.w, normal);
}

float3 BoxProjectedCubemapDirection(float3 way, float3 position, float4 centre, float4 low, float4 high) {
    if (centre.w <= 0) return way;
    float3 ahead = normalize(way);
    float3 reaches = ((ahead > 0 ? high.xyz : low.xyz) - position) / ahead;
    return position - centre.xyz + ahead * min(reaches.x, min(reaches.y, reaches.z));
}

#endif
