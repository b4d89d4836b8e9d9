struct sampler1D { sampler2D image; };
vec4 texture(sampler1D s, float p) { return texture(s.image, vec2(p, 0.5)); }
vec4 texture(sampler1D s, float p, float bias) { return texture(s.image, vec2(p, 0.5), bias); }
vec4 textureLod(sampler1D s, float p, float level) { return textureLod(s.image, vec2(p, 0.5), level); }
vec4 texelFetch(sampler1D s, int p, int level) { return texelFetch(s.image, ivec2(p, 0), level); }
int textureSize(sampler1D s, int level) { return textureSize(s.image, level).x; }
vec4 texture1D(sampler1D s, float p) { return texture(s, p); }
vec4 texture1DLod(sampler1D s, float p, float level) { return textureLod(s, p, level); }

struct sampler2DRect { sampler2D image; };
ivec2 textureSize(sampler2DRect s) { return textureSize(s.image, 0); }
vec4 texture(sampler2DRect s, vec2 p) { return textureLod(s.image, p / vec2(textureSize(s)), 0.0); }
vec4 texelFetch(sampler2DRect s, ivec2 p) { return texelFetch(s.image, p, 0); }
vec4 texture2DRect(sampler2DRect s, vec2 p) { return texture(s, p); }

// A shadow sampler gives 1 where the reference is at most the stored depth.
struct sampler2DShadow { sampler2D image; };
ivec2 textureSize(sampler2DShadow s, int level) { return textureSize(s.image, level); }
float texture(sampler2DShadow s, vec3 p) {
    vec4 lit = step(p.z, textureGather(s.image, p.xy));
    vec2 share = fract(p.xy * vec2(textureSize(s, 0)) - 0.5);
    return mix(mix(lit.w, lit.z, share.x), mix(lit.x, lit.y, share.x), share.y);
}
float textureProj(sampler2DShadow s, vec4 p) { return texture(s, p.xyz / p.w); }
vec4 shadow2D(sampler2DShadow s, vec3 p) { return vec4(vec3(texture(s, p)), 1.0); }
vec4 shadow2DProj(sampler2DShadow s, vec4 p) { return shadow2D(s, p.xyz / p.w); }

struct samplerCubeShadow { samplerCube image; };
float texture(samplerCubeShadow s, vec4 p) { return step(p.w, texture(s.image, p.xyz).r); }

struct sampler2DArrayShadow { sampler2DArray image; };
float texture(sampler2DArrayShadow s, vec4 p) { return step(p.w, texture(s.image, p.xyz).r); }
