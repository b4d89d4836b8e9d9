// What a mesh is drawn with when no vertex shader is given.
uniform mat4 u_modelViewProjectionMatrix;

attribute vec4 a_position;
attribute vec4 a_color;
attribute vec3 a_normal;
attribute vec2 a_texcoord;
attribute vec4 a_tangent;

varying vec4 v_position;
varying vec4 v_color;
varying vec3 v_normal;
varying vec2 v_texcoord;
varying vec4 v_tangent;
varying mat3 v_tangentToWorld;

void main() {
    v_position = a_position;
    v_color = a_color;
    v_normal = a_normal;
    v_tangent = a_tangent;
    v_tangentToWorld = mat3(normalize(a_tangent.xyz), normalize(cross(a_normal, a_tangent.xyz)), normalize(a_normal));
#ifdef MODEL_VERTEX_TEXCOORD
    v_texcoord = a_texcoord;
#else
    v_texcoord = 0.5 + 0.5 * a_position.xy;
#endif
    gl_Position = u_modelViewProjectionMatrix * a_position;
}
