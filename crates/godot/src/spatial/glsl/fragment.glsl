// The fragment stage, around the user's fragment().

uniform vec2 screen_size;
uniform bool draws_depth_only;
uniform float depth_alpha_threshold;
uniform bool limits_roughness;
uniform float roughness_limiter_amount;
uniform float roughness_limiter_limit;

uniform bool has_sky_light;
uniform bool fog_is_by_depth;
uniform float fog_density;
// Begin, end and curve.
uniform vec3 fog_depth;
uniform float fog_height;
uniform float fog_height_density;
uniform vec2 camera_range;

vec3 mapped_normal;

void begin_fragment() {
    if (paraboloid_distance > 0.0) {
        discard;
    }
    place_node(node_transform, node_normal_transform);
    if ((mode_cull_front || mode_cull_disabled) && !FRONT_FACING) {
        NORMAL = -NORMAL;
    }
    VIEW = -normalize(VERTEX);
    LIGHT_VERTEX = VERTEX;
    SCREEN_UV = FRAGCOORD.xy * (1.0 / screen_size);
    DEPTH = FRAGCOORD.z;
    ALPHA = node_alpha;
}

float plane_hash(vec2 p) {
    return fract(1.0e4 * sin(17.0 * p.x + 0.1 * p.y) * (0.1 + abs(sin(13.0 * p.y + p.x))));
}

float cell_hash(vec3 point) {
    vec3 cell = floor(point);
    return plane_hash(vec2(plane_hash(cell.xy), cell.z));
}

// Hashed alpha testing, after Wyman and McGuire: noise at the two scales nearest a pixel's size, mixed
// and then made uniform again.
float hashed_threshold() {
    vec3 point = (inverse(MODEL_MATRIX) * INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
    float level = -log2(ALPHA_HASH_SCALE * max(length(dFdx(point)), length(dFdy(point))));
    float noise = mix(cell_hash(exp2(floor(level)) * point), cell_hash(exp2(ceil(level)) * point), fract(level));
    float corner = min(fract(level), 1.0 - fract(level));
    float tail = 2.0 * corner * (1.0 - corner);
    float threshold = noise < corner ? noise * noise / tail
        : noise < 1.0 - corner ? (noise - 0.5 * corner) / (1.0 - corner)
        : 1.0 - squared(1.0 - noise) / tail;
    return clamp(threshold, 0.00001, 1.0);
}

// Sharpens alpha to a ramp one pixel wide, making up for what mipmaps wash out.
float edge_coverage() {
    float edge = ALPHA_ANTIALIASING_EDGE;
    if (uses_ALPHA_SCISSOR_THRESHOLD) {
        edge = clamp(edge + ALPHA_SCISSOR_THRESHOLD, 0.0, 1.0);
    }
    vec2 across = dFdx(ALPHA_TEXTURE_COORDINATE);
    vec2 down = dFdy(ALPHA_TEXTURE_COORDINATE);
    float alpha = ALPHA * (1.0 + 0.125 * log2(max(max(dot(across, across), dot(down, down)), 1.0)));
    return clamp((alpha - edge) / max(fwidth(alpha), 0.0001) + 0.5, 0.0, 1.0);
}

void cut_by_alpha() {
    if (uses_ALPHA_SCISSOR_THRESHOLD && ALPHA < ALPHA_SCISSOR_THRESHOLD) {
        discard;
    }
    if (uses_ALPHA_HASH_SCALE && ALPHA < hashed_threshold()) {
        discard;
    }
    if (uses_ALPHA_ANTIALIASING_EDGE) {
        ALPHA = edge_coverage();
    } else if (uses_ALPHA_SCISSOR_THRESHOLD || uses_ALPHA_HASH_SCALE) {
        ALPHA = 1.0;
    }
    bool is_soft = mode_depth_prepass_alpha || uses_ALPHA_ANTIALIASING_EDGE;
    if (draws_depth_only && is_soft && ALPHA < depth_alpha_threshold) {
        discard;
    }
}

// Blue is ignored, since many normal maps keep only two channels.
vec3 unpack_normal(vec3 texel) {
    vec2 xy = 2.0 * texel.xy - 1.0;
    return vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}

void end_user_fragment() {
    if (uses_LIGHT_VERTEX) {
        VERTEX = LIGHT_VERTEX;
        VIEW = -normalize(VERTEX);
    }
    if (!mode_shadow_to_opacity) {
        cut_by_alpha();
    }
    mapped_normal = unpack_normal(NORMAL_MAP);
}

void find_normal() {
    smooth_normal = normalize(NORMAL);
    if (uses_NORMAL_MAP) {
        NORMAL = normalize(mix(NORMAL, mat3(TANGENT, BINORMAL, NORMAL) * mapped_normal, NORMAL_MAP_DEPTH));
    } else {
        NORMAL = smooth_normal;
    }
}

void begin_lighting() {
    bent_normal = NORMAL;
    if (uses_BENT_NORMAL_MAP) {
        bent_normal = normalize(mat3(TANGENT, BINORMAL, NORMAL) * unpack_normal(BENT_NORMAL_MAP));
    }
    if (uses_ANISOTROPY && ANISOTROPY > 0.01) {
        mat2x3 plane = mat2x3(normalize(TANGENT), normalize(BINORMAL));
        TANGENT = normalize(plane * ANISOTROPY_FLOW);
        BINORMAL = normalize(plane * vec2(-ANISOTROPY_FLOW.y, ANISOTROPY_FLOW.x));
    }
    if (limits_roughness && least_roughness >= 1.0) {
        ROUGHNESS = 1.0;
    } else if (limits_roughness) {
        // A normal that turns quickly across a pixel acts as a rougher surface.
        vec3 across = dFdx(NORMAL);
        vec3 down = dFdy(NORMAL);
        float variance = 2.0 * roughness_limiter_amount * (dot(across, across) + dot(down, down));
        ROUGHNESS = sqrt(min(ROUGHNESS * ROUGHNESS + min(variance, roughness_limiter_limit), 1.0));
    }
    light_from_surroundings();
}

// Colour and opacity.
vec4 surface_fog() {
    vec3 sky = vec3(0.0);
    if (has_sky_light && fog_sky_share > 0.0) {
        float nearness = 1.0 - (abs(VERTEX.z) - camera_range.x) / (camera_range.y - camera_range.x);
        sky = sky_light(VERTEX, mix(1.0, LAST_LAYER, nearness), 1.0);
    }
    float reach = length(VERTEX);
    float opacity = fog_is_by_depth ? fog_density * pow(smoothstep(fog_depth.x, fog_depth.y, reach), fog_depth.z)
                                    : 1.0 - exp(min(-reach * fog_density, 0.0));
    if (abs(fog_height_density) >= 0.0001) {
        float height = (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).y - fog_height;
        opacity = max(opacity, 1.0 - exp(min(height * fog_height_density, 0.0)));
    }
    return vec4(fog_light(normalize(VERTEX), sky), opacity);
}

vec4 final_color() {
    if (mode_shadow_to_opacity) {
        ALPHA = min(ALPHA, min(length(ambient_light), 1.0));
        if (uses_ALPHA_SCISSOR_THRESHOLD && ALPHA < ALPHA_SCISSOR_THRESHOLD) {
            discard;
        }
    }
    vec3 color = ALBEDO;
    if (!mode_unshaded) {
        float unoccluded = mix(1.0, AO, AO_LIGHT_AFFECT);
        color = (ambient_light + DIFFUSE_LIGHT * ALBEDO * unoccluded) * (1.0 - METALLIC);
        color += SPECULAR_LIGHT * unoccluded + mirrored_light + EMISSION * exposure_factor;
    }
    if (!mode_fog_disabled && (uses_FOG || has_fog)) {
        vec4 fog = uses_FOG ? FOG : surface_fog();
        color = mix(color, fog.rgb, fog.a);
    }
    return vec4(color * PREMUL_ALPHA_FACTOR, ALPHA);
}

// The light that scatters under the surface, and how far.
vec4 diffuse_and_scattering() {
    SPECULAR_LIGHT = vec3(0.0);
    mirrored_light = vec3(0.0);
    return vec4(final_color().rgb, mode_sss_mode_skin ? -SSS_STRENGTH : SSS_STRENGTH);
}

// What a `hint_normal_roughness_texture` reads.
vec4 normal_and_roughness() {
    return vec4(0.5 * NORMAL + 0.5, round(clamp(ROUGHNESS, 0.0, 1.0) * 127.0) / 127.0);
}
