// Truchet tiles: two quarter circles in each, turned at random, which join into winding paths.
shader_type canvas_item;

uniform float tiles : hint_range(1.0, 40.0, 1.0) = 8.0;
uniform float line_width : hint_range(0.0, 0.4) = 0.16;
uniform int seed = 1;
uniform vec3 dark : source_color = vec3(0.07, 0.16, 0.27);
uniform vec3 light : source_color = vec3(0.16, 0.5, 0.55);
uniform vec3 line : source_color = vec3(0.98, 0.82, 0.45);

bool is_turned(ivec2 tile) {
	uint bits = uint(tile.x) * 747796405u + uint(tile.y + seed * 4099) * 2891336453u;
	return ((bits ^ (bits >> 15u)) * 277803737u) >> 31u == 1u;
}

void fragment() {
	vec2 place = UV * tiles;
	ivec2 tile = ivec2(floor(place));
	vec2 within = fract(place);
	bool turned = is_turned(tile);
	if (turned) {
		within.x = 1.0 - within.x;
	}
	float from_arc = min(length(within), length(within - 1.0)) - 0.5;

	// The two sides of a path keep their colours from tile to tile.
	bool is_odd = ((tile.x + tile.y) & 1) == 1;
	vec3 ground = (from_arc < 0.0) == (is_odd == turned) ? dark : light;

	float swell = 1.0 + 0.3 * sin(TAU * (UV.x + UV.y) - 2.0 * TIME);
	float outside = abs(from_arc) - 0.5 * line_width * swell;
	COLOR = vec4(mix(line, ground, clamp(outside / fwidth(place.x) + 0.5, 0.0, 1.0)), 1.0);
}
