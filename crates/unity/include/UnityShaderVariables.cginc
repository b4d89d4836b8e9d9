// What the engine gives every program. Those that it does not set are zero.
#ifndef UNITY_SHADER_VARIABLES_INCLUDED
#define UNITY_SHADER_VARIABLES_INCLUDED

float4 _Time, _SinTime, _CosTime, unity_DeltaTime;

float3 _WorldSpaceCameraPos;
float4 _ProjectionParams, _ScreenParams, _ZBufferParams, unity_OrthoParams;
float4 unity_CameraWorldClipPlanes[6];
float4x4 unity_CameraProjection, unity_CameraInvProjection, unity_WorldToCamera, unity_CameraToWorld;
float4x4 glstate_matrix_projection, unity_MatrixV, unity_MatrixInvV, unity_MatrixVP;

float4x4 unity_ObjectToWorld, unity_WorldToObject;
float4 unity_WorldTransformParams, unity_LODFade;

float4 _WorldSpaceLightPos0, _LightPositionRange, _LightProjectionParams;
float4 unity_4LightPosX0, unity_4LightPosY0, unity_4LightPosZ0, unity_4LightAtten0;
float4 unity_LightColor[8], unity_LightPosition[8], unity_LightAtten[8], unity_SpotDirection[8];
float4 unity_LightShadowBias, _LightShadowData, unity_ShadowFadeCenterAndType, unity_ShadowColor;
float4x4 unity_WorldToShadow[4];

float4 glstate_lightmodel_ambient, unity_AmbientSky, unity_AmbientEquator, unity_AmbientGround;
float4 unity_IndirectSpecColor, unity_FogColor, unity_FogParams;
float4 unity_SHAr, unity_SHAg, unity_SHAb, unity_SHBr, unity_SHBg, unity_SHBb, unity_SHC;
float4 unity_LightmapST, unity_DynamicLightmapST, unity_OcclusionMaskSelector, unity_ProbeVolumeParams;
UNITY_DECLARE_TEX2D(unity_Lightmap);

UNITY_DECLARE_TEXCUBE(unity_SpecCube0);
UNITY_DECLARE_TEXCUBE_NOSAMPLER(unity_SpecCube1);
float4 unity_SpecCube0_HDR, unity_SpecCube0_ProbePosition, unity_SpecCube0_BoxMin, unity_SpecCube0_BoxMax;
float4 unity_SpecCube1_HDR, unity_SpecCube1_ProbePosition, unity_SpecCube1_BoxMin, unity_SpecCube1_BoxMax;

#define UNITY_MATRIX_M unity_ObjectToWorld
#define UNITY_MATRIX_TEXTURE0 float4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
#define UNITY_MATRIX_V unity_MatrixV
#define UNITY_MATRIX_I_V unity_MatrixInvV
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_MATRIX_VP unity_MatrixVP
#define UNITY_MATRIX_MV mul(unity_MatrixV, unity_ObjectToWorld)
#define UNITY_MATRIX_MVP mul(unity_MatrixVP, unity_ObjectToWorld)
#define UNITY_MATRIX_T_MV transpose(UNITY_MATRIX_MV)
#define UNITY_MATRIX_IT_MV transpose(mul(unity_WorldToObject, unity_MatrixInvV))
#define UNITY_LIGHTMODEL_AMBIENT (2 * glstate_lightmodel_ambient)

// Unity's editor renames these when it imports an old shader.
#define _Object2World unity_ObjectToWorld
#define _World2Object unity_WorldToObject
#define _World2Shadow unity_WorldToShadow[0]
#define _CameraToWorld unity_CameraToWorld
#define _LightMatrix0 unity_WorldToLight

#if defined(DIRECTIONAL) || defined(DIRECTIONAL_COOKIE)
#define USING_DIRECTIONAL_LIGHT
#endif

float4 UnityObjectToClipPos(float3 position) {
    return mul(unity_MatrixVP, mul(unity_ObjectToWorld, float4(position, 1)));
}

float4 UnityObjectToClipPos(float4 position) { return UnityObjectToClipPos(position.xyz); }

#endif
