//! Drawing a surface's properties in UV space.

use std::sync::Arc;

use shadeloom_frame::{
    Attribute, Draw, Format, FragmentInput, Interpolation, Pass, Picture, Pipeline, PipelineBuilder,
    Renderer, State, Step, Target, VertexInput, marks, srgb,
};
use shadeloom_ir::{Detail, Float, Op, Rewriter, Vector};
use shadeloom_source::{Diagnostic, Result};

use super::name_of;
use super::texels::{Padding, Texels};
use crate::relink::{NoDiscards, relink, slice};
use crate::surface::{Surface, TangentFrame, Vector3, direction_or};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapKind {
    Albedo,
    Normal,
    Height,
    Roughness,
    Metallic,
    Emission,
    AmbientOcclusion,
    Alpha,
}

impl MapKind {
    pub const ALL: [Self; 8] = [
        Self::Albedo,
        Self::Normal,
        Self::Height,
        Self::Roughness,
        Self::Metallic,
        Self::Emission,
        Self::AmbientOcclusion,
        Self::Alpha,
    ];

    pub fn name(self) -> &'static str {
        ["albedo", "normal", "height", "roughness", "metallic", "emission", "ao", "alpha"][self as usize]
    }

    /// The mark that holds it, and its value where an engine has none.
    fn mark(self) -> Option<(&'static str, f32)> {
        match self {
            Self::Albedo => Some((marks::ALBEDO, 1.0)),
            Self::Roughness => Some((marks::ROUGHNESS, 1.0)),
            Self::Metallic => Some((marks::METALLIC, 0.0)),
            Self::Emission => Some((marks::EMISSION, 0.0)),
            Self::AmbientOcclusion => Some((marks::AMBIENT_OCCLUSION, 1.0)),
            Self::Alpha => Some((marks::ALPHA, 1.0)),
            Self::Normal | Self::Height => None,
        }
    }

    fn is_color(self) -> bool {
        matches!(self, Self::Albedo | Self::Emission)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Colours are sRGB, and everything is scaled into 0..1, as for `Sixteen`.
    #[default]
    Eight,
    Sixteen,
    /// Linear and unscaled, for EXR.
    Float,
}

#[derive(Clone, Debug)]
pub struct BakedMap {
    pub kind: MapKind,
    pub size: [u32; 2],
    /// 1 or 3; 4 for an albedo that carries the alpha.
    pub channels: usize,
    pub texels: Texels,
    /// What a stored 0 and a stored 1 stand for. Only heights and bright emission are scaled.
    pub range: [f32; 2],
    /// Whether it repeats without a seam along U, and along V.
    pub tiles: [bool; 2],
}

/// Bakes the maps of one node.
pub struct MapBaker<'a> {
    renderer: &'a mut dyn Renderer,
    surfaces: Vec<Surface>,
    /// Whether the maps are for the baked mesh, whose normals already hold the displacement's slopes.
    is_for_baked_mesh: bool,
}

/// One thing to draw in UV space.
#[derive(Clone, Copy)]
struct Layer {
    kind: MapKind,
    range: [f32; 2],
    is_srgb: bool,
}

impl<'a> MapBaker<'a> {
    /// `renderer` has run the frame that `draws` come from.
    pub fn new(renderer: &'a mut dyn Renderer, draws: &[&Draw], is_for_baked_mesh: bool) -> Result<Self> {
        let surface = |draw: &&Draw| {
            let surface = Surface::of(draw)?.filter(|surface| surface.mesh.stream(Attribute::Uv).is_some());
            surface.ok_or_else(|| {
                Diagnostic::error(
                    "no-uv",
                    format!("`{}` has no triangles with UVs to lay maps on", name_of(draw)),
                )
            })
        };
        Ok(Self {
            renderer,
            surfaces: draws.iter().map(surface).collect::<Result<_, _>>()?,
            is_for_baked_mesh,
        })
    }

    pub fn bake(&mut self, kinds: &[MapKind], size: [u32; 2], precision: Precision) -> Result<Vec<BakedMap>> {
        let coverage = Target::new(size, Format::Rgba8);
        let covered = |picture: Picture<'_>| {
            Padding::new(
                picture.bytes.as_chunks().0.iter().map(|&[_, _, _, alpha]| alpha > 0),
                size[0] as usize,
            )
        };
        let padding = self
            .draw(&coverage, None, covered)?
            .ok_or_else(|| Diagnostic::error("no-uv", "no triangle has UVs between 0 and 1"))?;
        let target =
            if precision == Precision::Eight { coverage } else { Target::new(size, Format::Rgba32Float) };
        let mut bake_one = |&kind: &MapKind| {
            let is_scaled = precision != Precision::Float;
            let range = if is_scaled { self.range(kind)? } else { [0.0, 1.0] };
            let with_alpha = kind == MapKind::Albedo && kinds.contains(&MapKind::Alpha);
            let channels =
                if kind.is_color() || kind == MapKind::Normal { 3 + usize::from(with_alpha) } else { 1 };
            let layer = Layer { kind, range, is_srgb: is_scaled && kind.is_color() };
            let texels = self.draw(&target, Some(layer), |picture| match (picture.format, channels) {
                (Format::Rgba8, 1) => Texels::Bytes(padding.apply::<_, 1>(picture.bytes)),
                (Format::Rgba8, 3) => Texels::Bytes(padding.apply::<_, 3>(picture.bytes)),
                (Format::Rgba8, _) => Texels::Bytes(padding.apply::<_, 4>(picture.bytes)),
                (_, 1) => Texels::Floats(padding.apply::<_, 1>(picture.bytes)),
                (_, 3) => Texels::Floats(padding.apply::<_, 3>(picture.bytes)),
                _ => Texels::Floats(padding.apply::<_, 4>(picture.bytes)),
            })?;
            Ok(BakedMap { kind, size, channels, tiles: texels.tiles(size, channels), texels, range })
        };
        let mut maps: Vec<_> = kinds.iter().map(&mut bake_one).collect::<Result<_>>()?;
        // Drawn apart, so that a texel that is cut out keeps its colour for filtering.
        if let Some(alpha) = maps.iter().find(|map| map.kind == MapKind::Alpha).map(|map| map.texels.clone())
        {
            maps.iter_mut()
                .filter(|map| map.channels == 4)
                .for_each(|albedo| albedo.texels.set_alpha(&alpha));
        }
        Ok(maps)
    }

    /// The value of a property, if it is the same all over and at all times.
    pub fn constant(&self, kind: MapKind) -> Option<Vec<f32>> {
        let fragment = &self.surfaces[0].draw.pipeline.fragment;
        let program = slice(fragment, fragment.mark(kind.mark()?.0)?);
        program.outputs.iter().map(|&output| program.constant(output).map(f32::from_bits)).collect()
    }

    /// Whether the shader gives a property a value that is no constant.
    pub fn varies(&self, kind: MapKind) -> bool {
        let is_marked =
            kind.mark().is_some_and(|(name, _)| self.surfaces[0].draw.pipeline.fragment.mark(name).is_some());
        is_marked && self.constant(kind).is_none()
    }

    /// Whether part of the surface has UVs outside 0 to 1, which no map covers.
    pub fn leaves_the_unit_square(&self) -> bool {
        let mut uvs = self
            .surfaces
            .iter()
            .flat_map(|surface| surface.mesh.stream(Attribute::Uv))
            .flat_map(|stream| &stream.data);
        uvs.any(|uv| !(-0.01..=1.01).contains(uv))
    }

    pub fn state(&self) -> State {
        self.surfaces[0].draw.state
    }

    /// Whether the engine lights the surface.
    pub fn is_lit(&self) -> bool {
        self.surfaces[0].draw.pipeline.fragment.mark(marks::SHADING_NORMAL).is_some()
    }

    /// What must fit into 0..1, from a small trial.
    fn range(&mut self, kind: MapKind) -> Result<[f32; 2]> {
        if !matches!(kind, MapKind::Height | MapKind::Emission) {
            return Ok([0.0, 1.0]);
        }
        let raw = Layer { kind, range: [0.0, 1.0], is_srgb: false };
        let [low, high] = self.draw(&Target::new([509, 509], Format::Rgba32Float), Some(raw), |picture| {
            let texels: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(picture.bytes);
            let values = texels.iter().flat_map(|texel| &texel[..3]).filter(|value| value.is_finite());
            values.fold([0.0f32; 2], |[low, high], &value| [low.min(value), high.max(value)])
        })?;
        // The trial can miss a peak by a little.
        let spare = 0.005 * (high - low);
        Ok(match kind {
            MapKind::Height if high > low => [low - spare, high + spare],
            MapKind::Height => [-1.0, 1.0],
            _ => [0.0, high.max(1.0)],
        })
    }

    /// With no layer, draws opaque white wherever there is a triangle.
    fn draw<T>(
        &mut self,
        target: &Target,
        layer: Option<Layer>,
        read: impl Fn(Picture<'_>) -> T,
    ) -> Result<T> {
        let draw = |surface: &Surface| Draw {
            pipeline: Arc::new(pipeline(surface, layer, self.is_for_baked_mesh)),
            state: State::default(),
            viewport: None,
            scissor: None,
            ..surface.draw.clone()
        };
        let draws = self.surfaces.iter().map(draw).collect();
        let pass = Pass {
            label: "bake",
            color: Some(target.into()),
            clear_color: Some([0.0; 4]),
            draws,
            ..Pass::default()
        };
        self.renderer.submit(&[Step::Pass(pass)], Some(target))?;
        let mut result = None;
        self.renderer.receive(&mut |picture| {
            result = Some(read(picture));
            Ok(())
        })?;
        Ok(result.expect("a picture was queued"))
    }
}

fn pipeline(surface: &Surface, layer: Option<Layer>, is_for_baked_mesh: bool) -> Pipeline {
    let stages = PipelineBuilder::new(Detail::default());
    let [u, v] =
        Vector::<2>::new(&stages.vertex, &VertexInput::attribute::<2>(&stages.vertex, Attribute::Uv)).0;
    let v_runs_up = surface.draw.subject.as_ref().is_some_and(|subject| subject.v_runs_up);
    let y = if v_runs_up { v * 2.0 - 1.0 } else { 1.0 - v * 2.0 };
    let clip = [(u * 2.0 - 1.0).value, y.value, stages.vertex.float(0.5), stages.vertex.float(1.0)];
    let outputs = match layer {
        None => [stages.fragment.float(1.0); 4],
        Some(layer) => Painter::new(surface, &stages, layer, is_for_baked_mesh).paint(layer).values(),
    };
    stages.finish(clip, &outputs)
}

/// Writes the fragment code of one layer.
struct Painter<'a> {
    surface: &'a Surface,
    stages: &'a PipelineBuilder,
    /// Has copied the draw's fragment program.
    fragment: Rewriter<'a>,
    is_for_baked_mesh: bool,
}

impl<'a> Painter<'a> {
    fn new(surface: &'a Surface, stages: &'a PipelineBuilder, layer: Layer, is_for_baked_mesh: bool) -> Self {
        let (_, mut fragment) = relink(&surface.draw.pipeline, stages);
        for (value, _) in fragment
            .source
            .definitions()
            .filter(|(_, found)| found.op == Op::Input(FragmentInput::FrontFacing.slot()))
        {
            fragment.replace(value, stages.fragment.int(1));
        }
        // A dropped pixel keeps the cleared zero, which is its right alpha.
        _ = if layer.kind == MapKind::Alpha { fragment.copy() } else { fragment.copy_with(&mut NoDiscards) };
        Self { surface, stages, fragment, is_for_baked_mesh }
    }

    /// A mark of one float is repeated.
    fn marked(&self, name: &str) -> Option<Vector3<'a>> {
        let values = self.fragment.get_all(self.fragment.source.mark(name)?);
        Some(Vector::new(&self.stages.fragment, &values.repeat(3)))
    }

    fn property(&self, kind: MapKind) -> Vector3<'a> {
        match kind.mark() {
            Some((name, default)) => {
                self.marked(name).unwrap_or(Vector::constant(&self.stages.fragment, [default; 3]))
            }
            None if kind == MapKind::Normal => self.tangent_space_normal() * 0.5 + 0.5,
            None => {
                let point = self.surface.at_pixel(self.stages);
                let shift = point.displaced(&self.surface.position).0 - point.attribute(Attribute::Position);
                Vector([shift.dot(point.base_frame().normal); 3])
            }
        }
    }

    fn paint(&self, Layer { kind, range: [low, high], is_srgb }: Layer) -> Vector<'a, 4> {
        let scaled = (self.property(kind) - low) * (high - low).recip();
        let [r, g, b] = if is_srgb { scaled.map(srgb::encode) } else { scaled }.0;
        Vector([r, g, b, Float::constant(&self.stages.fragment, 1.0)])
    }

    fn tangent_space_normal(&self) -> Vector3<'a> {
        let point = self.surface.at_pixel(self.stages);
        let (base, flat) = (point.base_frame(), Vector::constant(&self.stages.fragment, [0.0, 0.0, 1.0]));
        let own = self
            .marked(marks::SHADING_NORMAL)
            .zip(point.base_axes_in_shading_space())
            .map(|(normal, axes)| combine(base.axes(), coordinates(axes, normal)));
        let exact = || {
            combine(
                point.displaced(&self.surface.position).1.axes(),
                self.marked(marks::NORMAL_MAP).unwrap_or(flat),
            )
        };
        let (frame, normal) = match (self.is_for_baked_mesh, self.surface.is_displaced()) {
            (true, _) => (self.baked_frame(), own.unwrap_or_else(exact)),
            (false, true) => (base, exact()),
            (false, false) => (base, own.unwrap_or(base.normal)),
        };
        direction_or(coordinates(frame.axes(), normal), flat)
    }

    /// The frame that an engine interpolates across the baked mesh.
    fn baked_frame(&self) -> TangentFrame<'a> {
        let (_, TangentFrame { tangent, normal, side }) =
            self.surface.at_vertex(&self.stages.vertex).displaced(&self.surface.position);
        let carry = |values: &[_]| self.stages.carry(values, Interpolation::Perspective);
        let [tangent, normal] =
            [tangent, normal].map(|axis| Vector::new(&self.stages.fragment, &carry(&axis.values())));
        TangentFrame { tangent, normal, side: Float::new(&self.stages.fragment, carry(&[side.value])[0]) }
    }
}

fn combine<'b>(axes: [Vector3<'b>; 3], amounts: Vector3<'b>) -> Vector3<'b> {
    axes[0] * amounts[0] + axes[1] * amounts[1] + axes[2] * amounts[2]
}

/// The reverse of [`combine`], by Cramer's rule.
fn coordinates<'b>([x, y, z]: [Vector3<'b>; 3], vector: Vector3<'b>) -> Vector3<'b> {
    Vector([y.cross(z), z.cross(x), x.cross(y)].map(|across| across.dot(vector))) / x.cross(y).dot(z)
}
