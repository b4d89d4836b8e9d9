// Sine waves that roll over a surface, lifting it along its normals.
shader_type spatial;

group_uniforms Shape;
uniform int pattern : hint_enum("Ribs", "Weave", "Ripples") = 0;
/** Waves along U and V. Whole numbers meet up on a closed surface. */
uniform vec2 count = vec2(3.0, 2.0);
uniform float height : hint_range(0.0, 0.3) = 0.06;
/** Waves that pass each second. */
uniform float speed : hint_range(-2.0, 2.0) = 0.5;
/** The length of the surface along U and V, which turns slopes into normals. */
uniform vec2 span = vec2(2.0);

group_uniforms Color;
uniform vec3 trough : source_color = vec3(0.02, 0.16, 0.42);
uniform vec3 flank : source_color = vec3(0.05, 0.62, 0.7);
uniform vec3 crest : source_color = vec3(1.0, 0.84, 0.58);

struct Wave {
	float level;
	vec2 slope;
};

Wave wave_at(vec2 uv) {
	vec2 rate = TAU * count;
	float travel = TAU * speed * TIME;
	Wave wave;
	switch (pattern) {
		case 0: {
			float phase = dot(rate, uv) - travel;
			wave = Wave(sin(phase), rate * cos(phase));
			break;
		}
		case 1: {
			vec2 phase = rate * uv - vec2(travel, 0.0);
			wave = Wave(sin(phase.x) * sin(phase.y), rate * cos(phase) * sin(phase.yx));
			break;
		}
		default: {
			// Two stones dropped in a pond.
			wave = Wave(0.0, vec2(0.0));
			for (int stone = 0; stone < 2; stone++) {
				vec2 offset = uv - (stone == 0 ? vec2(0.3, 0.62) : vec2(0.72, 0.36));
				float radius = sqrt(dot(offset, offset) + 0.002);
				float phase = rate.x * radius - travel;
				wave.level += 0.5 * sin(phase);
				wave.slope += 0.5 * rate.x * cos(phase) * offset / radius;
			}
			break;
		}
	}
	return wave;
}

void vertex() {
	VERTEX += NORMAL * height * wave_at(UV).level;
}

void fragment() {
	Wave wave = wave_at(UV);
	vec2 slope = height * wave.slope / span;
	// BINORMAL points against V.
	NORMAL = normalize(NORMAL - slope.x * TANGENT + slope.y * BINORMAL);
	ALBEDO = mix(mix(trough, flank, smoothstep(-1.0, 0.2, wave.level)), crest, smoothstep(0.35, 1.0, wave.level));
	ROUGHNESS = 0.28;
}
