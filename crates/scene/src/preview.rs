//! What the engines that show one material on one mesh have in common.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{Mat4, Vec4};
use shadeloom_frame::{
    Binding, BlendFactor, BlendPart, Dimension, Draw, FragmentInput, Geometry, Image, Pipeline, Sampler,
    State, Target,
};
use shadeloom_ir::{Builder, Float, Level, Sample, Value, Vector};
use shadeloom_source::{Diagnostic, Result};

use crate::{MeshChoice, Options, Orbit, Parameter, ParameterKind, Scene, Setting, View};

/// OpenGL's projection, with depth from -w to w.
pub struct Lens {
    pub projection: Mat4,
    pub near: f32,
    pub far: f32,
}

impl Lens {
    pub fn new(orbit: Orbit, view: &View) -> Self {
        let (near, far) = (0.3_f32.min(0.25 * orbit.distance), 1000_f32.max(4.0 * orbit.distance));
        let focal = 1.0 / libm::tanf(0.5 * Orbit::FIELD_OF_VIEW.to_radians());
        let depth = Vec4::new(0.0, 0.0, (far + near) / (near - far), -1.0);
        let offset = Vec4::Z * 2.0 * far * near / (near - far);
        Self {
            projection: Mat4::from_cols(Vec4::X * focal / view.aspect(), Vec4::Y * focal, depth, offset),
            near,
            far,
        }
    }
}

/// A matrix row by row.
pub fn rows(matrix: Mat4) -> Vec<f32> {
    matrix.transpose().to_cols_array().into()
}

/// Refuses the options that only a scene or a GLSL file can honour. `input` is "a Unity shader" or the like.
pub fn refuse_scene_options(options: &Options, input: &str) -> Result<(), Diagnostic> {
    let given = [
        ("a separate vertex shader", options.vertex_shader.is_some()),
        ("`--camera`", options.camera.is_some()),
        ("`--node`", options.node.is_some()),
    ];
    match given.into_iter().find(|(_, is_given)| *is_given) {
        Some((what, _)) => Err(Diagnostic::error("bad-option", format!("{what} does not apply to {input}"))),
        None => Ok(()),
    }
}

/// Gives `images` to the textures among `parameters`, in order.
pub fn set_images(scene: &mut dyn Scene, parameters: &[Parameter], images: &[PathBuf]) -> Result<()> {
    let mut textures =
        parameters.iter().filter(|parameter| matches!(parameter.kind, ParameterKind::Texture(_)));
    images.iter().try_for_each(|path| {
        let spare = || {
            Diagnostic::error("unused-image", "the shader has no texture left for this image").in_file(path)
        };
        scene.set(&textures.next().ok_or_else(spare)?.name, &Setting::Image(path.clone()))
    })
}

/// The images that have been set, and the mesh file.
pub fn given_files(parameters: &[Parameter], options: &Options) -> Vec<PathBuf> {
    let images = parameters
        .iter()
        .filter_map(|parameter| if let Setting::Image(path) = &parameter.value { Some(path) } else { None });
    let mesh = options
        .mesh
        .iter()
        .filter_map(|choice| if let MeshChoice::File(path) = choice { Some(path) } else { None });
    images.chain(mesh).cloned().collect()
}

/// A full-frame program, built when it is first drawn.
pub struct Effect {
    color: fn(&Builder) -> [Value; 4],
    pipeline: OnceLock<Arc<Pipeline>>,
}

impl Effect {
    pub const fn new(color: fn(&Builder) -> [Value; 4]) -> Self {
        Self { color, pipeline: OnceLock::new() }
    }

    pub fn draw(&self, uniforms: &[f32], targets: &[&Target]) -> Draw {
        let pipeline = self.pipeline.get_or_init(|| {
            let builder = Builder::default();
            let color = (self.color)(&builder);
            Arc::new(Pipeline::full_frame(builder.finish(&color)))
        });
        let binding =
            |&target: &&Target| Binding { image: Image::Target(target.clone()), sampler: Sampler::NEAREST };
        Draw {
            uniforms: uniforms.iter().map(|number| number.to_bits()).collect(),
            textures: targets.iter().map(binding).collect(),
            ..Draw::new(pipeline.clone(), Geometry::FullFrame)
        }
    }
}

pub fn pixel(builder: &Builder) -> [Float<'_>; 2] {
    [FragmentInput::X, FragmentInput::Y].map(|input| Float::new(builder, input.read(builder)))
}

pub fn fetch(slot: u32, pixel: [Float<'_>; 2]) -> Vector<'_, 4> {
    let builder = pixel[0].builder;
    let coordinates = pixel.iter().map(|part| part.to_int().value).collect();
    let level = Level::Fetch(builder.int(0));
    Vector::new(
        builder,
        &builder.sample(Sample { slot, dimension: Dimension::D2, coordinates, level, offset: [0; 3] }),
    )
}

/// On a transparent ground, makes a draw's alpha say how much of the ground it hides.
pub fn on_ground(mut state: State, is_transparent: bool) -> State {
    if is_transparent {
        state.color_write[3] = state.color_write.contains(&true);
        if let Some(blend) = &mut state.blend {
            blend.alpha = match blend.color.destination {
                BlendFactor::One => BlendPart::add(BlendFactor::Zero, BlendFactor::One),
                _ => BlendPart::add(BlendFactor::One, BlendFactor::OneMinusSourceAlpha),
            };
        }
    }
    state
}

/// The final picture of a buffer that was blended into: opaque, or with straight alpha.
pub fn resolve(buffer: &Target, is_transparent: bool) -> Draw {
    static OPAQUE: Effect = Effect::new(|builder| {
        let [red, green, blue, _] = fetch(0, pixel(builder)).values();
        [red, green, blue, builder.float(1.0)]
    });
    static STRAIGHT: Effect = Effect::new(|builder| {
        let Vector([red, green, blue, alpha]) = fetch(0, pixel(builder));
        // Light that was added has no alpha of its own.
        let alpha = alpha.max(red.max(green).max(blue)).clamp(0.0, 1.0);
        let scale = alpha.greater(0.0).select(1.0 / alpha, 0.0);
        Vector([red * scale, green * scale, blue * scale, alpha]).values()
    });
    if is_transparent { &STRAIGHT } else { &OPAQUE }.draw(&[], &[buffer])
}
