// Deep in the Mandelbrot set, where the order of each sum shows.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 c = vec2(-0.7436, 0.1318) + (fragCoord / iResolution.y - 0.5) * mix(0.004, 0.001, sin(iTime));
    vec2 z = vec2(0.0);
    float steps = 0.0;
    for (; steps < 400.0 && dot(z, z) < 16.0; steps++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    fragColor = vec4(fract(steps / vec3(7.0, 31.0, 97.0)), 1.0);
}
