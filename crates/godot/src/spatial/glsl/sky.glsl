// Around the user's sky(). The upper-case globals are its built-ins.

uniform float TIME;
uniform vec3 POSITION;
uniform bool AT_CUBEMAP_PASS;
uniform bool AT_HALF_RES_PASS;
uniform bool AT_QUARTER_RES_PASS;
uniform samplerCube RADIANCE;
uniform bool LIGHT0_ENABLED, LIGHT1_ENABLED, LIGHT2_ENABLED, LIGHT3_ENABLED;
uniform vec3 LIGHT0_DIRECTION, LIGHT1_DIRECTION, LIGHT2_DIRECTION, LIGHT3_DIRECTION;
uniform vec3 LIGHT0_COLOR, LIGHT1_COLOR, LIGHT2_COLOR, LIGHT3_COLOR;
uniform float LIGHT0_ENERGY, LIGHT1_ENERGY, LIGHT2_ENERGY, LIGHT3_ENERGY;
uniform float LIGHT0_SIZE, LIGHT1_SIZE, LIGHT2_SIZE, LIGHT3_SIZE;

vec3 EYEDIR;
vec2 SCREEN_UV;
vec2 SKY_COORDS;
vec4 HALF_RES_COLOR;
vec4 QUARTER_RES_COLOR;
vec3 COLOR = vec3(0.0);
float ALPHA = 1.0;
vec4 FOG = vec4(0.0);

uniform bool mode_disable_fog;
uniform bool mode_use_debanding;
uniform vec2 screen_size;
// From (u, v, 1) on the screen to a direction in the sky.
uniform mat3 screen_to_sky;
uniform float sky_brightness;
uniform float fog_sky_affect;
uniform sampler2D half_sky;
uniform sampler2D quarter_sky;

// Godot finds SKY_COORDS with Eberly's short fits of atan and acos, whose error moves a panorama visibly.
vec2 panorama_place(vec3 direction) {
    vec2 size = abs(direction.xz);
    float ratio = min(size.x, size.y) / max(max(size.x, size.y), 1.0e-30);
    float around = ratio * (1.0 + squared(ratio) * (0.0872929 * squared(ratio) - 0.301895));
    around = size.x > size.y ? 0.5 * PI - around : around;
    around = direction.z > 0.0 ? PI - around : around;
    around = direction.x < 0.0 ? 2.0 * PI - around : around;
    float height = min(abs(direction.y), 1.0);
    float down = (0.5 * PI - 0.156583 * height) * sqrt(1.0 - height);
    return vec2(0.5 * around, direction.y < 0.0 ? PI - down : down) * (1.0 / PI);
}

void begin_sky() {
    SCREEN_UV = FRAGCOORD.xy * (1.0 / screen_size);
    EYEDIR = AT_CUBEMAP_PASS ? octahedron_to_direction(SCREEN_UV) : normalize(screen_to_sky * vec3(SCREEN_UV, 1.0));
    SKY_COORDS = panorama_place(EYEDIR);
    HALF_RES_COLOR = textureLod(half_sky, SCREEN_UV, 0.0);
    QUARTER_RES_COLOR = textureLod(quarter_sky, SCREEN_UV, 0.0);
}

vec4 final_color() {
    vec3 color = COLOR * sky_brightness;
    if (!mode_disable_fog && !AT_CUBEMAP_PASS) {
        if (has_fog) {
            color = mix(color, fog_light(EYEDIR, color), fog_sky_affect);
        }
        color = mix(color, FOG.rgb, max(FOG.a, 0.0));
    }
    if (mode_use_debanding) {
        color += vec3(1.0, -1.0, 1.0) * ((2.0 * pixel_noise() - 1.0) * (1.0 / 255.0));
    }
    return vec4(color, AT_CUBEMAP_PASS || AT_HALF_RES_PASS || AT_QUARTER_RES_PASS ? ALPHA : 0.0);
}
