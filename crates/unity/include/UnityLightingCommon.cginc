#ifndef UNITY_LIGHTING_COMMON_INCLUDED
#define UNITY_LIGHTING_COMMON_INCLUDED

#ifdef LIGHTPROBE_SH
#define UNITY_SHOULD_SAMPLE_SH 1
#define UNITY_LIGHT_FUNCTION_APPLY_INDIRECT
#endif

float4 _LightColor0, _SpecColor;

struct UnityLight { float3 color; float3 dir; float ndotl; };
struct UnityIndirect { float3 diffuse; float3 specular; };
struct UnityGI { UnityLight light; UnityIndirect indirect; };

struct UnityGIInput {
    UnityLight light;
    float3 worldPos, worldViewDir;
    float atten;
    float3 ambient;
    float4 lightmapUV;
    float4 boxMin[2], boxMax[2], probePosition[2], probeHDR[2];
};

#endif
