// A spatial shader's built-ins, with the values that they hold until something writes them. Each is
// copied into the user's function before it runs, and back afterwards.
//
// `uses_NAME` is true if the shader names that built-in, and `mode_name` if it has that render mode.

uniform float TIME;
uniform float EXPOSURE;
uniform bool IN_SHADOW_PASS;
uniform mat4 VIEW_MATRIX;
uniform mat4 INV_VIEW_MATRIX;
uniform mat4 MAIN_CAM_INV_VIEW_MATRIX;
uniform mat4 INV_PROJECTION_MATRIX;
uniform vec2 VIEWPORT_SIZE;
uniform uint CAMERA_VISIBLE_LAYERS;
uniform mat4 projection;
uniform mat4 node_transform;
uniform mat3 node_normal_transform;
uniform float node_alpha;
uniform float exposure_factor;

bool OUTPUT_IS_SRGB = false;
bool IS_MULTIVIEW = false;
float CLIP_SPACE_FAR = 0.0;
int VIEW_INDEX = 0;
int VIEW_MONO_LEFT = 0;
int VIEW_RIGHT = 1;
vec3 EYE_OFFSET = vec3(0.0);

mat4 MODEL_MATRIX;
mat3 MODEL_NORMAL_MATRIX;
mat4 MODELVIEW_MATRIX;
mat3 MODELVIEW_NORMAL_MATRIX;
mat4 PROJECTION_MATRIX;
vec3 NODE_POSITION_WORLD;
vec3 NODE_POSITION_VIEW;
vec3 CAMERA_POSITION_WORLD;
vec3 CAMERA_DIRECTION_WORLD;

vec3 VERTEX;
vec3 NORMAL;
vec3 TANGENT;
vec3 BINORMAL;
vec2 UV;
vec2 UV2;
vec4 COLOR;
vec4 CUSTOM0;
vec4 CUSTOM1;
vec4 CUSTOM2;
vec4 CUSTOM3;
int VERTEX_ID;
int INSTANCE_ID = 0;
vec4 INSTANCE_CUSTOM = vec4(0.0);
uvec4 BONE_INDICES = uvec4(0u);
vec4 BONE_WEIGHTS = vec4(0.0);
vec4 POSITION = vec4(1.0);
float POINT_SIZE = 1.0;
float Z_CLIP_SCALE = 1.0;

bool FRONT_FACING;
vec2 SCREEN_UV;
vec2 POINT_COORD = vec2(0.5);
vec3 VIEW;
vec3 LIGHT_VERTEX;
float DEPTH;
vec3 ALBEDO = vec3(1.0);
float ALPHA = 1.0;
float ALPHA_SCISSOR_THRESHOLD = 1.0;
float ALPHA_HASH_SCALE = 1.0;
float ALPHA_ANTIALIASING_EDGE = 0.0;
vec2 ALPHA_TEXTURE_COORDINATE = vec2(0.0);
float PREMUL_ALPHA_FACTOR = 1.0;
float METALLIC = 0.0;
float SPECULAR = 0.5;
float ROUGHNESS = 1.0;
float RIM = 0.0;
float RIM_TINT = 0.0;
float CLEARCOAT = 0.0;
float CLEARCOAT_ROUGHNESS = 0.0;
float ANISOTROPY = 0.0;
vec2 ANISOTROPY_FLOW = vec2(1.0, 0.0);
float SSS_STRENGTH = 0.0;
vec4 SSS_TRANSMITTANCE_COLOR = vec4(0.0, 0.0, 0.0, 1.0);
float SSS_TRANSMITTANCE_DEPTH = 0.0;
float SSS_TRANSMITTANCE_BOOST = 0.0;
vec3 BACKLIGHT = vec3(0.0);
float AO = 1.0;
float AO_LIGHT_AFFECT = 0.0;
vec3 EMISSION = vec3(0.0);
vec3 NORMAL_MAP = vec3(0.5);
float NORMAL_MAP_DEPTH = 1.0;
vec3 BENT_NORMAL_MAP = vec3(0.5);
vec4 FOG = vec4(0.0, 0.0, 0.0, 1.0);
vec4 RADIANCE = vec4(0.0);
vec4 IRRADIANCE = vec4(0.0);

vec3 LIGHT;
vec3 LIGHT_COLOR;
bool LIGHT_IS_DIRECTIONAL;
float ATTENUATION;
float SPECULAR_AMOUNT;
vec3 DIFFUSE_LIGHT = vec3(0.0);
vec3 SPECULAR_LIGHT = vec3(0.0);

uniform bool uses_POSITION;
uniform bool uses_POINT_SIZE;
uniform bool uses_Z_CLIP_SCALE;
uniform bool uses_LIGHT_VERTEX;
uniform bool uses_ALPHA_SCISSOR_THRESHOLD;
uniform bool uses_ALPHA_HASH_SCALE;
uniform bool uses_ALPHA_ANTIALIASING_EDGE;
uniform bool uses_NORMAL_MAP;
uniform bool uses_BENT_NORMAL_MAP;
uniform bool uses_RIM;
uniform bool uses_CLEARCOAT;
uniform bool uses_ANISOTROPY;
uniform bool uses_BACKLIGHT;
uniform bool uses_FOG;
uniform bool uses_SSS_STRENGTH;
uniform bool uses_SSS_TRANSMITTANCE_DEPTH;

uniform bool mode_skip_vertex_transform;
uniform bool mode_world_vertex_coords;
uniform bool mode_cull_front;
uniform bool mode_cull_disabled;
uniform bool mode_depth_prepass_alpha;
uniform bool mode_unshaded;
uniform bool mode_vertex_lighting;
uniform bool mode_diffuse_burley;
uniform bool mode_diffuse_lambert_wrap;
uniform bool mode_diffuse_toon;
uniform bool mode_specular_toon;
uniform bool mode_specular_disabled;
uniform bool mode_specular_occlusion_disabled;
uniform bool mode_shadows_disabled;
uniform bool mode_shadow_to_opacity;
uniform bool mode_debug_shadow_splits;
uniform bool mode_ambient_light_disabled;
uniform bool mode_fog_disabled;
uniform bool mode_sss_mode_skin;

// What lighting works with, beyond the built-ins.
vec3 smooth_normal;
vec3 bent_normal;
vec3 reflectance;
vec3 multiscatter = vec3(1.0);
vec3 ambient_light = vec3(0.0);
vec3 mirrored_light = vec3(0.0);

// Handed from the vertex stage. Alpha is the share that the first sun's shadow can take away.
vec4 vertex_diffuse = vec4(0.0);
vec4 vertex_specular = vec4(0.0);
float paraboloid_distance = 0.0;

void place_node(mat4 transform, mat3 normal_transform) {
    MODEL_MATRIX = transform;
    MODEL_NORMAL_MATRIX = normal_transform;
    MODELVIEW_MATRIX = VIEW_MATRIX * transform;
    MODELVIEW_NORMAL_MATRIX = mat3(VIEW_MATRIX) * normal_transform;
    PROJECTION_MATRIX = projection;
    NODE_POSITION_WORLD = transform[3].xyz;
    NODE_POSITION_VIEW = MODELVIEW_MATRIX[3].xyz;
    CAMERA_POSITION_WORLD = INV_VIEW_MATRIX[3].xyz;
    CAMERA_DIRECTION_WORLD = INV_VIEW_MATRIX[2].xyz;
}
