// The sun's shadows reach a program as a picture of the screen. Other lights are declared, so that
// ForwardAdd passes can be checked, but never shine.
#ifndef AUTOLIGHT_INCLUDED
#define AUTOLIGHT_INCLUDED

#include "UnityShadowLibrary.cginc"

#ifdef SHADOWS_SCREEN
sampler2D _ShadowMapTexture;
float unitySampleShadow(float4 screenPosition) { return tex2Dproj(_ShadowMapTexture, screenPosition).r; }
#define SHADOW_COORDS(number) float4 _ShadowCoord : TEXCOORD##number;
#define TRANSFER_SHADOW(output) output._ShadowCoord = ComputeScreenPos(output.pos);
#define SHADOW_ATTENUATION(input) unitySampleShadow(input._ShadowCoord)
#else
#define SHADOW_COORDS(number)
#define TRANSFER_SHADOW(output)
#define SHADOW_ATTENUATION(input) 1.0
#endif

#if defined(POINT) || defined(SPOT) || defined(POINT_COOKIE) || defined(DIRECTIONAL_COOKIE)
sampler2D _LightTexture0, _LightTextureB0;
float4x4 unity_WorldToLight;
#endif

#define UNITY_SHADOW_COORDS(number) SHADOW_COORDS(number)
#define UNITY_TRANSFER_SHADOW(output, uv) TRANSFER_SHADOW(output)
#define UNITY_SHADOW_ATTENUATION(input, position) SHADOW_ATTENUATION(input)
#define UNITY_LIGHT_ATTENUATION(name, input, position) float name = SHADOW_ATTENUATION(input);
#define LIGHTING_COORDS(lightNumber, number) SHADOW_COORDS(number)
#define UNITY_LIGHTING_COORDS(lightNumber, number) SHADOW_COORDS(number)
#define TRANSFER_VERTEX_TO_FRAGMENT(output) TRANSFER_SHADOW(output)
#define UNITY_TRANSFER_LIGHTING(output, uv) TRANSFER_SHADOW(output)
#define LIGHT_ATTENUATION(input) SHADOW_ATTENUATION(input)

#endif
