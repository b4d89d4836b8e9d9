// From linear light to the picture's sRGB.

const int REINHARD = 1;
const int FILMIC = 2;
const int ACES = 3;
const int AGX = 4;

const int GLOW_ADD = 0;
const int GLOW_SCREEN = 1;
const int GLOW_SOFT_LIGHT = 2;
const int GLOW_REPLACE = 3;

uniform sampler2D source;
uniform vec2 size;
uniform bool is_transparent;
uniform bool is_eight_bit;
uniform bool has_debanding;
uniform float exposure;
uniform int tonemapper;
uniform float white;
uniform float agx_contrast;

uniform bool has_glow;
uniform sampler2D glow;
uniform int glow_blend;
uniform float glow_intensity;
uniform sampler2D glow_map;
uniform float glow_map_strength;

uniform bool has_adjustments;
uniform float brightness;
uniform float contrast;
uniform float saturation;
uniform bool has_color_curves;
uniform bool has_color_cube;
uniform sampler2D color_curves;
uniform sampler3D color_cube;

// Hable's curve, exposed twice as brightly.
vec3 filmic_curve(vec3 x) {
    return (x * (0.88 * x + 0.06) + 0.002) / (x * (0.88 * x + 0.6) + 0.06) - 1.0 / 30.0;
}

// Hill's fit of the ACES reference and output transforms.
vec3 aces_curve(vec3 x) {
    return (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081);
}

vec3 aces(vec3 color) {
    const float GAIN = 1.8;
    const mat3 INTO = mat3(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 BACK = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    return BACK * aces_curve((GAIN * INTO) * color) * (1.0 / aces_curve(vec3(GAIN * white)));
}

// A power toe and a Reinhard shoulder that meet at middle gray, in narrowed Rec. 2020 primaries.
vec3 agx(vec3 color) {
    const float GRAY = 0.18;
    const mat3 INTO = mat3(0.54481475, 0.14041695, 0.08881042, 0.3737874, 0.75413755, 0.17887176,
        0.08139786, 0.1054455, 0.73231782);
    const mat3 BACK = mat3(1.96488741, -0.29931336, -0.16435274, -0.8559885, 1.32639796, -0.23818397,
        -0.10889892, -0.0270846, 1.40253671);
    vec3 x = INTO * color;
    vec3 raised = pow(x, vec3(agx_contrast));
    vec3 toe = raised / (raised + (1.0 / GRAY - 1.0) * pow(GRAY, agx_contrast));
    float slope = agx_contrast * (1.0 - GRAY);
    vec3 over = x - GRAY;
    vec3 rise = slope * over * (1.0 + over * (1.0 / (agx_contrast * squared(white - GRAY))));
    vec3 shoulder = GRAY + rise / (1.0 + agx_contrast * over);
    return BACK * min(mix(shoulder, toe, lessThan(x, vec3(GRAY))), 1.0);
}

vec3 compress(vec3 color) {
    vec3 x = max(color, 0.0);
    if (tonemapper == REINHARD) {
        return x * (1.0 + x * (1.0 / squared(white))) / (1.0 + x);
    }
    if (tonemapper == FILMIC) {
        return filmic_curve(x) * (1.0 / filmic_curve(vec3(white)));
    }
    if (tonemapper == ACES) {
        return aces(x);
    }
    return tonemapper == AGX ? agx(x) : color;
}

vec3 soft_light(vec3 color, vec3 light) {
    vec3 lifted = mix(sqrt(max(color, 0.0)), ((16.0 * color - 12.0) * color + 4.0) * color, lessThanEqual(color, vec3(0.25)));
    return mix(mix(color, lifted, clamp(light, 0.0, 1.0)), color, greaterThan(color, vec3(1.0)));
}

vec3 compress_with_glow(vec3 color) {
    vec2 uv = FRAGCOORD.xy * (1.0 / size);
    vec3 light = vec3(0.0);
    // Much of a picture has no glow at all, which one texel's alpha tells.
    if (texelFetch(glow, ivec2(uv * vec2(textureSize(glow, 0))), 0).a != 0.0) {
        light = textureLod(glow, uv, 0.0).rgb * glow_intensity;
    }
    if (glow_map_strength > 0.001) {
        light *= mix(vec3(1.0), texture(glow_map, uv).rgb, glow_map_strength);
    }
    if (glow_blend == GLOW_SOFT_LIGHT) {
        return soft_light(compress(color), compress(light));
    }
    if (glow_blend == GLOW_SCREEN) {
        return compress(color + clamp(light, 0.0, white) * (1.0 - color * (1.0 / white)));
    }
    float kept = glow_blend == GLOW_ADD ? 1.0 : glow_blend == GLOW_REPLACE ? 0.0 : 1.0 - glow_intensity;
    return compress(color * kept + light);
}

vec3 to_srgb(vec3 color) {
    vec3 curved;
    if (is_eight_bit && !has_adjustments) {
        // Up to 1, this polynomial in the fourth root is within 0.005 of a level, at a third of the cost.
        vec3 r = sqrt(sqrt(clamp(color, 0.0, 1.1)));
        curved = -0.061699 + r * (0.1653359 + r * (1.2439883 + r * (-0.5589503 + r * (0.2752712 - 0.063957 * r))));
    } else {
        curved = 1.055 * pow(max(color, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    }
    return mix(12.92 * color, curved, greaterThanEqual(color, vec3(0.0031308)));
}

float color_curve(float level, int channel) {
    return textureLod(color_curves, vec2(level, 0.0), 0.0)[channel];
}

vec3 adjust(vec3 linear) {
    vec3 color = mix(vec3(0.5), to_srgb(linear * brightness), contrast);
    color = mix(vec3(dot(color, vec3(1.0 / 3.0))), color, saturation);
    if (has_color_curves) {
        return vec3(color_curve(color.r, 0), color_curve(color.g, 1), color_curve(color.b, 2));
    }
    return has_color_cube ? textureLod(color_cube, color, 0.0).rgb : color;
}

vec4 develop(vec4 light) {
    float alpha = is_transparent ? clamp(light.a, 0.0, 1.0) : 1.0;
    vec3 color = light.rgb * (alpha > 0.0 ? exposure / alpha : 0.0);
    color = has_glow ? compress_with_glow(color) : compress(color);
    color = has_adjustments ? adjust(color) : to_srgb(color);
    if (has_debanding) {
        color += (fract(dot(FRAGCOORD.xy, vec2(171.0, 231.0)) / vec3(103.0, 71.0, 97.0)) - 0.5) * (1.0 / 255.0);
    }
    return vec4(color, alpha);
}

vec4 develop_pixel() {
    return develop(texelFetch(source, ivec2(FRAGCOORD.xy), 0));
}
