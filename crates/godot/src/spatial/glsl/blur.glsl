// Passes that shrink and blur the picture: the screen texture's mipmaps, and glow.

uniform sampler2D source;
uniform int source_level;
uniform vec2 size;

uniform sampler2D needs;
uniform bool is_first_level;
uniform float glow_strength;
uniform float glow_bloom;
uniform float glow_threshold;
uniform float glow_knee;
uniform float glow_cap;
uniform float exposure;
uniform float glow_weights[7];
uniform sampler2D glow0, glow1, glow2, glow3, glow4, glow5, glow6;

vec4 screen_mipmap() {
    ivec2 corner = 2 * ivec2(FRAGCOORD.xy);
    vec4 sum = texelFetch(source, corner, source_level) + texelFetch(source, corner + ivec2(0, 1), source_level)
        + texelFetch(source, corner + ivec2(1, 0), source_level) + texelFetch(source, corner + 1, source_level);
    return mix(vec4(100.0, 100.0, 100.0, 1.0), 0.25 * sum, lessThan(abs(sum), vec4(1.0e30)));
}

// The first level is blurred with its brightness compressed, so that single bright pixels count for less.
float compression(vec3 color) {
    return dot(color, vec3(0.299, 0.587, 0.114) / max(glow_cap, 6.0));
}

// Draws a margin of four texels too, so that the blur needs no clamping. As in Godot, it repeats the two
// texels at each edge. Alpha is above zero where the texel could glow.
vec4 glow_shrink() {
    vec2 texel = FRAGCOORD.xy - 4.0;
    vec2 pair = 2.0 * floor(0.5 * texel);
    texel += max(min(pair, size - 2.0), 0.0) - pair;
    vec3 color = textureLod(source, texel / size, 0.0).rgb;
    if (!is_first_level) {
        return vec4(color, largest(abs(color)));
    }
    float excess = glow_bloom > 0.0 ? 1.0 : largest(color) * glow_strength * exposure - glow_threshold;
    return vec4(color / (1.0 + compression(color)), excess);
}

// Blurring cannot raise a peak, so it is skipped wherever no texel near by could glow by itself. This
// finds the cells of 8 by 8 texels that have one.
vec4 glow_cells() {
    float excess = 0.0;
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            excess = max(excess, texelFetch(source, 8 * ivec2(FRAGCOORD.xy) + ivec2(x, y), 0).a);
        }
    }
    return vec4(excess);
}

// Red where the second half of the blur has something to do, and green where the first has.
vec4 glow_needs() {
    vec3 rows;
    for (int y = 0; y < 3; y++) {
        ivec2 cell = ivec2(FRAGCOORD.xy) + ivec2(0, y - 1);
        rows[y] = max(texelFetch(source, cell, 0).a, texelFetch(source, cell + ivec2(1, 0), 0).a);
    }
    return vec4(max(rows.y, rows.z), largest(rows), 0.0, 0.0);
}

bvec2 needs_here() {
    return greaterThan(texelFetch(needs, ivec2(FRAGCOORD.xy) >> 3, 0).rg, vec2(0.0));
}

vec3 tap(ivec2 offset) {
    return texelFetch(source, ivec2(FRAGCOORD.xy) + offset, 0).rgb;
}

vec3 gaussian(ivec2 axis) {
    return 0.0285 * (tap(ivec2(0)) + tap(8 * axis)) + 0.0672 * (tap(axis) + tap(7 * axis))
        + 0.124 * (tap(2 * axis) + tap(6 * axis)) + 0.179 * (tap(3 * axis) + tap(5 * axis)) + 0.2024 * tap(4 * axis);
}

vec4 glow_across() {
    return vec4(needs_here().g ? gaussian(ivec2(1, 0)) : vec3(0.0), 0.0);
}

vec4 glow_down() {
    if (!needs_here().r) {
        return vec4(0.0);
    }
    vec3 color = gaussian(ivec2(0, 1));
    if (!is_first_level) {
        return vec4(color * glow_strength, 0.0);
    }
    color *= glow_strength * exposure / (1.0 - compression(color));
    float share = max(smoothstep(glow_threshold, glow_threshold + glow_knee, largest(color)), glow_bloom);
    return vec4(min(color * share, glow_cap), 0.0);
}

// A cubic B-spline from four bilinear reads, times `weight`.
vec3 smooth_level(sampler2D level, float weight) {
    if (weight == 0.0) {
        return vec3(0.0);
    }
    vec2 texels = vec2(textureSize(level, 0));
    vec2 place = FRAGCOORD.xy / size * texels - 0.5;
    vec2 t = fract(place);
    vec2 s = 1.0 - t;
    vec2 second = 4.0 + t * t * (3.0 * t - 6.0);
    vec2 low_weight = s * s * s + second;
    vec2 low = (floor(place) - 0.5 + second / low_weight) / texels;
    vec2 high = (floor(place) + 1.5 + t * t * t / (6.0 - low_weight)) / texels;
    vec2 share = 1.0 - low_weight * (1.0 / 6.0);
    vec3 top = mix(textureLod(level, low, 0.0).rgb, textureLod(level, vec2(high.x, low.y), 0.0).rgb, share.x);
    vec3 bottom = mix(textureLod(level, vec2(low.x, high.y), 0.0).rgb, textureLod(level, high, 0.0).rgb, share.x);
    return mix(top, bottom, share.y) * weight;
}

vec4 glow_sum() {
    vec3 sum = smooth_level(glow0, glow_weights[0]) + smooth_level(glow1, glow_weights[1])
        + smooth_level(glow2, glow_weights[2]) + smooth_level(glow3, glow_weights[3])
        + smooth_level(glow4, glow_weights[4]) + smooth_level(glow5, glow_weights[5])
        + smooth_level(glow6, glow_weights[6]);
    return vec4(sum, largest(abs(sum)));
}
