#ifndef LIGHTING_INCLUDED
#define LIGHTING_INCLUDED

#include "UnityGlobalIllumination.cginc"

struct SurfaceOutput { float3 Albedo, Normal, Emission; float Specular, Gloss, Alpha; };

float4 UnityLambertLight(SurfaceOutput surface, UnityLight light) {
    return float4(surface.Albedo * light.color * max(dot(surface.Normal, light.dir), 0), surface.Alpha);
}

float4 UnityBlinnPhongLight(SurfaceOutput surface, float3 toEye, UnityLight light) {
    float alignment = max(dot(surface.Normal, normalize(light.dir + toEye)), 0);
    float3 highlight = _SpecColor.rgb * surface.Gloss * pow(alignment, 128 * surface.Specular);
    return UnityLambertLight(surface, light) + float4(light.color * highlight, 0);
}

float4 LightingLambert(SurfaceOutput surface, UnityGI arriving) {
    return UnityLambertLight(surface, arriving.light) + float4(surface.Albedo * arriving.indirect.diffuse, 0);
}

float4 LightingBlinnPhong(SurfaceOutput surface, float3 toEye, UnityGI arriving) {
    return UnityBlinnPhongLight(surface, toEye, arriving.light) + float4(surface.Albedo * arriving.indirect.diffuse, 0);
}

void LightingLambert_GI(SurfaceOutput surface, UnityGIInput place, inout UnityGI arriving) {
    arriving = UnityGI_Base(place, 1, surface.Normal);
}

void LightingBlinnPhong_GI(SurfaceOutput surface, UnityGIInput place, inout UnityGI arriving) {
    LightingLambert_GI(surface, place, arriving);
}

#endif
