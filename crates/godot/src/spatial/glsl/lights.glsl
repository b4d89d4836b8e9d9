// The light at hand. Rust sets every `light_` global, then calls the functions below, once per light.

const int SUN = 0;
const int OMNI = 1;
const int SPOT = 2;

int light_kind;
bool light_is_first_sun;
// In view space, like the position: towards a sun, or along a spot's beam.
vec3 light_direction;
vec3 light_position;
vec3 light_color;
float light_specular;
float light_range;
float light_decay;
float light_cone_cosine;
float light_cone_exponent;
// For a sun, 1 - cos of its angle. Otherwise a radius.
float light_size;

float distance_to_light;

// Sets the built-ins that light() reads, as they are before shadows.
void aim_at_light() {
    LIGHT_IS_DIRECTIONAL = light_kind == SUN;
    LIGHT_COLOR = light_color;
    SPECULAR_AMOUNT = light_specular;
    if (light_kind == SUN) {
        LIGHT = light_direction;
        ATTENUATION = 1.0;
        return;
    }
    vec3 offset = light_position - VERTEX;
    distance_to_light = length(offset);
    LIGHT = offset * (1.0 / distance_to_light);
    float near = max(distance_to_light, 0.0001);
    float window = max(1.0 - squared(squared(distance_to_light * (1.0 / light_range))), 0.0);
    ATTENUATION = squared(window) * (light_decay == 1.0 ? 1.0 / near : pow(near, -light_decay));
    if (light_kind == SPOT) {
        float off_axis = 1.0 - max(-dot(LIGHT, light_direction), light_cone_cosine);
        float edge = max(off_axis / (1.0 - light_cone_cosine), 0.0001);
        ATTENUATION *= 1.0 - (light_cone_exponent == 1.0 ? edge : pow(edge, light_cone_exponent));
    }
}

// A wide source reaches round a surface: this is added to the cosines.
float source_spread() {
    if (light_kind == SUN || light_size == 0.0) {
        return light_size;
    }
    return max(1.0 - inversesqrt(1.0 + squared(light_size / max(distance_to_light, 0.001))), 0.0);
}

float wrapped_diffuse(float cosine) {
    return max((cosine + ROUGHNESS) / squared(1.0 + ROUGHNESS), 0.0);
}

// Per-vertex lighting is Lambert and Blinn-Phong, on a normal that is not made unit length.
void light_vertex() {
    aim_at_light();
    float facing = clamp(dot(NORMAL, LIGHT), 0.0, 1.0);
    vec3 arriving = LIGHT_COLOR * ATTENUATION;
    vec3 diffuse = arriving * ((mode_diffuse_lambert_wrap ? wrapped_diffuse(facing) : facing) / PI);
    vec3 specular = vec3(0.0);
    if (!mode_specular_disabled) {
        float gloss = 1.2 - ROUGHNESS;
        float exponent = 2000.0 * gloss * squared(squared(gloss));
        float aligned = clamp(dot(NORMAL, normalize(LIGHT - normalize(VERTEX))), 0.0, 1.0);
        specular = arriving * (pow(aligned, exponent) * (exponent + 2.0) * facing / (8.0 * PI));
    }
    vertex_diffuse += vec4(diffuse, light_is_first_sun ? dot(diffuse, vec3(1.0)) : 0.0);
    vertex_specular += vec4(specular, light_is_first_sun ? dot(specular, vec3(1.0)) : 0.0);
}

float first_sun_share(vec4 gathered) {
    float total = dot(gathered.rgb, vec3(1.0));
    return total > gathered.a ? gathered.a / total : 1.0;
}

void end_vertex_lights() {
    vertex_diffuse.a = first_sun_share(vertex_diffuse);
    vertex_specular.a = first_sun_share(vertex_specular);
}
