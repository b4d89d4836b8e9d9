// White noise from three kinds of hash, one in each channel.
float by_sine(vec2 p) { return fract(sin(dot(p, vec2(41.3, 289.1))) * 1048576.0); }

float by_dot(vec2 p) {
    vec3 q = fract(p.xyx * 0.1173);
    q += dot(q, q.yzx + 47.31);
    return fract((q.x + q.y) * q.z * 64.0);
}

float by_product(vec2 p) {
    vec2 q = 211.7 * fract(p * 37.219);
    return fract((q.x + q.y) * q.x * q.y);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = vec4(by_sine(fragCoord), by_dot(fragCoord), by_product(fragCoord), 1.0);
}
