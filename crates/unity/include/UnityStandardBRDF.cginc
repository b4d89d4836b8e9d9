#ifndef UNITY_STANDARD_BRDF_INCLUDED
#define UNITY_STANDARD_BRDF_INCLUDED

#include "UnityCG.cginc"
#include "UnityLightingCommon.cginc"

#define Pow4(x) shadeloom_Square(shadeloom_Square(x))
float shadeloom_Square(float x) { return x * x; }
float2 shadeloom_Square(float2 x) { return x * x; }
float3 shadeloom_Square(float3 x) { return x * x; }
float4 shadeloom_Square(float4 x) { return x * x; }
float Pow5(float x) { return x * Pow4(x); }
float3 Pow5(float3 x) { return x * Pow4(x); }

float DotClamped(float3 a, float3 b) { return saturate(dot(a, b)); }
float LambertTerm(float3 normal, float3 toLight) { return DotClamped(normal, toLight); }
float BlinnTerm(float3 normal, float3 halfway) { return DotClamped(normal, halfway); }
float3 Unity_SafeNormalize(float3 way) { return way * rsqrt(max(dot(way, way), 0.001)); }

float SmoothnessToPerceptualRoughness(float smoothness) { return 1 - smoothness; }
float PerceptualRoughnessToRoughness(float perceived) { return perceived * perceived; }
float RoughnessToPerceptualRoughness(float roughness) { return sqrt(roughness); }
float SmoothnessToRoughness(float smoothness) { return shadeloom_Square(1 - smoothness); }

// Schlick's approximation.
float3 FresnelLerp(float3 headOn, float3 grazing, float cosine) { return lerp(headOn, grazing, Pow5(1 - cosine)); }
float3 FresnelTerm(float3 headOn, float cosine) { return FresnelLerp(headOn, 1, cosine); }

// Burley's diffuse term, not divided by pi.
float DisneyDiffuse(float viewCosine, float lightCosine, float halfCosine, float perceived) {
    float grazing = 0.5 + 2 * perceived * halfCosine * halfCosine;
    return lerp(1, grazing, Pow5(1 - viewCosine)) * lerp(1, grazing, Pow5(1 - lightCosine));
}

float SmithJointGGXVisibilityTerm(float lightCosine, float viewCosine, float roughness) {
    return 0.5 / (lerp(2 * lightCosine * viewCosine, lightCosine + viewCosine, roughness) + 1e-5);
}

float GGXTerm(float cosine, float roughness) {
    float square = roughness * roughness;
    return square / (UNITY_PI * (shadeloom_Square(1 + (square - 1) * cosine * cosine) + 1e-7));
}

float4 BRDF1_Unity_PBS(float3 diffuse, float3 specular, float unreflected, float smoothness, float3 normal,
                       float3 toEye, UnityLight light, UnityIndirect around) {
    float perceived = 1 - smoothness;
    float roughness = max(perceived * perceived, 0.002);
    float3 halfway = Unity_SafeNormalize(light.dir + toEye);
    float viewCosine = abs(dot(normal, toEye));
    float lightCosine = DotClamped(normal, light.dir);
    float halfCosine = DotClamped(light.dir, halfway);

    // In gamma space the highlight is taken to the power of one half.
    float lobe = GGXTerm(DotClamped(normal, halfway), roughness) * SmithJointGGXVisibilityTerm(lightCosine, viewCosine, roughness);
    float highlight = any(specular) ? sqrt(max(UNITY_PI * lobe, 1e-4)) : 0;
    float3 direct = diffuse * DisneyDiffuse(viewCosine, lightCosine, halfCosine, perceived) + highlight * FresnelTerm(specular, halfCosine);

    float3 mirrored = FresnelLerp(specular, saturate(smoothness + 1 - unreflected), viewCosine) * (1 - 0.28 * roughness * perceived);
    return float4(direct * light.color * lightCosine + diffuse * around.diffuse + mirrored * around.specular, 1);
}

struct Unity_GlossyEnvironmentData { float roughness; float3 reflUVW; };

float perceptualRoughnessToMipmapLevel(float perceived) { return perceived * UNITY_SPECCUBE_LOD_STEPS; }

float3 Unity_GlossyEnvironment(UNITY_ARGS_TEXCUBE(Probe), float4 encoding, Unity_GlossyEnvironmentData gloss) {
    float level = perceptualRoughnessToMipmapLevel(gloss.roughness * (1.7 - 0.7 * gloss.roughness));
    return DecodeHDR(UNITY_SAMPLE_TEXCUBE_LOD(Probe, gloss.reflUVW, level), encoding);
}

#endif
