//! The programs that draw a shape: the user's stages, and what Godot does around them.

use std::sync::Arc;

use shadeloom_frame::{
    Attribute, Dimension, FragmentInput, Interpolation, Pipeline, PipelineBuilder, VertexInput, marks,
};
use shadeloom_ir::{Builder, Detail, Float, Level, Sample, Value, Vector};
use shadeloom_lang::tree::{GlobalId, Storage};
use shadeloom_lower::{Invocation, Stage};
use shadeloom_scene::UniformLayout;
use shadeloom_source::Result;

use super::light::LightForm;
use crate::material::Material;

mod lighting;

/// What `texture_sdf` gives where nothing casts shadows.
const FARTHEST_DISTANCE: f32 = 16384.0;

/// All that the programs depend on besides the material. What is false here costs nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub form: Form,
    pub has_color: bool,
    pub has_tint: bool,
    pub has_texture: bool,
    pub has_normal_map: bool,
    pub has_specular: bool,
    pub is_uv_clamped: bool,
    pub snaps_vertices: bool,
    pub lights: Vec<LightForm>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// A quad over the whole picture that no shader moves, so that no triangles are needed.
    Cover,
    /// The unit square, put in its place by uniforms.
    Quad,
    Mesh,
}

/// Matrices are 2D, as three columns of two.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Material(GlobalId),
    Time,
    Color,
    Tint,
    Model,
    Canvas,
    /// Of the final picture.
    Size,
    /// Final pixels to a drawn one.
    PixelScale,
    /// Corner and size, like `Region`.
    Place,
    Region,
    /// From drawn pixels, for [`Form::Cover`].
    PixelToUv,
    TexelSize,
    Shine,
    LightColor(usize),
    /// Two for where it is or where it shines from, and its height.
    LightPlace(usize),
    /// From pixels to its texture.
    LightUv(usize),
}

/// After the material's textures. Each light has one after these.
#[derive(Clone, Copy)]
enum Slot {
    Color,
    Normal,
    Specular,
    Light(usize),
}

pub struct Program {
    pub pipeline: Arc<Pipeline>,
    pub layout: UniformLayout<Key>,
}

impl From<GlobalId> for Key {
    fn from(id: GlobalId) -> Self {
        Self::Material(id)
    }
}

/// One stage being written.
#[derive(Clone, Copy)]
struct Writer<'a> {
    builder: &'a Builder,
    layout: &'a UniformLayout<Key>,
    recipe: &'a Recipe,
    material: Option<&'a Material>,
}

/// What the vertex stage hands to the fragment stage.
struct Handed<'a> {
    /// In pixels of the final picture.
    position: Vector<'a, 2>,
    uv: Vector<'a, 2>,
    color: Vector<'a, 4>,
    varyings: Vec<(GlobalId, Vec<Value>)>,
}

/// The user's code in one stage, or with no material just the values that it would have seen.
struct Code<'a> {
    writer: Writer<'a>,
    invocation: Option<Invocation<'a>>,
}

pub fn build(recipe: &Recipe, material: Option<&Material>, detail: Detail) -> Result<Program> {
    let (stages, layout) = (PipelineBuilder::new(detail), UniformLayout::default());
    let fragment = Writer { builder: &stages.fragment, layout: &layout, recipe, material };
    let pipeline = if recipe.form == Form::Cover {
        let (pixel, color) = (fragment.drawn_pixel(), fragment.color());
        let (position, uv) =
            (pixel * fragment.uniform::<1>(Key::PixelScale)[0], fragment.moved(Key::PixelToUv, pixel));
        let outputs = fragment.fragment(Handed { position, uv, color, varyings: Vec::new() })?;
        Pipeline::full_frame(stages.fragment.finish(&outputs))
    } else {
        let vertex = Writer { builder: &stages.vertex, ..fragment };
        let handed = vertex.vertex()?;
        let (across, one) = (handed.position * 2.0 / vertex.uniform(Key::Size), stages.vertex.float(1.0));
        let clip_position = [(across[0] - 1.0).value, (1.0 - across[1]).value, stages.vertex.float(0.0), one];
        let outputs = fragment.fragment(handed.carried(&stages, material))?;
        stages.finish(clip_position, &outputs)
    };
    Ok(Program { pipeline: Arc::new(pipeline), layout })
}

impl<'a> Handed<'a> {
    fn carried(self, stages: &'a PipelineBuilder, material: Option<&Material>) -> Self {
        let smooth = |values: &[Value]| stages.carry(values, Interpolation::Screen);
        let carry = |(id, values): (GlobalId, Vec<Value>)| {
            let is_flat =
                material.is_some_and(|it| matches!(it.module()[id].storage, Storage::Varying { flat: true }));
            (id, if is_flat { stages.carry(&values, Interpolation::Flat) } else { smooth(&values) })
        };
        Self {
            position: Vector::new(&stages.fragment, &smooth(&self.position.values())),
            uv: Vector::new(&stages.fragment, &smooth(&self.uv.values())),
            color: Vector::new(&stages.fragment, &smooth(&self.color.values())),
            varyings: self.varyings.into_iter().map(carry).collect(),
        }
    }
}

impl<'a> Writer<'a> {
    fn constant<const N: usize>(self, constants: [f32; N]) -> Vector<'a, N> {
        Vector::constant(self.builder, constants)
    }

    fn uniform<const N: usize>(self, key: Key) -> Vector<'a, N> {
        Vector::new(self.builder, &self.layout.floats(self.builder, key, N))
    }

    fn attribute<const N: usize>(self, attribute: Attribute) -> Vector<'a, N> {
        Vector::new(self.builder, &VertexInput::attribute::<N>(self.builder, attribute))
    }

    fn color(self) -> Vector<'a, 4> {
        if self.recipe.has_color { self.uniform(Key::Color) } else { self.constant([1.0; 4]) }
    }

    fn drawn_pixel(self) -> Vector<'a, 2> {
        Vector::new(self.builder, &[FragmentInput::X, FragmentInput::Y].map(|input| input.read(self.builder)))
    }

    fn columns(self, key: Key) -> [Vector<'a, 2>; 3] {
        let parts = self.uniform::<6>(key);
        [0, 2, 4].map(|first| Vector([parts[first], parts[first + 1]]))
    }

    fn moved(self, matrix: Key, point: Vector<'a, 2>) -> Vector<'a, 2> {
        let [x, y, origin] = self.columns(matrix);
        Vector([0, 1].map(|axis| x[axis].mul_add(point[0], y[axis].mul_add(point[1], origin[axis]))))
    }

    fn area(self, key: Key) -> [Vector<'a, 2>; 2] {
        let parts = self.uniform::<4>(key);
        [Vector([parts[0], parts[1]]), Vector([parts[2], parts[3]])]
    }

    /// A `mat4` that does to x and y what these columns do.
    fn widened(self, [x, y, origin]: [Vector<'a, 2>; 3]) -> Vec<Value> {
        let [zero, one] = self.constant([0.0, 1.0]).0;
        [
            x[0], x[1], zero, zero, y[0], y[1], zero, zero, zero, zero, one, zero, origin[0], origin[1],
            zero, one,
        ]
        .map(|it| it.value)
        .into()
    }

    fn slot(self, slot: Slot) -> u32 {
        let place = match slot {
            Slot::Color => 0,
            Slot::Normal => 1,
            Slot::Specular => 2,
            Slot::Light(light) => 3 + light,
        };
        (self.material.map_or(0, |material| material.textures().len()) + place) as u32
    }

    fn texel(self, slot: Slot, uv: Vector<'a, 2>) -> Vector<'a, 4> {
        let zero = self.builder.float(0.0);
        let level =
            if let Slot::Light(_) = slot { Level::Exact(zero) } else { Level::Automatic { bias: zero } };
        let sample = Sample {
            slot: self.slot(slot),
            dimension: Dimension::D2,
            coordinates: uv.values()[..].into(),
            level,
            offset: [0; 3],
        };
        Vector::new(self.builder, &self.builder.sample(sample))
    }

    fn has_mode(self, mode: &str) -> bool {
        self.material.is_some_and(|material| material.module().has_render_mode(mode))
    }

    fn uses(self, built_in: &str) -> bool {
        self.material.is_some_and(|material| material.shader().uses(built_in))
    }

    fn code(self, stage: Stage) -> Result<Code<'a>> {
        let start = |material: &'a Material| {
            let mut bind =
                |global: &_| Ok(is_uniform(global).then(|| material.bind(self.builder, self.layout, global)));
            Invocation::new(material.module(), self.builder, stage, &mut bind)
        };
        let invocation = self.material.map(start).transpose()?;
        let host = move |name, arguments: &[Vec<Value>]| Ok(self.distance_field(name, &arguments[0]));
        let mut code =
            Code { writer: self, invocation: invocation.map(|invocation| invocation.with_host(host)) };
        code.set("TIME", &self.builder.mark(marks::TIME, &self.uniform::<1>(Key::Time).values()));
        code.set("AT_LIGHT_PASS", &[self.builder.bool(false)]);
        code.set("TEXTURE_PIXEL_SIZE", &self.uniform::<2>(Key::TexelSize).values());
        Ok(code)
    }

    /// The `*_sdf` functions, for a scene with no occluders.
    fn distance_field(self, function: &str, argument: &[Value]) -> Vec<Value> {
        let [x, y, _] = self.columns(Key::Canvas);
        let scale = Vector([x.dot(x).sqrt(), y.dot(y).sqrt()]);
        let (point, seen) = (Vector::new(self.builder, argument), self.uniform::<2>(Key::Size) / scale);
        match function {
            "screen_uv_to_sdf" => (point * seen).values().into(),
            "sdf_to_screen_uv" => (point / seen).values().into(),
            "texture_sdf" => vec![(2.0 * FARTHEST_DISTANCE / (scale[0] + scale[1])).value],
            _ => self.constant([0.0; 2]).values().into(),
        }
    }

    fn vertex(self) -> Result<Handed<'a>> {
        let (mut position, mut uv, mut color) =
            (self.attribute(Attribute::Position), self.attribute(Attribute::Uv), self.color());
        if self.recipe.form == Form::Quad {
            let ([corner, size], [first_uv, uv_size]) = (self.area(Key::Place), self.area(Key::Region));
            (position, uv) = (corner + size * position, first_uv + uv_size * position);
        } else {
            color = color * self.attribute(Attribute::Color);
        }
        let is_in_world = self.has_mode("world_vertex_coords");
        let to_clip = self.constant([2.0; 2]) / self.uniform(Key::Size);
        let screen = [
            to_clip * self.constant([1.0, 0.0]),
            to_clip * self.constant([0.0, 1.0]),
            self.constant([-1.0; 2]),
        ];

        let mut code = self.code(Stage::Vertex)?;
        code.set("MODEL_MATRIX", &self.widened(self.columns(Key::Model)));
        code.set("CANVAS_MATRIX", &self.widened(self.columns(Key::Canvas)));
        code.set("SCREEN_MATRIX", &self.widened(screen));
        code.set("VERTEX_ID", &[VertexInput::VertexIndex.read(self.builder)]);
        code.set("INSTANCE_ID", &[self.builder.int(0)]);
        code.set("POINT_SIZE", &[self.builder.float(1.0)]);
        ["INSTANCE_CUSTOM", "CUSTOM0", "CUSTOM1"]
            .iter()
            .for_each(|name| code.set(name, &self.constant([0.0; 4]).values()));
        let position = if is_in_world { self.moved(Key::Model, position) } else { position };
        let inputs = [("VERTEX", &position.values()[..]), ("UV", &uv.values()), ("COLOR", &color.values())];
        code.run("vertex", &inputs)?;

        let [x, y] = code.get("VERTEX", position).values();
        let mut position =
            Vector::new(self.builder, &self.builder.mark(marks::POSITION, &[x, y, self.builder.float(0.0)]));
        if !is_in_world && !self.has_mode("skip_vertex_transform") {
            position = self.moved(Key::Model, position);
        }
        let (mut position, mut uv) = (self.moved(Key::Canvas, position), code.get("UV", uv));
        if self.recipe.snaps_vertices {
            (position, uv) = ((position + 0.5).map(Float::floor), uv + 1e-5);
        }
        let color =
            Vector::new(self.builder, &self.builder.mark(marks::COLOR, &code.get("COLOR", color).values()));
        Ok(Handed { position, uv, color, varyings: code.varyings() })
    }

    fn fragment(self, Handed { position, mut uv, mut color, varyings }: Handed<'a>) -> Result<[Value; 4]> {
        if self.recipe.is_uv_clamped {
            let ([corner, size], inset) = (self.area(Key::Region), self.uniform::<2>(Key::TexelSize) * 0.5);
            uv = uv.zip(corner + inset, Float::max).zip(corner + size - inset, Float::min);
        }
        if self.recipe.has_texture {
            color = color * self.texel(Slot::Color, uv);
        }
        let (pixel, size) =
            (self.drawn_pixel() * self.uniform::<1>(Key::PixelScale)[0], self.uniform::<2>(Key::Size));
        let pixel_size = self.constant([1.0; 2]) / size;

        let mut code = self.code(Stage::Fragment)?;
        for (id, values) in &varyings {
            self.material.iter().for_each(|material| code.set(&material.module()[*id].name, values));
        }
        for (name, slot) in [
            ("TEXTURE", Slot::Color),
            ("NORMAL_TEXTURE", Slot::Normal),
            ("SPECULAR_SHININESS_TEXTURE", Slot::Specular),
        ] {
            code.set(name, &[self.builder.int(self.slot(slot) as i32)]);
        }
        code.set("FRAGCOORD", &[pixel.values(), self.constant([0.0, 1.0]).values()].concat());
        code.set("SCREEN_UV", &(pixel * pixel_size).values());
        code.set("SCREEN_PIXEL_SIZE", &pixel_size.values());
        code.set("REGION_RECT", &self.uniform::<4>(Key::Region).values());
        code.set("POINT_COORD", &self.constant([0.0; 2]).values());
        let surface = self.surface(&mut code, position, uv);
        code.run(
            "fragment",
            &[("VERTEX", &position.values()), ("UV", &uv.values()), ("COLOR", &color.values())],
        )?;
        Ok(self.lit(&code, surface, code.get("COLOR", color))?.values())
    }
}

fn is_uniform(global: &shadeloom_lang::tree::Global) -> bool {
    matches!(global.storage, Storage::Uniform(_))
}

impl<'a> Code<'a> {
    fn set(&mut self, name: &str, values: &[Value]) {
        self.invocation.iter_mut().for_each(|invocation| invocation.set(name, values));
    }

    /// `unchanged` is what it was set to.
    fn get<const N: usize>(&self, name: &str, unchanged: Vector<'a, N>) -> Vector<'a, N> {
        let values = self.invocation.as_ref().and_then(|invocation| invocation.get(name));
        values.map_or(unchanged, |values| Vector::new(self.writer.builder, &values))
    }

    fn run(&mut self, stage: &str, inputs: &[(&str, &[Value])]) -> Result<()> {
        inputs.iter().for_each(|(name, values)| self.set(name, values));
        let function = self.writer.material.and_then(|material| material.module().function_named(stage));
        if let Some((invocation, function)) = self.invocation.as_mut().zip(function) {
            invocation.call(function, &mut [])?;
        }
        Ok(())
    }

    fn varyings(&self) -> Vec<(GlobalId, Vec<Value>)> {
        let Some((invocation, material)) = self.invocation.as_ref().zip(self.writer.material) else {
            return Vec::new();
        };
        let globals = material.module().globals.iter().zip((0..).map(GlobalId));
        globals
            .filter(|(global, _)| matches!(global.storage, Storage::Varying { .. }))
            .map(|(_, id)| (id, invocation.get_global(id)))
            .collect()
    }
}
