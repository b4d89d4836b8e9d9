// PhysicalSkyMaterial: single Rayleigh and Mie scattering of the first sun, after Hoffman and Preetham.

uniform float rayleigh_coefficient = 2.0;
uniform vec4 rayleigh_color : source_color = vec4(0.3, 0.405, 0.6, 1.0);
uniform float mie_coefficient = 0.005;
uniform float mie_eccentricity = 0.8;
uniform vec4 mie_color : source_color = vec4(0.69, 0.729, 0.812, 1.0);
uniform float turbidity = 10.0;
uniform float sun_disk_scale = 1.0;
uniform vec4 ground_color : source_color = vec4(0.1, 0.07, 0.034, 1.0);
uniform float energy_multiplier = 1.0;
uniform bool has_texture = false;
uniform sampler2D night_sky : source_color, filter_linear;

float mie_phase(float aligned) {
	float g = mie_eccentricity;
	float spread = 1.0 + g * (g - 2.0 * aligned);
	return (1.0 - g * g) / (4.0 * PI * spread * sqrt(spread));
}

void sky() {
	COLOR = has_texture ? texture(night_sky, SKY_COORDS).rgb : vec3(0.0);
	if (LIGHT0_ENABLED) {
		float sun_height = LIGHT0_DIRECTION.y;
		float sunlight = max(0.757 * sun_height, 0.0) * LIGHT0_ENERGY;
		float daylight = min(exp(sun_height), 1.0);
		vec3 rayleigh = rayleigh_color.rgb * (0.0001 * (rayleigh_coefficient + daylight - 1.0));
		vec3 mie = mie_color.rgb * (0.000434 * turbidity * mie_coefficient);

		float height = max(EYEDIR.y, 0.0);
		float air_mass = 1.0 / (height + 0.15 * pow(3.885 + 54.5 * height, -1.253));
		vec3 passing = exp(-(8400.0 * rayleigh + 1250.0 * mie) * air_mass);

		float aligned = dot(EYEDIR, LIGHT0_DIRECTION);
		float rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + 0.25 * (aligned + 1.0) * (aligned + 1.0));
		vec3 scattered = sunlight * (rayleigh * rayleigh_phase + mie * mie_phase(aligned)) / (rayleigh + mie);
		vec3 air = scattered * (1.0 - passing);
		air *= sqrt(air) * mix(vec3(1.0), sqrt(scattered * passing), min(pow(max(1.0 - sun_height, 0.0), 5.0), 1.0));
		air *= mix(ground_color.rgb, vec3(1.0), smoothstep(-0.1, 0.1, EYEDIR.y));

		float disk_angle = LIGHT0_SIZE * sun_disk_scale;
		float disk = disk_angle > 0.0 ? smoothstep(cos(disk_angle), cos(0.5 * disk_angle), aligned) : 0.0;
		vec3 beyond = COLOR + LIGHT0_COLOR * (sunlight * disk);
		COLOR = pow(air + beyond * passing, vec3(1.0 / (1.2 + 1.2 * daylight)));
	}
	COLOR *= energy_multiplier;
}
