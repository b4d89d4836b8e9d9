// StandardMaterial3D and ORMMaterial3D. Each uniform has the name and default of the property that sets it.
// The header defines the HAS_ parts, the filters, and for each texture an upper-case macro that reads it.
// A part is left out by the preprocessor where merely naming a built-in changes how a surface is drawn.

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, FILTER;
uniform bool albedo_texture_force_srgb = false;
uniform bool albedo_texture_msdf = false;
uniform float msdf_pixel_range = 4.0;
uniform float msdf_outline_size = 0.0;
uniform bool vertex_color_use_as_albedo = false;
uniform bool vertex_color_is_srgb = false;
uniform float roughness = 1.0;
uniform int distance_fade_mode = 0;
uniform float distance_fade_min_distance = 0.0;
uniform float distance_fade_max_distance = 10.0;
uniform int detail_uv_layer = 0;

uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);
uniform bool uv1_triplanar = false;
uniform bool uv1_world_triplanar = false;
uniform float uv1_triplanar_sharpness = 1.0;
uniform vec3 uv2_scale = vec3(1.0);
uniform vec3 uv2_offset = vec3(0.0);
uniform bool uv2_triplanar = false;
uniform bool uv2_world_triplanar = false;
uniform float uv2_triplanar_sharpness = 1.0;

varying vec3 first_point;
varying vec3 first_weights;
varying vec3 second_point;
varying vec3 second_weights;

// Where a texture is read: at `uv`, or on three planes through `point`.
struct Mapping {
	bool is_triplanar;
	vec2 uv;
	vec3 point;
	vec3 weights;
};

#define read(map, where) (where.is_triplanar ? texture(map, vec2(-where.point.z, where.point.y)) * where.weights.x + texture(map, where.point.xz) * where.weights.y + texture(map, where.point.xy) * where.weights.z : texture(map, where.uv))

float channel(vec4 texel, int number) {
	return number == 4 ? dot(texel.rgb, vec3(0.333333)) : texel[number & 3];
}

vec3 from_srgb(vec3 color) {
	return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

vec3 plane_weights(vec3 normal, float sharpness) {
	vec3 weights = pow(abs(normal), vec3(clamp(sharpness, 0.0, 150.0)));
	return weights / (weights.x + weights.y + weights.z);
}

// The coverage of a glyph whose distance field is in `texel`, which has been read as sRGB.
float glyph_coverage(vec4 texel, vec2 uv) {
	vec3 field = mix(1.055 * pow(texel.rgb, vec3(1.0 / 2.4)) - 0.055, 12.92 * texel.rgb, lessThan(texel.rgb, vec3(0.0031308)));
	float middle = clamp(field.b, min(field.r, field.g), max(field.r, field.g));
	float pixels = max(0.5 * dot(msdf_pixel_range / vec2(textureSize(albedo_texture, 0)), 1.0 / fwidth(uv)), 1.0);
	if (msdf_outline_size > 0.0) {
		float outline = min(msdf_outline_size, 0.5 * msdf_pixel_range - 1.0) / msdf_pixel_range;
		return clamp((min(middle, texel.a) - 0.5 + outline) * pixels, 0.0, 1.0);
	}
	return clamp((middle - 0.5) * pixels + 0.5, 0.0, 1.0);
}

#ifdef IS_ORM
uniform sampler2D orm_texture : FILTER;
#else
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform sampler2D metallic_texture : FILTER;
uniform int metallic_texture_channel = 0;
uniform sampler2D roughness_texture : FILTER;
uniform int roughness_texture_channel = 0;
#endif

#ifdef HAS_BILLBOARD
uniform int billboard_mode = 0;
uniform bool billboard_keep_scale = false;
uniform int particles_anim_h_frames = 1;
uniform int particles_anim_v_frames = 1;
uniform bool particles_anim_loop = false;

mat3 facing(mat3 camera, float roll) {
	const vec3 UP = vec3(0.0, 1.0, 0.0);
	if (billboard_mode == 2) {
		return mat3(normalize(cross(UP, camera[2])), UP, normalize(cross(camera[0], UP)));
	}
	return mat3(camera[0] * cos(roll) - camera[1] * sin(roll), camera[0] * sin(roll) + camera[1] * cos(roll), camera[2]);
}

vec2 flipbook_uv(vec2 uv, float progress) {
	vec2 grid = vec2(float(particles_anim_h_frames), float(particles_anim_v_frames));
	float count = grid.x * grid.y;
	float frame = floor(progress * count);
	frame = particles_anim_loop ? mod(frame, count) : clamp(frame, 0.0, count - 1.0);
	return (uv + vec2(mod(frame, grid.x), floor((frame + 0.5) / grid.x))) / grid;
}
#endif

#ifdef HAS_HEIGHT
uniform sampler2D heightmap_texture : SMOOTH_FILTER;
uniform float heightmap_scale = 5.0;
uniform bool heightmap_deep_parallax = false;
uniform int heightmap_min_layers = 8;
uniform int heightmap_max_layers = 32;
uniform bool heightmap_flip_tangent = false;
uniform bool heightmap_flip_binormal = false;
uniform bool heightmap_flip_texture = false;

float depth_at(vec2 uv) {
	Mapping place = Mapping(false, uv, vec3(0.0), vec3(0.0));
	vec4 texel = HEIGHTMAP_TEXTURE(place);
	return heightmap_flip_texture ? texel.r : 1.0 - texel.r;
}

// Follows the line of sight down into the height map.
vec2 parallax_uv(vec2 uv, vec3 to_eye) {
	vec2 flips = vec2(heightmap_flip_tangent ? -1.0 : 1.0, heightmap_flip_binormal ? 1.0 : -1.0);
	vec2 slide = to_eye.xy * flips * heightmap_scale * 0.01;
	float gap = depth_at(uv);
	if (!heightmap_deep_parallax) {
		return uv - slide * gap;
	}
	float stride = 1.0 / mix(float(heightmap_max_layers), float(heightmap_min_layers), abs(to_eye.z));
	float sunk = 0.0;
	while (gap > 0.0) {
		sunk += stride;
		gap = depth_at(uv - slide * sunk) - sunk;
	}
	float gap_before = depth_at(uv - slide * (sunk - stride)) - (sunk - stride);
	return uv - slide * (sunk - stride * gap / (gap - gap_before));
}
#endif

#if defined(HAS_REFRACTION) || defined(HAS_PROXIMITY_FADE)
uniform sampler2D scene_depth : hint_depth_texture, filter_nearest, repeat_disable;

float view_z(mat4 unproject, vec2 screen_uv, float depth) {
	vec4 point = unproject * vec4(2.0 * screen_uv - 1.0, depth, 1.0);
	return point.z / point.w;
}
#endif

#ifdef HAS_REFRACTION
uniform sampler2D scene_color : hint_screen_texture, filter_linear_mipmap, repeat_disable;
uniform sampler2D refraction_texture : FILTER;
uniform int refraction_texture_channel = 0;
uniform float refraction_scale = 0.05;
#endif

#ifdef HAS_EMISSION
uniform vec4 emission : source_color = vec4(0.0);
uniform float emission_energy_multiplier = 1.0;
uniform int emission_operator = 0;
uniform bool emission_on_uv2 = false;
uniform sampler2D emission_texture : source_color, FILTER;
#endif

#ifdef HAS_NORMAL_MAP
uniform float normal_scale = 1.0;
uniform sampler2D normal_texture : hint_normal, FILTER;
#endif

#ifdef HAS_BENT_NORMAL
uniform sampler2D bent_normal_texture : hint_normal, FILTER;
#endif

#ifdef HAS_RIM
uniform float rim = 1.0;
uniform float rim_tint = 0.5;
uniform sampler2D rim_texture : FILTER;
#endif

#ifdef HAS_CLEARCOAT
uniform float clearcoat = 1.0;
uniform float clearcoat_roughness = 0.5;
uniform sampler2D clearcoat_texture : FILTER;
#endif

#ifdef HAS_ANISOTROPY
uniform float anisotropy = 0.0;
uniform sampler2D anisotropy_flowmap : FILTER;
#endif

#ifdef HAS_AO
uniform float ao_light_affect = 0.0;
uniform bool ao_on_uv2 = false;
uniform int ao_texture_channel = 0;
uniform sampler2D ao_texture : FILTER;
#endif

#ifdef HAS_BACKLIGHT
uniform vec4 backlight : source_color = vec4(0.0);
uniform sampler2D backlight_texture : FILTER;
#endif

#ifdef HAS_SCATTERING
uniform float subsurf_scatter_strength = 0.0;
uniform sampler2D subsurf_scatter_texture : FILTER;
#endif

#ifdef HAS_TRANSMITTANCE
uniform vec4 subsurf_scatter_transmittance_color : source_color = vec4(1.0);
uniform float subsurf_scatter_transmittance_depth = 0.1;
uniform float subsurf_scatter_transmittance_boost = 0.0;
uniform sampler2D subsurf_scatter_transmittance_texture : FILTER;
#endif

#ifdef HAS_DETAIL
uniform int detail_blend_mode = 0;
uniform sampler2D detail_mask : FILTER;
uniform sampler2D detail_albedo : source_color, FILTER;
uniform sampler2D detail_normal : hint_normal, FILTER;

vec3 blend_detail(vec3 base, vec3 detail) {
	if (detail_blend_mode == 0) {
		return detail;
	}
	return detail_blend_mode == 3 ? base * detail : base + (detail_blend_mode == 1 ? detail : -detail);
}
#endif

uniform float grow_amount = 0.0;
uniform float point_size = 1.0;
uniform float z_clip_scale = 1.0;
uniform float fov_override = 75.0;
uniform float alpha_scissor_threshold = 0.5;
uniform float alpha_hash_scale = 1.0;
uniform float alpha_antialiasing_edge = 0.3;
uniform float proximity_fade_distance = 1.0;

void vertex() {
	ROUGHNESS = roughness;
	if (vertex_color_is_srgb) {
		COLOR.rgb = from_srgb(COLOR.rgb);
	}
	if (!uv1_triplanar) {
		UV = UV * uv1_scale.xy + uv1_offset.xy;
	}
	if (detail_uv_layer == 1 && !uv2_triplanar) {
		UV2 = UV2 * uv2_scale.xy + uv2_offset.xy;
	}

	vec3 world_vertex = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	vec3 normal = uv1_world_triplanar ? MODEL_NORMAL_MATRIX * NORMAL : NORMAL;
	first_point = ((uv1_world_triplanar ? world_vertex : VERTEX) * uv1_scale + uv1_offset) * vec3(1.0, -1.0, 1.0);
	first_weights = plane_weights(normal, uv1_triplanar_sharpness);
	second_point = ((uv2_world_triplanar ? world_vertex : VERTEX) * uv2_scale + uv2_offset) * vec3(1.0, -1.0, 1.0);
	second_weights = plane_weights(uv2_world_triplanar ? mat3(MODEL_MATRIX) * NORMAL : NORMAL, uv2_triplanar_sharpness);
	if (uv1_triplanar || uv2_triplanar) {
		vec3 shares = abs(normal);
		mat3 to_mesh = uv1_world_triplanar ? inverse(MODEL_NORMAL_MATRIX) : mat3(1.0);
		TANGENT = to_mesh * normalize(vec3(shares.y + shares.z, 0.0, -shares.x));
		BINORMAL = to_mesh * normalize(vec3(0.0, shares.x + shares.z, -shares.y));
	}

#ifdef HAS_BILLBOARD
	mat3 turned = facing(mat3(MAIN_CAM_INV_VIEW_MATRIX), 0.0);
	if (billboard_mode == 3) {
		turned = facing(mat3(INV_VIEW_MATRIX), INSTANCE_CUSTOM.x);
		UV = flipbook_uv(UV, INSTANCE_CUSTOM.z);
	}
	for (int axis = 0; axis < 3; axis++) {
		float scale = billboard_keep_scale ? length(MODEL_MATRIX[axis].xyz) : 1.0;
		MODELVIEW_MATRIX[axis] = VIEW_MATRIX * vec4(turned[axis] * scale, 0.0);
	}
	MODELVIEW_NORMAL_MATRIX = mat3(MODELVIEW_MATRIX);
#endif
#ifdef HAS_FIXED_SIZE
	float apparent = PROJECTION_MATRIX[3][3] != 0.0 ? 1.0 / abs(PROJECTION_MATRIX[1][1]) : -MODELVIEW_MATRIX[3].z;
	for (int axis = 0; axis < 3; axis++) {
		MODELVIEW_MATRIX[axis] *= apparent;
	}
#endif
#ifdef HAS_GROW
	VERTEX += NORMAL * grow_amount;
#endif
#ifdef HAS_POINTS
	POINT_SIZE = point_size;
#endif
#ifdef HAS_Z_CLIP_SCALE
	Z_CLIP_SCALE = z_clip_scale;
#endif
#ifdef HAS_FOV_OVERRIDE
	if (!IN_SHADOW_PASS) {
		float zoom = 1.0 / (tan(radians(0.5 * fov_override)) * abs(PROJECTION_MATRIX[1][1]));
		PROJECTION_MATRIX[0][0] *= zoom;
		PROJECTION_MATRIX[1][1] *= zoom;
	}
#endif
}

void fragment() {
	Mapping first = Mapping(uv1_triplanar, UV, first_point, first_weights);
	Mapping second = Mapping(uv2_triplanar, UV2, second_point, second_weights);
#ifdef HAS_HEIGHT
	if (!uv1_triplanar) {
		first.uv = parallax_uv(UV, normalize(VIEW * mat3(TANGENT, BINORMAL, NORMAL)));
	#ifdef HAS_DETAIL
		second.uv -= detail_uv_layer == 1 ? first.uv : vec2(0.0);
	#endif
	}
#endif

	Mapping painted = first;
#ifdef HAS_POINTS
	painted = Mapping(false, POINT_COORD, vec3(0.0), vec3(0.0));
#endif
	vec4 paint = ALBEDO_TEXTURE(painted);
	if (albedo_texture_msdf && !uv1_triplanar) {
		paint = vec4(1.0, 1.0, 1.0, glyph_coverage(paint, painted.uv));
	} else if (albedo_texture_force_srgb) {
		paint.rgb = from_srgb(paint.rgb);
	}
	paint *= vertex_color_use_as_albedo ? albedo_color * COLOR : albedo_color;
	ALBEDO = paint.rgb;

#ifdef IS_ORM
	vec4 orm = ORM_TEXTURE(first);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	ROUGHNESS = roughness * channel(ROUGHNESS_TEXTURE(first), roughness_texture_channel);
	METALLIC = metallic * channel(METALLIC_TEXTURE(first), metallic_texture_channel);
	SPECULAR = metallic_specular;
#endif
#ifdef HAS_NORMAL_MAP
	NORMAL_MAP = NORMAL_TEXTURE(first).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef HAS_BENT_NORMAL
	BENT_NORMAL_MAP = BENT_NORMAL_TEXTURE(first).rgb;
#endif
#ifdef HAS_EMISSION
	vec4 glow = emission_on_uv2 ? EMISSION_TEXTURE(second) : EMISSION_TEXTURE(first);
	EMISSION = (emission_operator == 0 ? emission.rgb + glow.rgb : emission.rgb * glow.rgb) * emission_energy_multiplier;
#endif

#ifdef HAS_REFRACTION
	vec3 bending = NORMAL;
	#ifdef HAS_NORMAL_MAP
	vec2 slope = 2.0 * NORMAL_MAP.xy - 1.0;
	vec3 bumped = mat3(TANGENT, BINORMAL, NORMAL) * vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));
	bending = normalize(mix(NORMAL, bumped, normal_scale));
	#endif
	vec2 shift = -bending.xy * refraction_scale * channel(REFRACTION_TEXTURE(first), refraction_texture_channel);
	// What lies in front of the surface is not pulled into it.
	float behind = VERTEX.z - view_z(INV_PROJECTION_MATRIX, SCREEN_UV, textureLod(scene_depth, SCREEN_UV + shift, 0.0).r);
	vec3 through = textureLod(scene_color, SCREEN_UV + shift * smoothstep(0.0, 1.0, behind), 8.0 * ROUGHNESS).rgb;
	EMISSION += through * (1.0 - paint.a) * EXPOSURE;
	ALBEDO *= paint.a;
	ALPHA = 1.0;
#elif defined(HAS_ALPHA)
	ALPHA *= paint.a;
#endif
#ifdef HAS_SCISSOR
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef HAS_HASH
	ALPHA_HASH_SCALE = alpha_hash_scale;
#endif
#ifdef HAS_COVERAGE
	ALPHA_ANTIALIASING_EDGE = alpha_antialiasing_edge;
	ALPHA_TEXTURE_COORDINATE = UV * vec2(textureSize(albedo_texture, 0));
#endif
#ifdef HAS_PROXIMITY_FADE
	float clearance = VERTEX.z - view_z(INV_PROJECTION_MATRIX, SCREEN_UV, textureLod(scene_depth, SCREEN_UV, 0.0).r);
	ALPHA *= smoothstep(0.0, proximity_fade_distance, clearance);
#endif

	float reach = length(distance_fade_mode == 3 ? VIEW_MATRIX * MODEL_MATRIX[3] : vec4(VERTEX, 0.0));
	float presence = smoothstep(distance_fade_min_distance, distance_fade_max_distance, reach);
#ifdef HAS_DITHER
	if (presence < max(fract(52.9829189 * fract(dot(FRAGCOORD.xy, vec2(0.06711056, 0.00583715)))), 0.001)) {
		discard;
	}
#elif defined(HAS_ALPHA)
	ALPHA *= distance_fade_mode == 1 ? presence : 1.0;
#endif

#ifdef HAS_RIM
	vec4 rim_map = RIM_TEXTURE(first);
	RIM = rim * rim_map.r;
	RIM_TINT = rim_tint * rim_map.g;
#endif
#ifdef HAS_CLEARCOAT
	vec4 coat = CLEARCOAT_TEXTURE(first);
	CLEARCOAT = clearcoat * coat.r;
	CLEARCOAT_ROUGHNESS = clearcoat_roughness * coat.g;
#endif
#ifdef HAS_ANISOTROPY
	vec4 flow = ANISOTROPY_FLOWMAP(first);
	ANISOTROPY = anisotropy * flow.a;
	ANISOTROPY_FLOW = 2.0 * flow.rg - 1.0;
#endif
#ifdef HAS_AO
	#ifdef IS_ORM
	AO = orm.r;
	#else
	AO = channel(ao_on_uv2 ? AO_TEXTURE(second) : AO_TEXTURE(first), ao_texture_channel);
	#endif
	AO_LIGHT_AFFECT = ao_light_affect;
#endif
#ifdef HAS_SCATTERING
	SSS_STRENGTH = subsurf_scatter_strength * SUBSURF_SCATTER_TEXTURE(first).r;
#endif
#ifdef HAS_TRANSMITTANCE
	SSS_TRANSMITTANCE_COLOR = subsurf_scatter_transmittance_color * SUBSURF_SCATTER_TRANSMITTANCE_TEXTURE(first);
	SSS_TRANSMITTANCE_DEPTH = subsurf_scatter_transmittance_depth;
	SSS_TRANSMITTANCE_BOOST = subsurf_scatter_transmittance_boost;
#endif
#ifdef HAS_BACKLIGHT
	BACKLIGHT = backlight.rgb + BACKLIGHT_TEXTURE(first).rgb;
#endif
#ifdef HAS_DETAIL
	Mapping detailed = first;
	if (detail_uv_layer == 1) {
		detailed = second;
	}
	vec4 detail = DETAIL_ALBEDO(detailed);
	float cover = detail.a * DETAIL_MASK(first).r;
	ALBEDO = mix(ALBEDO, blend_detail(ALBEDO, detail.rgb), cover);
	NORMAL_MAP = mix(NORMAL_MAP, DETAIL_NORMAL(detailed).rgb, cover);
#endif
}
