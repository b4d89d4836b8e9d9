#ifndef UNITY_UI_INCLUDED
#define UNITY_UI_INCLUDED

float UnityGet2DClipping(float2 position, float4 corners) { return all(position >= corners.xy) && all(position <= corners.zw); }

#endif
