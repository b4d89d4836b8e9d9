// Comes before every surface shader. The engine calls these functions around the shader's own.
#include "Lighting.cginc"
#include "AutoLight.cginc"

// The rows of the tangent frame, where the shader writes o.Normal. Elsewhere they are zero.
#define INTERNAL_DATA float3 internalSurfaceTtoW0, internalSurfaceTtoW1, internalSurfaceTtoW2;
#define SHADELOOM_FRAME(input) float3x3(input.internalSurfaceTtoW0, input.internalSurfaceTtoW1, input.internalSurfaceTtoW2)
#define WorldNormalVector(input, normal) shadeloom_WorldNormal(SHADELOOM_FRAME(input), normal)
#define WorldReflectionVector(input, normal) reflect(input.worldRefl, mul(SHADELOOM_FRAME(input), normal))

float3 shadeloom_WorldNormal(float3x3 frame, float3 normal) { return any(frame[0]) ? mul(frame, normal) : normal; }

float3 shadeloom_Ambient(float3 normal) { return ShadeSH9(float4(normal, 1)); }

UnityGIInput shadeloom_Surroundings(float3 position, float4 screenPosition) {
    UnityGIInput place = (UnityGIInput)0;
    place.light.color = _LightColor0.rgb;
    place.light.dir = _WorldSpaceLightPos0.xyz;
    place.worldPos = position;
    place.worldViewDir = normalize(UnityWorldSpaceViewDir(position));
    place.probeHDR[0] = unity_SpecCube0_HDR;
#ifdef SHADOWS_SCREEN
    place.atten = unitySampleShadow(screenPosition);
#else
    place.atten = 1;
#endif
    return place;
}
