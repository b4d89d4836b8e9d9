// Step 1: a grid. Scale the picture up, and `fract` gives every cell its own 0 to 1 coordinates.
#ifdef GL_ES
precision mediump float;
#endif

uniform vec2 u_resolution;
uniform float u_time;

const float ROWS = 6.0;

void main() {
    vec2 place = gl_FragCoord.xy / u_resolution.y * ROWS;
    vec2 cell = floor(place);
    vec2 inside = fract(place);

    // The cell's number makes each disc swell at its own time.
    float radius = 0.3 + 0.12 * sin(2.0 * u_time + 0.7 * (cell.x + cell.y));
    float pixel = ROWS / u_resolution.y;
    float disc = smoothstep(pixel, -pixel, distance(inside, vec2(0.5)) - radius);

    gl_FragColor = vec4(mix(vec3(0.08, 0.12, 0.22), vec3(0.95, 0.45 + 0.4 * inside.y, 0.3), disc), 1.0);
}
