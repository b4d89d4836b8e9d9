// Step 4: Truchet tiles. One tile of two quarter circles, mirrored or not by cell, joins into winding paths.
#ifdef GL_ES
precision mediump float;
#endif

uniform vec2 u_resolution;
uniform float u_time;

const float ROWS = 8.0;

bool is_mirrored(vec2 cell) {
    return mod(cell.x * cell.x * 7.0 + cell.y * cell.y * 3.0 + cell.x * cell.y * 5.0 + cell.x, 11.0) < 5.5;
}

void main() {
    vec2 place = gl_FragCoord.xy / u_resolution.y * ROWS;
    vec2 inside = fract(place);
    if (is_mirrored(floor(place))) {
        inside.x = 1.0 - inside.x;
    }

    float to_path = abs(min(length(inside), length(1.0 - inside)) - 0.5);
    float pixel = ROWS / u_resolution.y;
    float path = smoothstep(pixel, -pixel, to_path - 0.13);
    vec3 paint = 0.6 + 0.35 * cos(u_time + 0.3 * (place.x + place.y) + vec3(0.0, 1.5, 3.0));

    gl_FragColor = vec4(mix(vec3(0.07, 0.08, 0.13), paint, path), 1.0);
}
