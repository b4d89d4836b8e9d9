// Subsurface scattering: Jimenez's separable blur of diffuse light, across the screen.

// Diffuse light, with the strength in alpha. A negative strength is skin.
uniform sampler2D source;
uniform sampler2D unblurred;
uniform sampler2D depth;
uniform vec2 size;
uniform vec2 axis;
uniform mat4 projection;
uniform float scatter_scale;
uniform float scatter_depth_share;

// Weights for red, green and blue, and the distance. Only skin weighs the channels differently.
const vec4 PROFILE[6] = vec4[](
    vec4(0.560479, 0.669086, 0.784728, 0.0),
    vec4(0.0771802, 0.113491, 0.0793803, 0.08),
    vec4(0.0821904, 0.0358608, 0.0209261, 0.32),
    vec4(0.03639, 0.0130999, 0.00643685, 0.72),
    vec4(0.0192831, 0.00282018, 0.00084214, 1.28),
    vec4(0.00471691, 0.000184771, 0.0000507565, 2.0));

vec4 without_scattering() {
    return vec4(texelFetch(source, ivec2(FRAGCOORD.xy), 0).rgb, 0.0);
}

// How much of the screen one unit covers at this pixel.
float unit_on_screen() {
    float stored = texelFetch(depth, ivec2(FRAGCOORD.xy), 0).r;
    return projection[3][3] != 0.0 ? projection[0][0] : projection[0][0] * (stored + projection[2][2]) / projection[3][2];
}

vec4 scatter() {
    vec4 centre = texelFetch(source, ivec2(FRAGCOORD.xy), 0);
    if (centre.a == 0.0) {
        return centre;
    }
    vec2 stride = axis * (mix(scatter_scale, unit_on_screen(), scatter_depth_share) * abs(centre.a) / 3.0);
    vec3 total = centre.a < 0.0 ? PROFILE[0].rgb : PROFILE[0].rrr;
    vec3 sum = centre.rgb * total;
    for (int side = -1; side <= 1; side += 2) {
        bool is_inside = true;
        for (int tap = 1; tap < 6; tap++) {
            vec4 light = textureLod(source, FRAGCOORD.xy / size + stride * (float(side) * PROFILE[tap].w), 0.0);
            is_inside = is_inside && abs(light.a) >= 0.001;
            vec3 weight = (centre.a < 0.0 ? PROFILE[tap].rgb : PROFILE[tap].rrr) * float(is_inside);
            sum += light.rgb * weight;
            total += weight;
        }
    }
    return vec4(sum / total, centre.a);
}

// What the blur has changed, to be added to the whole of the light.
vec4 scatter_change() {
    return vec4(scatter().rgb - texelFetch(unblurred, ivec2(FRAGCOORD.xy), 0).rgb, 0.0);
}
