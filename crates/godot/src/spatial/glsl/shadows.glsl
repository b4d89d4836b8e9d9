// Shadow lookups. Places in an atlas are in texels, and depth is 1 at the light and 0 far from it.

uniform sampler2D sun_shadows;
uniform sampler2D lamp_shadows;

bool light_has_shadow;
// Whether the penumbra widens with the distance from the caster.
bool light_has_penumbra;
int light_tap_count;
vec2 light_taps[32];
float light_atlas_size;
float light_shadow_opacity;
float light_blur;
float light_bias;
float light_penumbra_size;
float light_thickness_bias;
// From view space to the light's own, or for a spot to its clip space.
mat4 light_shadow_transform;

// A sun's cascades. Each column takes the light's space to the atlas; w is the normal bias in the
// scales and the filter's radius in the offsets.
mat4 light_cascade_scales;
mat4 light_cascade_offsets;
vec4 light_cascade_starts;
vec4 light_cascade_ends;
bool light_blends_cascades;
float light_fade_start;

// A lamp's tile: corner and side. An omni's other half is one step away.
vec3 light_tile;
vec2 light_tile_step;
float light_normal_bias;

vec4 stored_depths(vec2 place, out vec2 share) {
    vec2 corner = floor(place + 0.5);
    share = place + 0.5 - corner;
    vec2 uv = corner / light_atlas_size;
    return light_kind == SUN ? textureGather(sun_shadows, uv) : textureGather(lamp_shadows, uv);
}

float stored_depth(vec2 place) {
    vec2 share;
    vec4 depths = stored_depths(place, share);
    return bilinear(depths, share);
}

float lit_share(vec2 place, float depth) {
    vec2 share;
    vec4 depths = stored_depths(place, share);
    return bilinear(vec4(lessThan(depths, vec4(depth))), share);
}

// Each pixel turns the disc of taps by its own angle.
mat2 tap_turn() {
    float angle = 2.0 * PI * pixel_noise();
    return mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
}

float lit_texel(vec2 place, float depth) {
    vec2 uv = place / light_atlas_size;
    return float((light_kind == SUN ? textureLod(sun_shadows, uv, 0.0) : textureLod(lamp_shadows, uv, 0.0)).r < depth);
}

// Most pixels are far from any shadow's edge. They are told by one texel for each tap, a quarter of
// what filtering reads: `lit_taps` is then all or none, and the same in the pixels beside them.
bool is_near_edge(float lit_taps) {
    return light_tap_count < 4 || lit_taps * (float(light_tap_count) - lit_taps) + fwidth(lit_taps) != 0.0;
}

float filtered_shadow(vec3 place, float radius) {
    mat2 spread = tap_turn() * radius;
    float lit = 0.0;
    for (int tap = 0; tap < light_tap_count; tap++) {
        lit += lit_texel(place.xy + spread * light_taps[tap], place.z);
    }
    if (is_near_edge(lit)) {
        lit = 0.0;
        for (int tap = 0; tap < light_tap_count; tap++) {
            lit += lit_share(place.xy + spread * light_taps[tap], place.z);
        }
    }
    return lit / float(light_tap_count);
}

// `casters` holds the sum of the depths that lie before `depth`, and their count.
float penumbra_width(vec2 casters, float depth) {
    float mean = casters.x / casters.y;
    return (mean - depth) / (1.0 - mean);
}

vec2 caster_at(vec2 place, float depth) {
    float stored = stored_depth(place);
    return stored > depth ? vec2(stored, 1.0) : vec2(0.0);
}

// Looks for casters within `radius`, then filters over the penumbra that they would throw.
float penumbra_shadow(vec3 place, vec2 radius, float receiver_depth, vec2 low, vec2 high) {
    mat2 turn = tap_turn();
    vec2 casters = vec2(0.0);
    for (int tap = 0; tap < light_tap_count; tap++) {
        casters += caster_at(clamp(place.xy + turn * light_taps[tap] * radius, low, high), place.z);
    }
    if (casters.y == 0.0) {
        return 1.0;
    }
    radius *= penumbra_width(casters, receiver_depth);
    float lit = 0.0;
    for (int tap = 0; tap < light_tap_count; tap++) {
        lit += lit_share(clamp(place.xy + turn * light_taps[tap] * radius, low, high), place.z);
    }
    return lit / float(light_tap_count);
}

// The column for the cascade at this vertex's depth, or for the one after it.
vec4 cascade_column(mat4 columns, bool is_next) {
    if (is_next) {
        columns = mat4(columns[1], columns[2], columns[3], columns[3]);
    }
    bvec4 is_within = lessThan(vec4(-VERTEX.z), light_cascade_ends);
    return is_within.x ? columns[0] : is_within.y ? columns[1] : is_within.z ? columns[2] : columns[3];
}

float cascade_value(vec4 values, bool is_next) {
    return cascade_column(mat4(values.xxxx, values.yyyy, values.zzzz, values.wwww), is_next).x;
}

float cascade_shadow(bool is_next) {
    vec4 scale = cascade_column(light_cascade_scales, is_next);
    vec4 offset = cascade_column(light_cascade_offsets, is_next);
    vec3 normal = mat3(light_shadow_transform) * smooth_normal;
    vec3 point = (light_shadow_transform * vec4(VERTEX, 1.0)).xyz;
    point.xy += normal.xy * ((1.0 - max(-normal.z, 0.0)) * scale.w);
    vec3 place = point * scale.xyz + offset.xyz;
    if (!light_has_penumbra) {
        return filtered_shadow(place, offset.w);
    }
    float reach = dot(light_direction, VERTEX) - cascade_value(light_cascade_starts, is_next);
    vec2 radius = scale.xy * (reach * light_penumbra_size);
    return penumbra_shadow(place, radius, place.z, vec2(0.0), vec2(light_atlas_size));
}

float sun_shadow() {
    float depth = -VERTEX.z;
    if (depth >= light_cascade_ends.w) {
        return 1.0;
    }
    float lit = cascade_shadow(false);
    if (light_blends_cascades) {
        float end = cascade_value(light_cascade_ends, false);
        float start = light_has_penumbra ? cascade_value(vec4(0.0, light_cascade_ends.xyz), false) : 0.9 * end;
        if (depth > start && depth < light_cascade_ends.z) {
            lit = mix(lit, cascade_shadow(true), smoothstep(start, end, depth));
        }
    }
    return mix(lit, 1.0, smoothstep(light_fade_start, light_cascade_ends.w, depth));
}

float spot_shadow() {
    float grazing = 1.0 - abs(dot(NORMAL, LIGHT));
    vec3 lifted = VERTEX + NORMAL * (distance_to_light * light_normal_bias * grazing);
    vec4 clip = light_shadow_transform * vec4(lifted, 1.0);
    vec3 place = vec3(clip.xy, clip.z + light_bias) / clip.w;
    place.xy = light_tile.xy + (0.5 * place.xy + 0.5) * light_tile.z;
    if (!light_has_penumbra) {
        return filtered_shadow(place, light_blur);
    }
    float along = dot(light_direction, VERTEX - light_position) / light_range;
    vec2 radius = vec2(light_penumbra_size * along);
    return penumbra_shadow(place, radius, along, light_tile.xy, light_tile.xy + light_tile.z);
}

// `point` is within the unit disc of one half of an omni's shadow.
vec2 paraboloid_place(vec2 point, bool is_back) {
    vec2 place = light_tile.xy + 1.0 + (0.5 * point + 0.5) * (light_tile.z - 2.0);
    return is_back ? place + light_tile_step : place;
}

vec2 direction_place(vec3 direction) {
    return paraboloid_place(direction.xy / (1.0 + abs(direction.z)), direction.z >= 0.0);
}

float omni_filtered_shadow(vec3 direction, float depth) {
    float stretch = 1.0 + abs(direction.z);
    vec2 centre = direction.xy / stretch;
    mat2 spread = tap_turn() * (2.0 * light_blur / (stretch * (light_tile.z - 2.0)));
    float lit = 0.0;
    for (int tap = 0; tap < light_tap_count; tap++) {
        lit += lit_texel(paraboloid_place(centre + spread * light_taps[tap], direction.z >= 0.0), depth);
    }
    bool is_near_rim = abs(direction.z) * light_tile.z < 4.0 * light_blur;
    if (is_near_edge(lit) || is_near_rim) {
        lit = 0.0;
        for (int tap = 0; tap < light_tap_count; tap++) {
            vec2 point = centre + spread * light_taps[tap];
            float radius = length(point);
            bool has_crossed = radius > 1.0;
            point *= has_crossed ? 2.0 / radius - 1.0 : 1.0;
            lit += lit_share(paraboloid_place(point, (direction.z >= 0.0) != has_crossed), depth);
        }
    }
    return lit / float(light_tap_count);
}

float omni_penumbra_shadow(vec3 point, vec3 lift, float depth) {
    vec3 direction = normalize(point);
    vec3 across = normalize(cross(abs(direction.z) < 0.999 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0), direction));
    mat2x3 disc = mat2x3(across, cross(across, direction)) * tap_turn() * light_penumbra_size;
    vec2 casters = vec2(0.0);
    for (int tap = 0; tap < light_tap_count; tap++) {
        casters += caster_at(direction_place(normalize(point + disc * light_taps[tap])), depth);
    }
    if (casters.y == 0.0) {
        return 1.0;
    }
    disc *= penumbra_width(casters, depth);
    float lit = 0.0;
    for (int tap = 0; tap < light_tap_count; tap++) {
        vec3 towards = normalize(normalize(point + disc * light_taps[tap]) + lift);
        lit += lit_share(direction_place(towards), depth + light_bias / light_range);
    }
    return lit / float(light_tap_count);
}

float omni_shadow() {
    vec3 point = (light_shadow_transform * vec4(VERTEX, 1.0)).xyz;
    vec3 lift = mat3(light_shadow_transform) * NORMAL * (light_normal_bias * (1.0 - abs(dot(NORMAL, LIGHT))));
    float depth = 1.0 - distance_to_light / light_range;
    if (light_has_penumbra) {
        return omni_penumbra_shadow(point, lift, depth);
    }
    return omni_filtered_shadow(normalize(point / distance_to_light + lift), depth + light_bias / light_range);
}

// How far the light at hand has come through the surface, as its shadow map tells.
float thickness() {
    if (!light_has_shadow || mode_shadows_disabled) {
        return SSS_TRANSMITTANCE_DEPTH;
    }
    if (light_kind == SUN) {
        vec3 scale = cascade_column(light_cascade_scales, false).xyz;
        vec4 sunk = vec4(VERTEX - smooth_normal * (light_thickness_bias / scale.z), 1.0);
        vec3 place = (light_shadow_transform * sunk).xyz * scale + cascade_column(light_cascade_offsets, false).xyz;
        return (place.z - light_bias - stored_depth(place.xy)) / scale.z;
    }
    vec4 point = light_shadow_transform * vec4(VERTEX - NORMAL * light_thickness_bias, 1.0);
    if (light_kind == OMNI) {
        return light_range * (1.0 - stored_depth(direction_place(normalize(point.xyz)))) - length(point.xyz);
    }
    // Godot reads this depth as if it were not reversed, and from a near plane at 0.01.
    float stored = stored_depth(light_tile.xy + (0.5 * point.xy / point.w + 0.5) * light_tile.z);
    return dot(light_direction, VERTEX - light_position) - 0.01 * light_range / mix(light_range, 0.01, stored);
}

// The share of the light at hand that no caster stops.
float unshadowed_share() {
    if (!light_has_shadow || mode_shadows_disabled) {
        return 1.0;
    }
    if (light_kind == SUN) {
        // Godot keeps a sun's shadow in a byte.
        return mix(1.0, floor(sun_shadow() * 255.0) * (1.0 / 255.0), light_shadow_opacity);
    }
    return mix(1.0, light_kind == SPOT ? spot_shadow() : omni_shadow(), light_shadow_opacity);
}
