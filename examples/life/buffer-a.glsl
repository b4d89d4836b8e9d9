// iChannel0: Buffer A

bool starts_alive(uvec2 place) {
    uint bits = place.x * 2654435761u ^ place.y * 2246822519u;
    return ((bits ^ bits >> 15) * 3266489917u) >> 30 == 0u;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    ivec2 place = ivec2(fragCoord);
    float around = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            around += cell(iChannel0, place + ivec2(x, y));
        }
    }
    vec4 before = texelFetch(iChannel0, place, 0);
    bool lives = iFrame == 0 ? starts_alive(uvec2(place)) : around == 3.0 || around - before.r == 3.0;

    // Green keeps a fading trail.
    fragColor = vec4(lives, max(float(lives), 0.95 * before.g), 0.0, 1.0);
}
