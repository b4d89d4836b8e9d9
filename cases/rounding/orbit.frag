// A chaotic map through each function that has Mesa's rounding.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = 4.0 * fragCoord / iResolution.xy;
    for (int turn = 0; turn < 40; turn++) {
        vec2 size = abs(p) + 0.5;
        p = vec2(3.0 * sin(exp2(p.y)), 3.0 * cos(2.0 * p.x)) + vec2(log2(size.x), pow(size.y, 0.3)) / exp(size.yx);
    }
    fragColor = vec4(0.5 + p / 7.0, 0.5, 1.0);
}
