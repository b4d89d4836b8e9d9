#ifndef LIGHTING_INCLUDED
#define LIGHTING_INCLUDED

#include "UnityGlobalIllumination.cginc"

struct SurfaceOutput { float3 Albedo, Normal, Emission; float Specular, Gloss, Alpha; };

float4 LightingLambert(SurfaceOutput surface, UnityGI arriving) {
    float3 light = arriving.light.color * max(dot(surface.Normal, arriving.light.dir), 0) + arriving.indirect.diffuse;
    return float4(surface.Albedo * light, surface.Alpha);
}

float4 LightingBlinnPhong(SurfaceOutput surface, float3 toEye, UnityGI arriving) {
    float alignment = max(dot(surface.Normal, normalize(arriving.light.dir + toEye)), 0);
    float3 highlight = _SpecColor.rgb * surface.Gloss * pow(alignment, 128 * surface.Specular);
    return LightingLambert(surface, arriving) + float4(arriving.light.color * highlight, 0);
}

void LightingLambert_GI(SurfaceOutput surface, UnityGIInput place, inout UnityGI arriving) {
    arriving = UnityGI_Base(place, 1, surface.Normal);
}

void LightingBlinnPhong_GI(SurfaceOutput surface, UnityGIInput place, inout UnityGI arriving) {
    LightingLambert_GI(surface, place, arriving);
}

#endif
