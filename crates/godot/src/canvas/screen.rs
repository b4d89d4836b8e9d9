//! The copy of the picture that `hint_screen_texture` reads, and other passes over whole pictures.

use std::sync::{Arc, LazyLock};

use shadeloom_frame::{
    Attachment, Binding, Dimension, Draw, Format, FragmentInput, Geometry, Image, Pass, Pipeline, Rect,
    Sampler, Step, Target, TargetShape,
};
use shadeloom_ir::{Builder, Float, Level, Sample, Type, Vector};

/// From the middle outwards.
const GAUSSIAN: [f32; 4] = [0.214607, 0.189879, 0.131514, 0.071303];

type Effect = LazyLock<Arc<Pipeline>>;

static OPAQUE: Effect =
    LazyLock::new(|| effect(|source| source.with_own(|part, _| part, |alpha| alpha * 0.0 + 1.0)));
static PREMULTIPLIED: Effect =
    LazyLock::new(|| effect(|source| source.with_own(|part, alpha| part * alpha, |alpha| alpha)));
static STRAIGHT: Effect = LazyLock::new(|| {
    effect(|source| {
        source.with_own(|part, alpha| alpha.greater(0.0).select(part / alpha, 0.0), |alpha| alpha)
    })
});
static BLURRED: [Effect; 2] = [
    LazyLock::new(|| effect(|source| source.blurred(0))),
    LazyLock::new(|| effect(|source| source.blurred(1))),
];

/// The one texture of an effect. Its uniforms are the size that it draws and the level that it reads.
#[derive(Clone, Copy)]
struct Source<'a>(&'a Builder);

fn effect(color: impl for<'a> Fn(Source<'a>) -> Vector<'a, 4>) -> Arc<Pipeline> {
    let builder = Builder::default();
    let outputs = color(Source(&builder)).values();
    Arc::new(Pipeline::full_frame(builder.finish(&outputs)))
}

impl<'a> Source<'a> {
    fn pixel(self) -> Vector<'a, 2> {
        Vector::new(self.0, &[FragmentInput::X, FragmentInput::Y].map(|input| input.read(self.0)))
    }

    fn size(self) -> Vector<'a, 2> {
        Vector::new(self.0, &[0, 1].map(|slot| self.0.uniform(slot, Type::Float)))
    }

    fn at(self, pixel: Vector<'a, 2>) -> Vector<'a, 4> {
        let (coordinates, level) =
            ((pixel / self.size()).values()[..].into(), Level::Exact(self.0.uniform(2, Type::Float)));
        Vector::new(
            self.0,
            &self.0.sample(Sample { slot: 0, dimension: Dimension::D2, coordinates, level, offset: [0; 3] }),
        )
    }

    fn with_own(
        self,
        color: fn(Float<'a>, Float<'a>) -> Float<'a>,
        alpha: fn(Float<'a>) -> Float<'a>,
    ) -> Vector<'a, 4> {
        let [r, g, b, a] = self.at(self.pixel()).0;
        Vector([color(r, a), color(g, a), color(b, a), alpha(a)])
    }

    /// Past an edge, Godot repeats the last two pixels.
    fn blurred(self, axis: usize) -> Vector<'a, 4> {
        let tap = |step: i32| {
            let mut pixel = self.pixel();
            let wanted = pixel[axis] + step as f32;
            let pair = (wanted * 0.5).floor() * 2.0;
            pixel.0[axis] = pair.min(self.size()[axis] - 2.0).max(0.0) + (wanted - pair);
            self.at(pixel) * GAUSSIAN[step.unsigned_abs() as usize]
        };
        (-2..=3).map(tap).fold(tap(-3), |sum, tap| sum + tap)
    }
}

fn pass(
    effect: &Effect,
    (from, level): (&Target, u32),
    sampler: Sampler,
    to: Attachment,
    scissor: Option<Rect>,
) -> Step {
    let [width, height] = to.size();
    let draw = Draw {
        uniforms: [width, height, level].map(|number| (number as f32).to_bits()).into(),
        textures: vec![Binding { image: Image::Target(from.clone()), sampler }],
        scissor,
        ..Draw::new(Arc::clone(effect), Geometry::FullFrame)
    };
    Step::Pass(Pass::single("2D screen texture", to, draw))
}

pub fn premultiplied(from: &Target, to: &Target) -> Step {
    pass(&PREMULTIPLIED, (from, 0), Sampler::NEAREST, to.into(), None)
}

pub fn straightened(from: &Target, to: &Target) -> Step {
    pass(&STRAIGHT, (from, 0), Sampler::NEAREST, to.into(), None)
}

pub struct Screen {
    pub target: Target,
    /// Each smaller level, blurred one way.
    halfway: Vec<Target>,
}

impl Screen {
    pub fn new(picture: &Target, has_mipmaps: bool) -> Self {
        let [width, height] = picture.shape().size;
        let levels = if has_mipmaps { width.max(height).ilog2().max(1) } else { 1 };
        let shape = TargetShape { levels, ..*picture.shape() };
        let halfway =
            (1..levels).map(|level| Target::new(shape.level_size(level), Format::Rgba16Float)).collect();
        Self { target: Target::with_shape(shape), halfway }
    }

    pub fn copy(&self, picture: &Target, part: Option<Rect>) -> Step {
        pass(&OPAQUE, (picture, 0), Sampler::NEAREST, (&self.target).into(), part)
    }

    pub fn mipmaps(&self) -> Vec<Step> {
        let level = |(halfway, level): (&Target, u32)| {
            let one_level = Sampler { mipmaps: Some(shadeloom_frame::Filter::Nearest), ..Sampler::LINEAR };
            let smaller = Attachment { level, ..(&self.target).into() };
            [
                pass(&BLURRED[0], (&self.target, level - 1), one_level, halfway.into(), None),
                pass(&BLURRED[1], (halfway, 0), Sampler::NEAREST, smaller, None),
            ]
        };
        self.halfway.iter().zip(1..).flat_map(level).collect()
    }
}
