// The shader of docs/guide.md: one wave, with its slope worked out by hand.
shader_type spatial;

uniform vec2 frequency = vec2(2.0, 1.0);
uniform float height : hint_range(0.0, 0.5) = 0.15;
uniform float bumpiness : hint_range(0.0, 2.0) = 1.0;

float swell(vec2 uv) {
	vec2 phase = TAU * frequency * uv;
	return sin(phase.x + TIME) * sin(phase.y);
}

void vertex() {
	VERTEX += NORMAL * height * swell(UV);
}

void fragment() {
	float level = swell(UV);
	vec2 phase = TAU * frequency * UV + vec2(TIME, 0.0);
	vec2 slope = bumpiness * height * TAU * frequency * cos(phase) * sin(phase.yx);
	NORMAL = normalize(NORMAL - slope.x * TANGENT + slope.y * BINORMAL);
	ALBEDO = mix(vec3(0.02, 0.15, 0.4), vec3(0.7, 0.9, 0.9), 0.5 + 0.5 * level);
}
