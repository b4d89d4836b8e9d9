// iChannel0: Buffer A

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 state = texelFetch(iChannel0, ivec2(fragCoord), 0);
    fragColor = vec4(max(vec3(state.r), state.g * vec3(0.0, 0.35, 0.7)), 1.0);
}
