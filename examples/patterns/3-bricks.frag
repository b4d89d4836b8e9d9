// Step 3: offset rows. `mod` tells odd rows from even ones, and the odd ones slide by half a brick.
#ifdef GL_ES
precision mediump float;
#endif

uniform vec2 u_resolution;
uniform float u_time;

const float ROWS = 10.0;
const vec2 BRICK = vec2(2.2, 1.0);
const float MORTAR = 0.06;

void main() {
    vec2 place = gl_FragCoord.xy / u_resolution.y * ROWS / BRICK;
    place.x += mod(floor(place.y), 2.0) * (0.5 + 0.2 * u_time);

    vec2 to_edge = (0.5 - abs(fract(place) - 0.5)) * BRICK;
    float pixel = ROWS / u_resolution.y;
    float brick = smoothstep(-pixel, pixel, min(to_edge.x, to_edge.y) - MORTAR);
    float firing = fract(dot(floor(place), vec2(0.618, 0.382)));
    vec3 clay = mix(vec3(0.55, 0.2, 0.14), vec3(0.8, 0.42, 0.26), firing);

    gl_FragColor = vec4(mix(vec3(0.85, 0.82, 0.76), clay, brick), 1.0);
}
