// The vertex stage, around the user's vertex().

uniform bool is_multimesh;
uniform vec4 has_custom;
uniform bool flattens_casters;
// 1 or -1 when drawing one half of a dual paraboloid shadow.
uniform float paraboloid_side;
uniform bool draws_paraboloid;
uniform float paraboloid_range;

vec4 mesh_tangent;
// Three rows of a transform, a colour and the custom data.
vec4 instance[5];

vec3 base_normal;
vec3 mesh_position;
vec3 view_position;
mat4 given_modelview;
mat4 given_projection;
vec4 clip_position;

void move_frame(mat4 transform, mat3 normal_transform) {
    VERTEX = (transform * vec4(VERTEX, 1.0)).xyz;
    NORMAL = normal_transform * NORMAL;
    TANGENT = normal_transform * TANGENT;
    BINORMAL = normal_transform * BINORMAL;
}

void begin_vertex() {
    if (is_multimesh) {
        mat4 placed = transpose(mat4(instance[0], instance[1], instance[2], vec4(0.0, 0.0, 0.0, 1.0)));
        place_node(node_transform * placed, node_normal_transform * mat3(placed));
        COLOR *= instance[3];
        INSTANCE_CUSTOM = instance[4];
    } else {
        place_node(node_transform, node_normal_transform);
    }
    if (uses_POINT_SIZE) {
        POINT_COORD = vec2(VERTEX_ID & 1, (VERTEX_ID >> 1) & 1);
        VERTEX_ID >>= 2;
    }
    CUSTOM0 *= has_custom.x;
    CUSTOM1 *= has_custom.y;
    CUSTOM2 *= has_custom.z;
    CUSTOM3 *= has_custom.w;
    TANGENT = mesh_tangent.xyz;
    BINORMAL = normalize(cross(NORMAL, TANGENT) * mesh_tangent.w);
    given_modelview = MODELVIEW_MATRIX;
    given_projection = PROJECTION_MATRIX;
    base_normal = MODELVIEW_NORMAL_MATRIX * NORMAL;
    if (mode_world_vertex_coords && !mode_skip_vertex_transform) {
        move_frame(MODEL_MATRIX, MODEL_NORMAL_MATRIX);
    }
}

// From the mesh's space to the one in which vertex() leaves VERTEX.
mat4 mesh_to_vertex_space() {
    return mode_skip_vertex_transform ? VIEW_MATRIX * MODEL_MATRIX : MODEL_MATRIX;
}

void find_mesh_position() {
    bool has_left = mode_skip_vertex_transform || mode_world_vertex_coords;
    mesh_position = has_left ? (inverse(mesh_to_vertex_space()) * vec4(VERTEX, 1.0)).xyz : VERTEX;
}

void follow_mesh_position() {
    bool has_left = mode_skip_vertex_transform || mode_world_vertex_coords;
    VERTEX = has_left ? (mesh_to_vertex_space() * vec4(mesh_position, 1.0)).xyz : mesh_position;
}

void enter_view_space() {
    if (mode_skip_vertex_transform) {
        return;
    }
    if (mode_world_vertex_coords) {
        move_frame(VIEW_MATRIX, mat3(VIEW_MATRIX));
    } else {
        move_frame(MODELVIEW_MATRIX, MODELVIEW_NORMAL_MATRIX);
    }
}

// Where vertex() changed the matrices or set POSITION: the place that would have given the same picture.
void find_apparent_position() {
    vec4 clip = uses_POSITION ? POSITION : PROJECTION_MATRIX * vec4(VERTEX, 1.0);
    vec4 seen = inverse(given_projection) * clip;
    view_position = seen.xyz / seen.w;
    mesh_position = (inverse(given_modelview) * vec4(view_position, 1.0)).xyz;
}

void end_vertex() {
    NORMAL = normalize(NORMAL);
    TANGENT = normalize(TANGENT);
    BINORMAL = normalize(BINORMAL);
    if (draws_paraboloid) {
        paraboloid_distance = VERTEX.z * paraboloid_side;
        float reach = length(VERTEX);
        VERTEX = vec3(VERTEX.xy / (reach - paraboloid_distance), 2.0 * reach / paraboloid_range - 1.0);
    }
    vec4 clip = uses_POSITION ? POSITION : PROJECTION_MATRIX * vec4(VERTEX, 1.0);
    if (flattens_casters) {
        clip.z = min(clip.z, 0.9999);
    }
    if (uses_Z_CLIP_SCALE && !IN_SHADOW_PASS) {
        clip.z = mix(clip.w, clip.z, Z_CLIP_SCALE);
    }
    if (uses_POINT_SIZE) {
        clip.xy += (2.0 * POINT_COORD - 1.0) * max(POINT_SIZE, 1.0) / VIEWPORT_SIZE * clip.w;
    }
    // Godot's clip space has y down.
    clip_position = vec4(clip.x, -clip.y, clip.zw);
}
