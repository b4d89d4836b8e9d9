// Turns the six faces of an omni light's shadow into one half of a dual paraboloid.

// Three faces across, for X, Y and Z, and two down, for + and -.
uniform sampler2D faces;
uniform float face_size;
uniform vec3 tile;
uniform float z_sign;
// Near and far.
uniform vec2 range;

float paraboloid_depth() {
    vec2 point = clamp((FRAGCOORD.xy - tile.xy) * ((tile.z + 2.0) / squared(tile.z)) - 1.0 / tile.z, 0.0, 1.0);
    point = 2.0 * point - 1.0;
    vec3 direction = vec3(point, z_sign * 0.5 * (1.0 - dot(point, point)));

    // A face looks along one axis, with the next axis up.
    vec3 size = abs(direction);
    float axis = size.x >= max(size.y, size.z) ? 0.0 : size.y >= size.z ? 1.0 : 2.0;
    direction = axis == 0.0 ? direction : axis == 1.0 ? direction.yzx : direction.zxy;
    vec2 slope = vec2(direction.z / direction.x, -direction.y / abs(direction.x));
    vec2 place = clamp((0.5 * slope + 0.5) * face_size, 0.5, face_size - 0.5);
    place += vec2(axis, direction.x < 0.0 ? 1.0 : 0.0) * face_size + 0.5;

    vec2 corner = floor(place);
    float depth = bilinear(textureGather(faces, corner / (vec2(3.0, 2.0) * face_size)), place - corner);
    float along_axis = range.x / mix(range.x, range.y, depth);
    return max(1.0 - along_axis * sqrt(1.0 + dot(slope, slope)), 0.0);
}
