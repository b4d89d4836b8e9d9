// Step 2: matrices inside cells. Each cell is a small picture of its own, so it can be turned about its middle.
#ifdef GL_ES
precision mediump float;
#endif

uniform vec2 u_resolution;
uniform float u_time;

const float ROWS = 5.0;

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void main() {
    vec2 place = gl_FragCoord.xy / u_resolution.y * ROWS;
    vec2 cell = floor(place);
    float direction = 1.0 - 2.0 * mod(cell.x + cell.y, 2.0);
    vec2 inside = turn(direction * (0.4 + 0.6 * u_time)) * (fract(place) - 0.5);

    float pixel = ROWS / u_resolution.y;
    float square = smoothstep(pixel, -pixel, max(abs(inside.x), abs(inside.y)) - 0.33);
    vec3 paint = direction > 0.0 ? vec3(0.1, 0.55, 0.6) : vec3(0.9, 0.35, 0.25);

    gl_FragColor = vec4(mix(vec3(0.96, 0.93, 0.85), paint, square), 1.0);
}
