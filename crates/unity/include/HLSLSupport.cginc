// The platform is OpenGL Core, in gamma colour space. Every program starts with this file.
#ifndef HLSL_SUPPORT_INCLUDED
#define HLSL_SUPPORT_INCLUDED

#define SHADER_API_GLCORE 1
#define SHADER_API_DESKTOP 1
#define UNITY_VERSION 202230
#define UNITY_COMPILER_HLSL 1
#define UNITY_COLORSPACE_GAMMA 1
#define UNITY_NEAR_CLIP_VALUE (-1.0)
#define UNITY_SPECCUBE_LOD_STEPS 6
#define UNITY_SPECCUBE_BOX_PROJECTION 1
#define UNITY_SPECCUBE_BLENDING 1
#define UNITY_ALLOWED_MRT_COUNT 8
#define UNITY_ATTEN_CHANNEL r

#define UNITY_BRANCH
#define UNITY_FLATTEN
#define UNITY_UNROLL
#define UNITY_LOOP
#define UNITY_FASTOPT
#define UNITY_VPOS_TYPE float4
#define UNITY_POSITION(name) float4 name : SV_POSITION
#define UNITY_PROJ_COORD(coordinates) coordinates
#define UNITY_INITIALIZE_OUTPUT(type, name) name = (type)0;
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };

#define UNITY_DECLARE_TEX2D(name) Texture2D name; SamplerState sampler##name
#define UNITY_DECLARE_TEX2D_HALF UNITY_DECLARE_TEX2D
#define UNITY_DECLARE_TEX2D_FLOAT UNITY_DECLARE_TEX2D
#define UNITY_DECLARE_TEX2D_NOSAMPLER(name) Texture2D name
#define UNITY_DECLARE_TEX2DARRAY(name) Texture2DArray name; SamplerState sampler##name
#define UNITY_DECLARE_TEX3D(name) Texture3D name; SamplerState sampler##name
#define UNITY_DECLARE_TEXCUBE(name) TextureCube name; SamplerState sampler##name
#define UNITY_DECLARE_TEXCUBE_NOSAMPLER(name) TextureCube name
#define UNITY_ARGS_TEXCUBE(name) TextureCube name, SamplerState sampler##name
#define UNITY_PASS_TEXCUBE(name) name, sampler##name
#define UNITY_PASS_TEXCUBE_SAMPLER(name, owner) name, sampler##owner
#define UNITY_SAMPLE_TEX2D(name, at) name.Sample(sampler##name, at)
#define UNITY_SAMPLE_TEX2D_LOD(name, at, level) name.SampleLevel(sampler##name, at, level)
#define UNITY_SAMPLE_TEX2D_SAMPLER(name, owner, at) name.Sample(sampler##owner, at)
#define UNITY_SAMPLE_TEX2DARRAY UNITY_SAMPLE_TEX2D
#define UNITY_SAMPLE_TEX2DARRAY_LOD UNITY_SAMPLE_TEX2D_LOD
#define UNITY_SAMPLE_TEX3D UNITY_SAMPLE_TEX2D
#define UNITY_SAMPLE_TEX3D_LOD UNITY_SAMPLE_TEX2D_LOD
#define UNITY_SAMPLE_TEXCUBE UNITY_SAMPLE_TEX2D
#define UNITY_SAMPLE_TEXCUBE_LOD UNITY_SAMPLE_TEX2D_LOD
#define UNITY_SAMPLE_TEXCUBE_SAMPLER UNITY_SAMPLE_TEX2D_SAMPLER

#define UNITY_DECLARE_SCREENSPACE_TEXTURE(name) sampler2D name;
#define UNITY_SAMPLE_SCREENSPACE_TEXTURE tex2D
#define UNITY_DECLARE_DEPTH_TEXTURE(name) sampler2D name
#define UNITY_SAMPLE_DEPTH(texel) (texel).r
#define SAMPLE_DEPTH_TEXTURE(name, at) (tex2D(name, at).r)
#define SAMPLE_DEPTH_TEXTURE_PROJ(name, at) (tex2Dproj(name, at).r)
#define SAMPLE_DEPTH_TEXTURE_LOD(name, at) (tex2Dlod(name, at).r)
#define SAMPLE_RAW_DEPTH_TEXTURE tex2D
#define UNITY_DECLARE_SHADOWMAP(name) sampler2D name
#define UNITY_SAMPLE_SHADOW(name, at) step((at).z, tex2D(name, (at).xy).r)
#define UNITY_SAMPLE_SHADOW_PROJ(name, at) UNITY_SAMPLE_SHADOW(name, (at).xyz / (at).w)

#endif
