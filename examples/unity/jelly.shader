// A jelly that is poked on one side every few seconds. Rings run away from the poke and die down.
//
//     shadeloom render examples/unity/jelly.shader --normals exact --frames 150 -o jelly.gif
Shader "Examples/Jelly" {
    Properties {
        _Color ("Colour", Color) = (0.75, 0.1, 0.25, 1)
        _Smoothness ("Smoothness", Range(0, 1)) = 0.8
        [Header(Wobble)]
        _Poke ("Where it is poked", Vector) = (0.3, 0.25, -0.3, 0)
        _Height ("Height", Range(0, 0.15)) = 0.05
        _Rings ("Rings to a metre", Range(1, 8)) = 3.5
        _Period ("Seconds between pokes", Range(0.5, 10)) = 3
    }
    SubShader {
        Tags { "RenderType" = "Opaque" }

        CGPROGRAM
        #pragma surface jelly Standard vertex:wobble addshadow
        #pragma target 3.0

        fixed4 _Color;
        half _Smoothness, _Height, _Rings, _Period;
        float3 _Poke;

        struct Input { float3 viewDir; };

        void wobble(inout appdata_full v) {
            float age = frac(_Time.y / _Period);
            float away = distance(v.vertex.xyz, _Poke);
            float strength = smoothstep(0, 0.1, age) * (1 - age) / (1 + 2 * away * away);
            v.vertex.xyz -= v.normal * _Height * strength * cos(UNITY_TWO_PI * (_Rings * away - 5 * age));
        }

        void jelly(Input IN, inout SurfaceOutputStandard o) {
            float rim = 1 - saturate(dot(IN.viewDir, o.Normal));
            o.Albedo = _Color.rgb;
            o.Emission = 0.5 * rim * rim * _Color.rgb;
            o.Smoothness = _Smoothness;
        }
        ENDCG
    }
}
