// Light from the sky alone: there are no lightmaps, and the one reflection probe shows the sky.
#ifndef UNITY_GLOBAL_ILLUMINATION_INCLUDED
#define UNITY_GLOBAL_ILLUMINATION_INCLUDED

#include "UnityStandardBRDF.cginc"
#include "UnityStandardUtils.cginc"
#include "UnityShadowLibrary.cginc"

Unity_GlossyEnvironmentData UnityGlossyEnvironmentSetup(float smoothness, float3 toEye, float3 normal, float3 specular) {
    Unity_GlossyEnvironmentData gloss = { 1 - smoothness, reflect(-toEye, normal) };
    return gloss;
}

void ResetUnityGI(out UnityGI arriving) { arriving = (UnityGI)0; }

UnityGI UnityGI_Base(UnityGIInput place, float occlusion, float3 normal) {
    UnityGI arriving = (UnityGI)0;
    arriving.light = place.light;
    arriving.light.color *= place.atten;
#ifdef LIGHTPROBE_SH
    arriving.indirect.diffuse = occlusion * ShadeSHPerPixel(normal, place.ambient, place.worldPos);
#endif
    return arriving;
}

float3 UnityGI_IndirectSpecular(UnityGIInput place, float occlusion, Unity_GlossyEnvironmentData gloss) {
    return occlusion * Unity_GlossyEnvironment(UNITY_PASS_TEXCUBE(unity_SpecCube0), place.probeHDR[0], gloss);
}

UnityGI UnityGlobalIllumination(UnityGIInput place, float occlusion, float3 normal) { return UnityGI_Base(place, occlusion, normal); }

UnityGI UnityGlobalIllumination(UnityGIInput place, float occlusion, float3 normal, Unity_GlossyEnvironmentData gloss) {
    UnityGI arriving = UnityGI_Base(place, occlusion, normal);
    arriving.indirect.specular = UnityGI_IndirectSpecular(place, occlusion, gloss);
    return arriving;
}

UnityGI UnityGlobalIllumination(UnityGIInput place, float occlusion, float smoothness, float3 normal) {
    return UnityGlobalIllumination(place, occlusion, normal, UnityGlossyEnvironmentSetup(smoothness, place.worldViewDir, normal, 0));
}

#endif
