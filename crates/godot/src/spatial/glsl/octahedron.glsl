// The sky is kept as an unfolded octahedron, with a mirrored margin for filters to run into.

const float OCTAHEDRON_SPAN = 0.8;

vec2 direction_to_octahedron(vec3 direction) {
    vec3 size = abs(direction);
    vec2 point = direction.z < 0.0 ? size.xy + size.z : size.xy;
    point *= 0.5 * OCTAHEDRON_SPAN / (size.x + size.y + size.z);
    return 0.5 + vec2(direction.x < 0.0 ? -point.x : point.x, direction.y < 0.0 ? -point.y : point.y);
}

vec3 octahedron_to_direction(vec2 uv) {
    vec2 point = (uv - 0.5) * (2.0 / OCTAHEDRON_SPAN);
    vec2 mirror = 1.0 - 2.0 * step(1.0, abs(point.yx));
    point = (2.0 * clamp(point, -1.0, 1.0) - point) * mirror;
    float z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(point + sign(point) * min(z, 0.0), z));
}
