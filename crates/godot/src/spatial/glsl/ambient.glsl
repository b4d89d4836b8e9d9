// Light from the surroundings: the ambient colour and the prefiltered sky.

uniform bool has_ambient_light;
uniform bool has_sky_ambient;
uniform bool has_sky_reflections;
uniform vec3 ambient_color;
uniform float sky_ambient_share;
uniform float sky_light_energy;
uniform float sky_light_exposure;
uniform mat3 view_to_sky;

// Godot keeps eight ever rougher layers of the sky. The first three differ little from mipmaps of the
// plain sky. The others are tiles of `rough_sky`, each as small as its blur allows: left edge and side.
uniform sampler2D sharp_sky;
uniform sampler2D rough_sky;
uniform float sky_detail;
// What layers 1 and 2 each add, in square texels.
uniform vec2 sharp_sky_blurs;
uniform vec2 rough_sky_tiles[5];
uniform vec2 rough_sky_size;
// No roughness in this material is lower.
float least_roughness = 0.0;

const float FIRST_ROUGH_LAYER = 3.0;
const float LAST_LAYER = 7.0;

vec3 rough_layer(vec2 uv, float layer) {
    vec2 tile = rough_sky_tiles[4];
    for (int place = 3; place >= 0; place--) {
        tile = layer <= FIRST_ROUGH_LAYER + float(place) ? rough_sky_tiles[place] : tile;
    }
    return textureLod(rough_sky, (vec2(tile.x, 0.0) + uv * tile.y) / rough_sky_size, 0.0).rgb;
}

// `layer` may lie between two, and is known not to be below `least_layer`.
vec3 sky_light(vec3 view_direction, float layer, float least_layer) {
    vec3 direction = view_to_sky * view_direction;
    vec2 uv = direction_to_octahedron(direction);
    if (least_layer >= LAST_LAYER) {
        return rough_layer(uv, LAST_LAYER);
    }
    float below = floor(layer);
    float share = layer - below;
    if (least_layer >= FIRST_ROUGH_LAYER) {
        return mix(rough_layer(uv, below), rough_layer(uv, below + 1.0), share);
    }
    vec3 across = dFdx(direction);
    vec3 down = dFdy(direction);
    float footprint = 0.5 * sky_detail * sqrt(max(dot(across, across), dot(down, down)));
    vec3 light;
    if (below < FIRST_ROUGH_LAYER) {
        // Variances add: that of the pixel's footprint, and that of the layer's blur.
        float blur = dot(sharp_sky_blurs, clamp(layer - vec2(0.0, 1.0), 0.0, 1.0));
        light = textureLod(sharp_sky, uv, 0.5 * log2(max(footprint, 1.0) + blur)).rgb;
    } else {
        light = rough_layer(uv, below);
    }
    if (below >= FIRST_ROUGH_LAYER - 1.0) {
        light = mix(light, rough_layer(uv, below + 1.0), share);
    }
    return light;
}

float quintic(float x, float a, float b, float c, float d, float e, float f) {
    return a + x * (b + x * (c + x * (d + x * (e + x * f))));
}

// Least-squares fits to the split-sum integrals of GGX with Schlick's masking, which Godot keeps as a
// table: x with the Fresnel weight and y without. Both are within 0.004 of it above a cosine of 0.1.
vec2 reflection_integrals(float to_eye) {
    const float HALF_TEXEL = 0.5 / 128.0;
    float roughness = clamp(ROUGHNESS, HALF_TEXEL, 1.0 - HALF_TEXEL);
    to_eye = clamp(to_eye, HALF_TEXEL, 1.0 - HALF_TEXEL);
    float r = 2.0 * roughness - 1.0;
    float v = 2.0 * to_eye - 1.0;
    float t = 2.0 * to_eye / (to_eye + roughness * roughness) - 1.0;
    float weighted = quintic(t,
        quintic(v, 0.03162, -0.07301, 0.13227, 0.05791, 0.06411, -0.29824),
        quintic(v, 0.11603, -0.16857, -0.15292, -0.38776, 1.23925, 1.49614),
        quintic(v, 0.10485, 0.02202, 0.15280, -4.20546, -10.77316, -6.63940),
        quintic(v, -0.26623, -0.94055, 3.69388, 20.39308, 30.10719, 14.07746),
        quintic(v, 0.28810, 1.27376, -7.04626, -29.79992, -33.95906, -11.87772),
        quintic(v, -0.15163, -0.49402, 3.61880, 13.88426, 13.33004, 3.20449));
    float plain = quintic(t,
        quintic(r, 0.67139, -0.01436, -0.28127, -0.16426, 0.05747, 0.03539),
        quintic(r, 0.08994, -0.03965, -0.18882, -0.25525, -0.07780, 0.11349),
        quintic(r, 0.36461, 0.00591, -0.25498, -0.06443, 0.24011, -0.58221),
        quintic(r, 0.18945, 0.02401, 0.32378, 0.43806, -0.90297, -0.68517),
        quintic(r, 0.01264, 0.31951, 0.70197, -0.33215, -1.45241, 0.24227),
        quintic(r, -0.04698, 0.43430, 0.03087, -0.81293, 0.22475, 0.03828));
    return vec2(weighted * squared(1.0 - to_eye), plain);
}

// Fades reflections that would come from below the surface.
float above_horizon(vec3 direction, vec3 normal) {
    return squared(min(1.0 + dot(direction, normal), 1.0));
}

vec3 sky_reflection() {
    vec3 normal = NORMAL;
    if (uses_ANISOTROPY) {
        vec3 grain = ANISOTROPY >= 0.0 ? BINORMAL : TANGENT;
        float pull = abs(ANISOTROPY) * clamp(5.0 * ROUGHNESS, 0.0, 1.0);
        normal = normalize(mix(NORMAL, cross(cross(grain, VIEW), grain), pull));
    }
    vec3 direction = mix(reflect(-VIEW, normal), normal, ROUGHNESS * ROUGHNESS);
    vec3 light = sky_light(direction, sqrt(ROUGHNESS) * LAST_LAYER, sqrt(least_roughness) * LAST_LAYER);
    return light * (above_horizon(direction, NORMAL) * sky_light_energy * sky_light_exposure);
}

void add_clearcoat_reflection() {
    float fresnel = CLEARCOAT * mix(0.04, 1.0, fifth_power_of_rest(max(dot(smooth_normal, VIEW), 0.0001)));
    vec3 direction = mix(reflect(-VIEW, smooth_normal), smooth_normal, squared(CLEARCOAT_ROUGHNESS));
    vec3 light = sky_light(direction, mix(0.001, 0.1, sqrt(CLEARCOAT_ROUGHNESS)) * LAST_LAYER, 0.0);
    ambient_light *= 1.0 - fresnel;
    mirrored_light = mix(mirrored_light, light * (above_horizon(direction, bent_normal) * sky_light_energy), fresnel);
}

// The share of the reflection's cone that lies within the unoccluded cone about the bent normal.
float cone_overlap() {
    vec2 cosines = vec2(sqrt(1.0 - AO), pow(10.0, -squared(max(ROUGHNESS, 0.01))));
    vec2 angles = acos(cosines);
    float apart = acos(clamp(dot(bent_normal, reflect(-VIEW, NORMAL)), -1.0, 1.0));
    float nested = abs(angles.x - angles.y);
    float overlap = apart <= nested ? 1.0 : 1.0 - smoothstep(nested, angles.x + angles.y, apart);
    return overlap * (1.0 - max(cosines.x, cosines.y)) / (1.0 - cosines.y);
}

// Little ambient light is taken to mean little to reflect.
float unoccluded_reflection() {
    if (uses_BENT_NORMAL_MAP) {
        return cone_overlap();
    }
    float open = min(8.0 * dot(ambient_light, vec3(0.3, 0.59, 0.11)), 1.0);
    return max(min(10.0 * (1.0 - ROUGHNESS) * METALLIC * open, 1.0), open);
}

void gather_surroundings() {
    if (has_sky_reflections) {
        mirrored_light = sky_reflection();
    }
    mirrored_light = mix(mirrored_light, RADIANCE.rgb, RADIANCE.a);
    if (has_ambient_light) {
        ambient_light = ambient_color;
    }
    if (has_sky_ambient) {
        vec3 sky = sky_light(bent_normal, LAST_LAYER, LAST_LAYER) * (sky_light_energy * sky_light_exposure);
        ambient_light = mix(ambient_light, sky, sky_ambient_share);
    }
    ambient_light = mix(ambient_light, IRRADIANCE.rgb, IRRADIANCE.a);
    if (uses_CLEARCOAT && has_sky_reflections) {
        add_clearcoat_reflection();
    }
}

void light_from_surroundings() {
    reflectance = mix(vec3(0.16 * SPECULAR * SPECULAR), ALBEDO, METALLIC);
    if (mode_ambient_light_disabled) {
        return;
    }
    gather_surroundings();
    ambient_light *= AO;
    if (!mode_specular_occlusion_disabled) {
        mirrored_light *= unoccluded_reflection();
    }
    ambient_light *= ALBEDO;
    if (mode_diffuse_toon) {
        mirrored_light *= ALBEDO * (2.0 * SPECULAR * METALLIC);
        return;
    }
    vec2 integrals = reflection_integrals(dot(NORMAL, VIEW));
    multiscatter = 1.0 + reflectance * (1.0 / integrals.y - 1.0);
    float grazing = min(max(50.0 * reflectance.g, METALLIC), 1.0);
    mirrored_light *= multiscatter * ((grazing - reflectance) * integrals.x + reflectance * integrals.y);
}
