#ifndef UNITY_PBS_LIGHTING_INCLUDED
#define UNITY_PBS_LIGHTING_INCLUDED

#include "UnityGlobalIllumination.cginc"

#ifndef UNITY_BRDF_PBS
#define UNITY_BRDF_PBS BRDF1_Unity_PBS
#endif

struct SurfaceOutputStandard { float3 Albedo, Normal, Emission; float Metallic, Smoothness, Occlusion, Alpha; };
struct SurfaceOutputStandardSpecular { float3 Albedo, Specular, Normal, Emission; float Smoothness, Occlusion, Alpha; };

float4 shadeloom_Standard(float3 diffuse, float3 specular, float unreflected, float smoothness, float alpha,
                          float3 normal, float3 toEye, UnityGI arriving) {
    float coverage;
    diffuse = PreMultiplyAlpha(diffuse, alpha, unreflected, coverage);
    float4 lit = BRDF1_Unity_PBS(diffuse, specular, unreflected, smoothness, normalize(normal), toEye, arriving.light, arriving.indirect);
    return float4(lit.rgb, coverage);
}

float4 LightingStandard(SurfaceOutputStandard surface, float3 toEye, UnityGI arriving) {
    float3 specular;
    float unreflected;
    float3 diffuse = DiffuseAndSpecularFromMetallic(surface.Albedo, surface.Metallic, specular, unreflected);
    return shadeloom_Standard(diffuse, specular, unreflected, surface.Smoothness, surface.Alpha, surface.Normal, toEye, arriving);
}

float4 LightingStandardSpecular(SurfaceOutputStandardSpecular surface, float3 toEye, UnityGI arriving) {
    float unreflected;
    float3 diffuse = EnergyConservationBetweenDiffuseAndSpecular(surface.Albedo, surface.Specular, unreflected);
    return shadeloom_Standard(diffuse, surface.Specular, unreflected, surface.Smoothness, surface.Alpha, surface.Normal, toEye, arriving);
}

void LightingStandard_GI(SurfaceOutputStandard surface, UnityGIInput place, inout UnityGI arriving) {
    arriving = UnityGlobalIllumination(place, surface.Occlusion, surface.Smoothness, surface.Normal);
}

void LightingStandardSpecular_GI(SurfaceOutputStandardSpecular surface, UnityGIInput place, inout UnityGI arriving) {
    arriving = UnityGlobalIllumination(place, surface.Occlusion, surface.Smoothness, surface.Normal);
}

#endif
