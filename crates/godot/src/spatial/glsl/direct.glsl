// How a surface answers the light at hand.

float fifth_power_of_rest(float cosine) {
    float rest = 1.0 - cosine;
    return squared(squared(rest)) * rest;
}

float ggx_distribution(float cosine, float width) {
    return squared(width / (1.0 - cosine * cosine + squared(cosine * width))) * (1.0 / PI);
}

float diffuse_response(float facing, float to_eye, float to_half) {
    if (mode_diffuse_lambert_wrap) {
        return wrapped_diffuse(facing);
    }
    if (mode_diffuse_toon) {
        return smoothstep(-ROUGHNESS, max(ROUGHNESS, 0.01), facing);
    }
    facing = max(facing, 0.0);
    if (!mode_diffuse_burley) {
        return facing;
    }
    float retro = 2.0 * to_half * to_half * ROUGHNESS - 0.5;
    return facing * (1.0 + retro * fifth_power_of_rest(to_eye)) * (1.0 + retro * fifth_power_of_rest(facing));
}

// The microfacet distribution times the visibility term.
float microfacets(vec3 halfway, float aligned, float facing, float to_eye) {
    float width = ROUGHNESS * ROUGHNESS;
    if (!uses_ANISOTROPY) {
        return ggx_distribution(aligned, width) * 0.5 / mix(2.0 * facing * to_eye, facing + to_eye, width);
    }
    float aspect = sqrt(1.0 - 0.9 * ANISOTROPY);
    vec2 widths = vec2(width / aspect, width * aspect);
    mat2x3 plane = mat2x3(TANGENT, BINORMAL);
    float area = widths.x * widths.y;
    vec3 stretched = vec3(widths.yx * (halfway * plane), area * aligned);
    float distribution = area * squared(area / dot(stretched, stretched)) * (1.0 / PI);
    float hidden = facing * length(vec3(widths * (VIEW * plane), to_eye));
    float shaded = to_eye * length(vec3(widths * (LIGHT * plane), facing));
    return distribution * 0.5 / (hidden + shaded);
}

float toon_highlight() {
    float level = squared(1.0 - ROUGHNESS);
    float aligned = dot(normalize(-reflect(LIGHT, NORMAL)), VIEW);
    return level * smoothstep(level - 0.5 * ROUGHNESS, level + 0.5 * ROUGHNESS, aligned);
}

float clearcoat_response(vec3 halfway, float to_half, float spread) {
    float aligned = clamp(spread + dot(smooth_normal, halfway), 0.0, 1.0);
    float distribution = ggx_distribution(aligned, mix(0.001, 0.1, CLEARCOAT_ROUGHNESS));
    float fresnel = mix(0.04, 1.0, fifth_power_of_rest(to_half));
    return CLEARCOAT * distribution * fresnel * 0.25 / (to_half * to_half + 0.0001);
}

void add_surface_response(float spread, float facing, float to_eye) {
    vec3 arriving = LIGHT_COLOR * ATTENUATION;
    vec3 halfway = normalize(VIEW + LIGHT);
    float to_half = clamp(spread + dot(LIGHT, halfway), 0.0, 1.0);
    float diffuse = METALLIC < 1.0 ? diffuse_response(facing, to_eye, to_half) : 0.0;
    DIFFUSE_LIGHT += arriving * ((diffuse + (1.0 - diffuse) * BACKLIGHT) * (1.0 / PI));

    arriving *= SPECULAR_AMOUNT;
    facing = max(facing, 0.0);
    if (uses_CLEARCOAT) {
        SPECULAR_LIGHT += arriving * (clearcoat_response(halfway, to_half, spread) * facing);
    }
    if (mode_specular_toon) {
        DIFFUSE_LIGHT += arriving * (ROUGHNESS > 0.0 ? toon_highlight() : 0.0);
    } else if (!mode_specular_disabled) {
        float aligned = clamp(spread + dot(NORMAL, halfway), 0.0, 1.0);
        float grazing = min(max(dot(reflectance, vec3(16.5)), METALLIC), 1.0);
        vec3 fresnel = mix(reflectance, vec3(grazing), fifth_power_of_rest(to_half));
        float shine = ROUGHNESS > 0.0 ? facing * microfacets(halfway, aligned, facing, to_eye) : 0.0;
        SPECULAR_LIGHT += arriving * multiscatter * fresnel * shine;
    }
    if (mode_shadow_to_opacity) {
        ALPHA = min(ALPHA, clamp(1.0 - ATTENUATION, 0.0, 1.0));
    }
}

// The share of light that comes through from behind. Skin's is a sum of six Gaussians, after d'Eon and Luebke.
vec3 transmittance() {
    float falloff = -squared(8.25 * thickness() / SSS_TRANSMITTANCE_DEPTH);
    if (!mode_sss_mode_skin) {
        return SSS_TRANSMITTANCE_COLOR.rgb * exp(falloff);
    }
    return mat3(0.233, 0.455, 0.649, 0.1, 0.336, 0.344, 0.118, 0.198, 0.0) * exp(falloff / vec3(0.0064, 0.0484, 0.187))
        + mat3(0.113, 0.007, 0.007, 0.358, 0.004, 0.0, 0.078, 0.0, 0.0) * exp(falloff / vec3(0.567, 1.99, 7.41));
}

void cast_shadow() {
    float lit = unshadowed_share();
    if (mode_debug_shadow_splits && light_kind == SUN) {
        mat4 tints = mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 0, 0);
        LIGHT_COLOR *= mix(cascade_column(tints, false).rgb, vec3(1.0), lit);
    } else {
        ATTENUATION *= lit;
    }
}

// For a shader with no light().
void light_pixel() {
    aim_at_light();
    float spread = source_spread();
    float facing = min(spread + dot(NORMAL, LIGHT), 1.0);
    float to_eye = max(dot(NORMAL, VIEW), 0.0001);
    if (uses_RIM) {
        float edge = pow(max(1.0 - to_eye, 0.0001), max(16.0 * (1.0 - ROUGHNESS), 0.0));
        DIFFUSE_LIGHT += LIGHT_COLOR * mix(vec3(1.0), ALBEDO, RIM_TINT) * (edge * RIM * ATTENUATION);
    }
    if (uses_SSS_STRENGTH && uses_SSS_TRANSMITTANCE_DEPTH) {
        float share = SSS_TRANSMITTANCE_COLOR.a * SSS_STRENGTH * clamp(SSS_TRANSMITTANCE_BOOST - facing, 0.0, 1.0);
        DIFFUSE_LIGHT += LIGHT_COLOR * transmittance() * (share * ATTENUATION / PI);
    }
    bool lights_far_side = uses_BACKLIGHT || mode_diffuse_lambert_wrap || mode_diffuse_toon || mode_specular_toon
        || mode_shadow_to_opacity;
    if (ATTENUATION > 0.0 && (lights_far_side || facing > 0.0)) {
        cast_shadow();
        if (light_kind == SUN || !mode_shadow_to_opacity || ATTENUATION > 0.0) {
            add_surface_response(spread, facing, to_eye);
        }
    }
}

vec3 diffuse_before;
vec4 specular_and_alpha_before;

void begin_user_light() {
    aim_at_light();
    if (ATTENUATION > 0.0) {
        cast_shadow();
    }
    diffuse_before = DIFFUSE_LIGHT;
    specular_and_alpha_before = vec4(SPECULAR_LIGHT, ALPHA);
}

// Godot runs light() in the tiles of the screen that a lamp's range covers, even where ATTENUATION is 0.
void end_user_light() {
    vec3 off_ray = cross(light_position, VIEW);
    if (light_kind != SUN && ATTENUATION == 0.0 && dot(off_ray, off_ray) > squared(light_range)) {
        DIFFUSE_LIGHT = diffuse_before;
        SPECULAR_LIGHT = specular_and_alpha_before.rgb;
        ALPHA = specular_and_alpha_before.a;
    }
}

void take_vertex_light() {
    DIFFUSE_LIGHT = vertex_diffuse.rgb;
    SPECULAR_LIGHT = vertex_specular.rgb * reflectance;
}

void shadow_vertex_light() {
    if (light_is_first_sun && light_has_shadow && !mode_shadows_disabled) {
        float lit = sun_shadow();
        DIFFUSE_LIGHT *= mix(1.0, lit, vertex_diffuse.a);
        SPECULAR_LIGHT *= mix(1.0, lit, vertex_specular.a);
    }
}
