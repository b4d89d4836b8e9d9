//! What each `shader_type` offers: stages, built-in variables, functions and modes.

use crate::tree::{Scalar, Type};

pub struct ShaderType {
    pub name: &'static str,
    pub stages: &'static [&'static str],
    /// Where they are seen, `in` or `out`, a type, and names. `*` is every function; `const` is anywhere.
    variables: &'static [(&'static str, &'static str, &'static str, &'static str)],
    /// Names, results and parameters.
    pub functions: &'static [(&'static str, Type, &'static [Type])],
    pub(super) render_modes: &'static [Mode],
    pub(super) stencil_modes: &'static [Mode],
    /// What Forward+ leaves of the 32 that it has.
    pub(super) varying_slots: usize,
}

/// A flag, or a prefix with the choices that exclude each other.
pub(super) type Mode = (&'static str, &'static [&'static str]);

pub struct BuiltIn {
    pub name: &'static str,
    pub is_writable: bool,
    pub type_name: &'static str,
    places: &'static str,
}

impl BuiltIn {
    /// `stage` is `None` in a function that is not a stage, and outside functions.
    pub fn is_seen(&self, in_function: bool, stage: Option<&str>) -> bool {
        match self.places {
            "const" => true,
            "*" => in_function,
            _ => self.stages().any(|own| Some(own) == stage),
        }
    }

    pub(super) fn stages(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.places.split(' ')
    }
}

impl ShaderType {
    pub fn named(name: &str) -> Option<&'static Self> {
        SHADER_TYPES.iter().find(|known| known.name == name)
    }

    pub fn built_ins(&self) -> impl Iterator<Item = BuiltIn> + use<> {
        self.variables.iter().flat_map(|&(places, access, type_name, names)| {
            names.split_ascii_whitespace().map(move |name| BuiltIn {
                name,
                is_writable: access == "out",
                type_name,
                places,
            })
        })
    }

    pub fn render_mode_names(&self) -> Vec<String> {
        mode_names(self.render_modes)
    }

    pub fn stencil_mode_names(&self) -> Vec<String> {
        mode_names(self.stencil_modes)
    }
}

fn mode_names(modes: &[Mode]) -> Vec<String> {
    let spell = |&(name, choices): &Mode| match choices {
        [] => vec![name.to_owned()],
        _ => choices.iter().map(|choice| format!("{name}_{choice}")).collect(),
    };
    modes.iter().flat_map(spell).collect()
}

const VEC2: Type = Type::Vector(Scalar::Float, 2);
const VEC3: Type = Type::Vector(Scalar::Float, 3);
const VEC4: Type = Type::Vector(Scalar::Float, 4);
const MAT4: Type = Type::Matrix { columns: 4, rows: 4 };

pub static SHADER_TYPES: [ShaderType; 5] = [SPATIAL, CANVAS_ITEM, PARTICLES, SKY, FOG];

#[rustfmt::skip]
const SPATIAL: ShaderType = ShaderType {
    name: "spatial",
    stages: &["vertex", "fragment", "light"],
    variables: &[
        ("const", "in", "float", "PI TAU E CLIP_SPACE_FAR"),
        ("const", "in", "bool", "OUTPUT_IS_SRGB IS_MULTIVIEW"),
        ("*", "in", "float", "TIME EXPOSURE"),
        ("*", "in", "bool", "IN_SHADOW_PASS"),
        ("vertex fragment light", "in", "mat4", "MODEL_MATRIX VIEW_MATRIX INV_VIEW_MATRIX INV_PROJECTION_MATRIX"),
        ("vertex fragment light", "in", "vec2", "VIEWPORT_SIZE"),
        ("vertex fragment", "in", "mat3", "MODEL_NORMAL_MATRIX"),
        ("vertex fragment", "in", "vec3", "NODE_POSITION_WORLD NODE_POSITION_VIEW CAMERA_POSITION_WORLD
            CAMERA_DIRECTION_WORLD EYE_OFFSET"),
        ("vertex fragment", "in", "uint", "CAMERA_VISIBLE_LAYERS"),
        ("vertex fragment", "in", "int", "VIEW_INDEX VIEW_MONO_LEFT VIEW_RIGHT"),
        ("vertex fragment", "out", "vec3", "NORMAL TANGENT BINORMAL"),
        ("vertex fragment", "out", "float", "ROUGHNESS"),
        ("vertex", "in", "int", "INSTANCE_ID VERTEX_ID"),
        ("vertex", "in", "uvec4", "BONE_INDICES"),
        ("vertex", "in", "vec4", "INSTANCE_CUSTOM BONE_WEIGHTS CUSTOM0 CUSTOM1 CUSTOM2 CUSTOM3"),
        ("vertex", "in", "mat4", "MAIN_CAM_INV_VIEW_MATRIX"),
        ("vertex", "out", "float", "POINT_SIZE Z_CLIP_SCALE"),
        ("vertex", "out", "vec2", "UV UV2"),
        ("vertex", "out", "vec3", "VERTEX"),
        ("vertex", "out", "vec4", "POSITION COLOR"),
        ("vertex", "out", "mat3", "MODELVIEW_NORMAL_MATRIX"),
        ("vertex", "out", "mat4", "PROJECTION_MATRIX MODELVIEW_MATRIX"),
        ("fragment light", "in", "vec2", "UV UV2 SCREEN_UV"),
        ("fragment light", "in", "vec3", "VIEW"),
        ("fragment light", "in", "vec4", "FRAGCOORD"),
        ("fragment light", "in", "mat4", "PROJECTION_MATRIX"),
        ("fragment light", "out", "float", "ALPHA"),
        ("fragment", "in", "bool", "FRONT_FACING"),
        ("fragment", "in", "vec2", "POINT_COORD"),
        ("fragment", "in", "vec3", "VERTEX"),
        ("fragment", "in", "vec4", "COLOR"),
        ("fragment", "out", "float", "METALLIC SPECULAR RIM RIM_TINT CLEARCOAT CLEARCOAT_ROUGHNESS ANISOTROPY AO
            AO_LIGHT_AFFECT DEPTH NORMAL_MAP_DEPTH PREMUL_ALPHA_FACTOR SSS_STRENGTH SSS_TRANSMITTANCE_DEPTH
            SSS_TRANSMITTANCE_BOOST ALPHA_SCISSOR_THRESHOLD ALPHA_HASH_SCALE ALPHA_ANTIALIASING_EDGE"),
        ("fragment", "out", "vec2", "ANISOTROPY_FLOW ALPHA_TEXTURE_COORDINATE"),
        ("fragment", "out", "vec3", "ALBEDO EMISSION BACKLIGHT NORMAL_MAP BENT_NORMAL_MAP LIGHT_VERTEX"),
        ("fragment", "out", "vec4", "FOG RADIANCE IRRADIANCE SSS_TRANSMITTANCE_COLOR"),
        ("light", "in", "bool", "LIGHT_IS_DIRECTIONAL"),
        ("light", "in", "float", "ATTENUATION SPECULAR_AMOUNT METALLIC ROUGHNESS"),
        ("light", "in", "vec3", "NORMAL LIGHT LIGHT_COLOR ALBEDO BACKLIGHT"),
        ("light", "out", "vec3", "DIFFUSE_LIGHT SPECULAR_LIGHT"),
    ],
    functions: &[],
    render_modes: &[
        ("blend", &["mix", "add", "sub", "mul", "premul_alpha"]),
        ("depth_draw", &["opaque", "always", "never"]),
        ("depth_test", &["default", "disabled", "inverted"]),
        ("cull", &["back", "front", "disabled"]),
        ("diffuse", &["lambert", "lambert_wrap", "burley", "toon"]),
        ("specular", &["schlick_ggx", "toon", "disabled"]),
        ("depth_prepass_alpha", &[]), ("sss_mode_skin", &[]), ("unshaded", &[]), ("wireframe", &[]),
        ("skip_vertex_transform", &[]), ("world_vertex_coords", &[]), ("ensure_correct_normals", &[]),
        ("shadows_disabled", &[]), ("ambient_light_disabled", &[]), ("shadow_to_opacity", &[]),
        ("vertex_lighting", &[]), ("particle_trails", &[]), ("alpha_to_coverage", &[]),
        ("alpha_to_coverage_and_one", &[]), ("debug_shadow_splits", &[]), ("fog_disabled", &[]),
        ("specular_occlusion_disabled", &[]),
    ],
    stencil_modes: &[
        ("read", &[]), ("write", &[]), ("write_depth_fail", &[]),
        ("compare", &["always", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal"]),
    ],
    varying_slots: 17,
};

#[rustfmt::skip]
const CANVAS_ITEM: ShaderType = ShaderType {
    name: "canvas_item",
    stages: &["vertex", "fragment", "light"],
    variables: &[
        ("const", "in", "float", "PI TAU E"),
        ("*", "in", "float", "TIME"),
        ("vertex fragment light", "in", "vec2", "TEXTURE_PIXEL_SIZE"),
        ("vertex fragment", "in", "bool", "AT_LIGHT_PASS"),
        ("vertex fragment", "out", "vec2", "VERTEX"),
        ("vertex fragment", "out", "vec4", "COLOR"),
        ("vertex", "in", "int", "INSTANCE_ID VERTEX_ID"),
        ("vertex", "in", "vec4", "INSTANCE_CUSTOM CUSTOM0 CUSTOM1"),
        ("vertex", "in", "mat4", "MODEL_MATRIX CANVAS_MATRIX SCREEN_MATRIX"),
        ("vertex", "out", "float", "POINT_SIZE"),
        ("vertex", "out", "vec2", "UV"),
        ("fragment light", "in", "vec2", "UV SCREEN_UV POINT_COORD"),
        ("fragment light", "in", "vec4", "FRAGCOORD SPECULAR_SHININESS"),
        ("fragment light", "in", "sampler2D", "TEXTURE"),
        ("fragment", "in", "vec2", "SCREEN_PIXEL_SIZE"),
        ("fragment", "in", "vec4", "REGION_RECT"),
        ("fragment", "in", "sampler2D", "NORMAL_TEXTURE SPECULAR_SHININESS_TEXTURE"),
        ("fragment", "out", "float", "NORMAL_MAP_DEPTH"),
        ("fragment", "out", "vec2", "SHADOW_VERTEX"),
        ("fragment", "out", "vec3", "NORMAL NORMAL_MAP LIGHT_VERTEX"),
        ("light", "in", "bool", "LIGHT_IS_DIRECTIONAL"),
        ("light", "in", "float", "LIGHT_ENERGY"),
        ("light", "in", "vec3", "NORMAL LIGHT_POSITION LIGHT_DIRECTION LIGHT_VERTEX"),
        ("light", "in", "vec4", "COLOR LIGHT_COLOR"),
        ("light", "out", "vec4", "LIGHT SHADOW_MODULATE"),
    ],
    functions: &[
        ("texture_sdf", Type::FLOAT, &[VEC2]),
        ("texture_sdf_normal", VEC2, &[VEC2]),
        ("sdf_to_screen_uv", VEC2, &[VEC2]),
        ("screen_uv_to_sdf", VEC2, &[VEC2]),
    ],
    render_modes: &[
        ("blend", &["mix", "add", "sub", "mul", "premul_alpha", "disabled"]),
        ("skip_vertex_transform", &[]), ("unshaded", &[]), ("light_only", &[]), ("world_vertex_coords", &[]),
    ],
    stencil_modes: &[],
    varying_slots: 23,
};

#[rustfmt::skip]
const PARTICLES: ShaderType = ShaderType {
    name: "particles",
    stages: &["start", "process"],
    variables: &[
        ("const", "in", "float", "PI TAU E"),
        ("*", "in", "float", "TIME"),
        ("start process", "in", "float", "LIFETIME DELTA INTERPOLATE_TO_END AMOUNT_RATIO"),
        ("start process", "in", "uint", "NUMBER INDEX RANDOM_SEED FLAG_EMIT_POSITION FLAG_EMIT_ROT_SCALE
            FLAG_EMIT_VELOCITY FLAG_EMIT_COLOR FLAG_EMIT_CUSTOM"),
        ("start process", "in", "vec3", "EMITTER_VELOCITY"),
        ("start process", "in", "mat4", "EMISSION_TRANSFORM"),
        ("start process", "out", "bool", "ACTIVE"),
        ("start process", "out", "float", "MASS"),
        ("start process", "out", "vec3", "VELOCITY"),
        ("start process", "out", "vec4", "COLOR CUSTOM USERDATA1 USERDATA2 USERDATA3 USERDATA4 USERDATA5 USERDATA6"),
        ("start process", "out", "mat4", "TRANSFORM"),
        ("start", "in", "bool", "RESTART_POSITION RESTART_ROT_SCALE RESTART_VELOCITY RESTART_COLOR RESTART_CUSTOM"),
        ("process", "in", "bool", "RESTART COLLIDED"),
        ("process", "in", "float", "COLLISION_DEPTH"),
        ("process", "in", "vec3", "COLLISION_NORMAL ATTRACTOR_FORCE"),
    ],
    functions: &[("emit_subparticle", Type::BOOL, &[MAT4, VEC3, VEC4, VEC4, Type::UINT])],
    render_modes: &[("collision_use_scale", &[]), ("disable_force", &[]), ("disable_velocity", &[]), ("keep_data", &[])],
    stencil_modes: &[],
    varying_slots: 0,
};

#[rustfmt::skip]
const SKY: ShaderType = ShaderType {
    name: "sky",
    stages: &["sky"],
    variables: &[
        ("const", "in", "float", "PI TAU E"),
        ("*", "in", "bool", "AT_HALF_RES_PASS AT_QUARTER_RES_PASS AT_CUBEMAP_PASS LIGHT0_ENABLED LIGHT1_ENABLED
            LIGHT2_ENABLED LIGHT3_ENABLED"),
        ("*", "in", "float", "TIME LIGHT0_ENERGY LIGHT1_ENERGY LIGHT2_ENERGY LIGHT3_ENERGY LIGHT0_SIZE LIGHT1_SIZE
            LIGHT2_SIZE LIGHT3_SIZE"),
        ("*", "in", "vec3", "POSITION LIGHT0_DIRECTION LIGHT1_DIRECTION LIGHT2_DIRECTION LIGHT3_DIRECTION
            LIGHT0_COLOR LIGHT1_COLOR LIGHT2_COLOR LIGHT3_COLOR"),
        ("*", "in", "samplerCube", "RADIANCE"),
        ("sky", "in", "vec2", "SCREEN_UV SKY_COORDS"),
        ("sky", "in", "vec3", "EYEDIR"),
        ("sky", "in", "vec4", "FRAGCOORD HALF_RES_COLOR QUARTER_RES_COLOR"),
        ("sky", "out", "float", "ALPHA"),
        ("sky", "out", "vec3", "COLOR"),
        ("sky", "out", "vec4", "FOG"),
    ],
    functions: &[],
    render_modes: &[("use_half_res_pass", &[]), ("use_quarter_res_pass", &[]), ("disable_fog", &[]), ("use_debanding", &[])],
    stencil_modes: &[],
    varying_slots: 0,
};

const FOG: ShaderType = ShaderType {
    name: "fog",
    stages: &["fog"],
    variables: &[
        ("const", "in", "float", "PI TAU E"),
        ("*", "in", "float", "TIME"),
        ("fog", "in", "float", "SDF"),
        ("fog", "in", "vec3", "WORLD_POSITION OBJECT_POSITION UVW SIZE"),
        ("fog", "out", "float", "DENSITY"),
        ("fog", "out", "vec3", "ALBEDO EMISSION"),
    ],
    functions: &[],
    render_modes: &[],
    stencil_modes: &[],
    varying_slots: 0,
};
