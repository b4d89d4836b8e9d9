// The fog's colour, which surfaces and the sky share.

uniform bool has_fog;
uniform vec3 fog_color;
uniform float fog_sky_share;
uniform float fog_sun_scatter;
uniform int fog_sun_count;
uniform vec3 fog_sun_directions[8];
uniform vec3 fog_sun_colors[8];

vec3 fog_light(vec3 direction, vec3 sky) {
    vec3 light = mix(fog_color, sky, fog_sky_share);
    for (int sun = 0; sun < fog_sun_count; sun++) {
        float aligned = max(dot(direction, fog_sun_directions[sun]), 0.0);
        light += fog_sun_colors[sun] * (squared(squared(squared(aligned))) * fog_sun_scatter);
    }
    return light;
}
