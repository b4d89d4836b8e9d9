// What every prelude starts with. Rust sets the upper-case globals that come from outside, gives each
// uniform a constant or a slot by its name, and calls the functions.

const float PI = 3.14159265359;
const float TAU = 6.28318530718;
const float E = 2.71828182846;

vec4 FRAGCOORD;

float squared(float x) {
    return x * x;
}

float largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// Interleaved gradient noise, from 0 to 1.
float pixel_noise() {
    return fract(52.9829189 * fract(dot(FRAGCOORD.xy, vec2(0.06711056, 0.00583715))));
}

// Mixes the four values of a textureGather.
float bilinear(vec4 corners, vec2 share) {
    return mix(mix(corners.w, corners.z, share.x), mix(corners.x, corners.y, share.x), share.y);
}
