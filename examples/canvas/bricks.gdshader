// A running-bond wall. Odd rows slide sideways as time passes.
shader_type canvas_item;

uniform vec2 bricks = vec2(5.0, 12.0);
/** As a share of a brick's height. */
uniform float joint : hint_range(0.0, 0.5) = 0.14;
uniform float slide_speed : hint_range(-2.0, 2.0) = 0.25;
uniform vec3 clay : source_color = vec3(0.72, 0.3, 0.2);
uniform vec3 mortar : source_color = vec3(0.85, 0.82, 0.75);

float shade_of(ivec2 brick) {
	uint bits = uint(brick.x) * 747796405u + uint(brick.y) * 2891336453u;
	bits = (bits ^ (bits >> 15u)) * 277803737u;
	return float(bits >> 24u) / 255.0;
}

void fragment() {
	vec2 wall = UV * bricks;
	wall.x += mod(floor(wall.y), 2.0) * (0.5 + TIME * slide_speed);

	// Measured in brick heights both ways, so that all joints are equally wide.
	vec2 to_edge = (0.5 - abs(fract(wall) - 0.5)) * vec2(bricks.y / bricks.x, 1.0);
	float inside = min(to_edge.x, to_edge.y) - 0.5 * joint;

	vec3 brick = clay * mix(0.75, 1.15, shade_of(ivec2(floor(wall))));
	brick *= mix(0.8, 1.0, smoothstep(0.0, 0.12, inside));
	COLOR = vec4(mix(mortar, brick, clamp(inside / fwidth(wall.y) + 0.5, 0.0, 1.0)), 1.0);
}
