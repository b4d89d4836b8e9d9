// The scene buffers that a shader can ask for, and what a lone vertex shader is shown with.
uniform mat4 u_viewMatrix;
uniform mat3 u_normalMatrix;

varying vec4 v_position;
varying vec3 v_normal;

void main() {
#if defined(u_sceneNormal)
    gl_FragColor = vec4(normalize(u_normalMatrix * v_normal), 1.0);
#elif defined(u_scenePosition)
    gl_FragColor = u_viewMatrix * v_position;
#else
    // A vertex shader need not give a normal, so faces are lit by how the distance slopes across them.
    float slope = length(vec2(dFdx(gl_FragCoord.w), dFdy(gl_FragCoord.w))) / gl_FragCoord.w;
    gl_FragColor = vec4(vec3(0.2 + 0.7 * inversesqrt(1.0 + 200000.0 * slope * slope)), 1.0);
#endif
}
