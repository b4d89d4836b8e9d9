// ProceduralSkyMaterial. Its colours come multiplied by their energies.

uniform vec4 sky_top_color;
uniform vec4 sky_horizon_color;
uniform float sky_curve = 0.15;
uniform float sky_energy_multiplier = 1.0;
uniform bool has_texture = false;
uniform sampler2D sky_cover : source_color, filter_linear;
uniform vec4 sky_cover_modulate : source_color = vec4(1.0);
uniform vec4 ground_bottom_color;
uniform vec4 ground_horizon_color;
uniform float ground_curve = 0.02;
uniform float sun_angle_max = 30.0;
uniform float sun_curve = 0.15;
uniform float energy_multiplier = 1.0;

vec3 with_sun(vec3 color, bool is_there, float aligned, vec3 sun, float size) {
	float halo_edge = cos(radians(sun_angle_max));
	if (!is_there || aligned <= min(halo_edge, cos(size))) {
		return color;
	}
	float halo = pow((aligned - halo_edge) / (cos(size) - halo_edge), 1.6 / pow(sun_curve, 1.4));
	return mix(color, sun, aligned > cos(size) ? 1.0 : halo);
}

void sky() {
	float lowness = max(1.0 - abs(EYEDIR.y), 0.0);
	if (EYEDIR.y < 0.0) {
		COLOR = mix(ground_bottom_color.rgb, ground_horizon_color.rgb, pow(lowness, 0.6 / ground_curve));
	} else {
		COLOR = mix(sky_top_color.rgb, sky_horizon_color.rgb, pow(lowness, 0.6 / sky_curve));
		COLOR = with_sun(COLOR, LIGHT0_ENABLED, dot(LIGHT0_DIRECTION, EYEDIR), LIGHT0_COLOR * LIGHT0_ENERGY, LIGHT0_SIZE);
		COLOR = with_sun(COLOR, LIGHT1_ENABLED, dot(LIGHT1_DIRECTION, EYEDIR), LIGHT1_COLOR * LIGHT1_ENERGY, LIGHT1_SIZE);
		COLOR = with_sun(COLOR, LIGHT2_ENABLED, dot(LIGHT2_DIRECTION, EYEDIR), LIGHT2_COLOR * LIGHT2_ENERGY, LIGHT2_SIZE);
		COLOR = with_sun(COLOR, LIGHT3_ENABLED, dot(LIGHT3_DIRECTION, EYEDIR), LIGHT3_COLOR * LIGHT3_ENERGY, LIGHT3_SIZE);
		if (has_texture) {
			vec4 cover = texture(sky_cover, SKY_COORDS) * sky_cover_modulate;
			COLOR += cover.rgb * cover.a * sky_energy_multiplier;
		}
	}
	COLOR *= energy_multiplier;
}
