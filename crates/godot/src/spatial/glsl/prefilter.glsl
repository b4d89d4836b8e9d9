// Passes that blur the octahedral sky.

uniform sampler2D source;
uniform float source_level;
// The left edge and side of the square being drawn.
uniform vec2 tile;
uniform int tap_count;
// A direction about +Z, and the mipmap to read there.
uniform vec4 taps[128];
uniform mat3 face_to_sky;

vec2 tile_place() {
    return (FRAGCOORD.xy - vec2(tile.x, 0.0)) / tile.y;
}

// Four taps, weighed halfway between equally and by the solid angle that each stands for.
vec4 halve() {
    vec4 plain = vec4(0.0);
    vec4 weighed = vec4(0.0);
    float total = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 uv = tile_place() + (vec2(tap & 1, tap >> 1) - 0.5) * (0.75 / tile.y);
        float stretch = 1.0 + abs(octahedron_to_direction(uv).z);
        float weight = 1.0 / (stretch * stretch * stretch);
        vec4 color = textureLod(source, uv, source_level);
        plain += color;
        weighed += color * weight;
        total += weight;
    }
    return 0.125 * plain + weighed * (0.5 / total);
}

vec4 roughen() {
    vec3 normal = octahedron_to_direction(tile_place());
    vec3 across = normalize(cross(abs(normal.y) < 0.99999 ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, 1.0), normal));
    mat3 lobe_to_sky = mat3(across, cross(normal, across), normal);
    vec4 sum = vec4(0.0);
    for (int place = 0; place < tap_count; place++) {
        vec4 tap = taps[place];
        sum += vec4(textureLod(source, direction_to_octahedron(lobe_to_sky * tap.xyz), tap.w).rgb, 1.0) * tap.z;
    }
    return sum / sum.a;
}

vec4 cube_face() {
    return textureLod(source, direction_to_octahedron(face_to_sky * vec3(2.0 * tile_place() - 1.0, 1.0)), 0.0);
}
