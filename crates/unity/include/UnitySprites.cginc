// The sprite is neither flipped nor tinted by its renderer, and has its own alpha.
#ifndef UNITY_SPRITES_INCLUDED
#define UNITY_SPRITES_INCLUDED

#include "UnityCG.cginc"

static float4 _RendererColor = 1;
static float2 _Flip = 1;
float4 _Color;
sampler2D _MainTex;

struct appdata_t { float4 vertex : POSITION; float4 color : COLOR; float2 texcoord : TEXCOORD0; };
struct v2f { float4 vertex : SV_POSITION; float4 color : COLOR; float2 texcoord : TEXCOORD0; };

float4 UnityFlipSprite(float3 position, float2 signs) { return float4(position * float3(signs, 1), 1); }
float4 SampleSpriteTexture(float2 uv) { return tex2D(_MainTex, uv); }

v2f SpriteVert(appdata_t corner) {
    v2f placed = { UnityObjectToClipPos(corner.vertex), _Color * corner.color, corner.texcoord };
#ifdef PIXELSNAP_ON
    placed.vertex = UnityPixelSnap(placed.vertex);
#endif
    return placed;
}

float4 SpriteFrag(v2f pixel) : SV_Target {
    float4 straight = pixel.color * SampleSpriteTexture(pixel.texcoord);
    return float4(straight.a * straight.rgb, straight.a);
}

#endif
