//! Turns a shader into a pipeline, bridging OpenGL's conventions and the renderer's.
//!
//! A buffer is drawn with OpenGL's bottom row first, which is how textures are read. Only the picture
//! is drawn top row first.

use std::sync::Arc;

use shadeloom_frame::{
    Attribute, Dimension, FragmentInput, Interpolation, Pipeline, PipelineBuilder, VertexInput, marks, srgb,
};
use shadeloom_ir::{Builder, Detail, Float, Value, Vector};
use shadeloom_lang::tree::{Global, GlobalId, Scalar, Storage, Type};
use shadeloom_lower::{Invocation, Stage, ir_types, settings_to_words};
use shadeloom_scene::UniformLayout;
use shadeloom_source::Diagnostic;

use crate::inputs::TIME;
use crate::plan::{Entry, Shader};
use crate::uniforms::Leaf;

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(PartialEq)]
pub enum Key {
    Named(String, Type),
    /// The pass's width and height, and the size of a drawn pixel.
    Window,
    /// See [`Camera::clip_to_mesh`](crate::model::Camera::clip_to_mesh).
    ClipToMesh,
}

pub struct Program {
    pub pipeline: Arc<Pipeline>,
    pub uniforms: UniformLayout<Key>,
    /// The sampler at each texture slot.
    pub samplers: Vec<(String, Dimension)>,
}

pub struct Recipe<'a> {
    pub shader: &'a Shader,
    pub is_picture: bool,
    pub is_opaque: bool,
    pub detail: Detail,
    /// The value to compile in for a uniform, if it will not change.
    pub fixed: &'a dyn Fn(&Leaf) -> Option<Vec<f64>>,
}

struct Compilation<'a> {
    recipe: Recipe<'a>,
    uniforms: UniformLayout<Key>,
    samplers: Vec<(String, Dimension)>,
}

impl Recipe<'_> {
    pub fn compile(self) -> Result<Program> {
        let mut samplers: Vec<_> = self
            .shader
            .read_samplers()
            .filter_map(|(_, leaf, _)| Some((leaf.name.clone(), leaf.dimension()?)))
            .collect();
        samplers.sort_by(|a, b| (&a.0, a.1 as u8).cmp(&(&b.0, b.1 as u8)));
        samplers.dedup();
        let compilation = Compilation { recipe: self, uniforms: UniformLayout::default(), samplers };
        let pipeline = match &compilation.recipe.shader.vertex {
            Some(vertex) => compilation.with_mesh(vertex)?,
            None => compilation.full_frame()?,
        };
        Ok(Program {
            pipeline: Arc::new(pipeline),
            uniforms: compilation.uniforms,
            samplers: compilation.samplers,
        })
    }
}

impl Compilation<'_> {
    fn full_frame(&self) -> Result<Pipeline> {
        let b = Builder::new(self.recipe.detail);
        let [x, y] = self.pixel(&b).0;
        let [width, height] = Vector::<2>::new(&b, &self.uniforms.floats(&b, Key::Window, 3)).0;
        let uv = Vector([x / width, y / height]);
        let varying = |input: &Global| {
            let place = match &*input.name {
                "v_texcoord" | "gl_TexCoord" => uv,
                "v_position" => uv * 2.0 - 1.0,
                _ => return None,
            };
            Some(padded(&b, &place.values(), input.ty.scalar_count()))
        };
        let outputs = self.fragment(&b, [b.float(0.5), b.float(1.0)], &varying)?;
        Ok(Pipeline::full_frame(b.finish(&outputs[..4])))
    }

    fn with_mesh(&self, entry: &Entry) -> Result<Pipeline> {
        let builders = PipelineBuilder::new(self.recipe.detail);
        let b = &builders.vertex;
        let mut vertex = self.invocation(entry, b, Stage::Vertex, &|input| attribute(b, input))?;
        vertex.call(entry.function, &mut [])?;
        let [x, y, z, w] = Vector::<4>::new(b, &vertex.get("gl_Position").unwrap_or(vec![b.float(0.0); 4])).0;
        self.mark_surface(b, [x, y, w]);
        let clip = Vector([x, if self.recipe.is_picture { y } else { -y }, (z + w) * 0.5, w]).values();

        let varying = |input: &Global| {
            let id = GlobalId(entry.module.globals.iter().position(|output| feeds(output, input))? as u32);
            let interpolation = match input.storage {
                Storage::Input { flat: true } => Interpolation::Flat,
                _ if entry.module.screen_linear.contains(&id) => Interpolation::Screen,
                _ => Interpolation::Perspective,
            };
            Some(builders.carry(&vertex.get_global(id), interpolation))
        };
        let depth_and_w =
            [FragmentInput::Depth, FragmentInput::InverseW].map(|input| input.read(&builders.fragment));
        let outputs = self.fragment(&builders.fragment, depth_and_w, &varying)?;
        drop(vertex);
        Ok(builders.finish(clip, &outputs))
    }

    /// A vertex shader gives only a clip position, so the displaced one is worked back from that.
    fn mark_surface(&self, b: &Builder, clip: [Float<'_>; 3]) {
        if self.recipe.detail.marks {
            let matrix = self.uniforms.floats(b, Key::ClipToMesh, 16);
            let column = |column: usize| Vector::<3>::new(b, &matrix[4 * column..]);
            let position = (0..3).fold(column(3), |sum, axis| sum + column(axis) * clip[axis]).values();
            b.mark(marks::POSITION, &position);
            b.mark(marks::SHADING_POSITION, &position);
            b.mark(marks::BASE_NORMAL, &VertexInput::attribute::<3>(b, Attribute::Normal));
        }
    }

    /// `gl_FragCoord.xy`.
    fn pixel<'b>(&self, b: &'b Builder) -> Vector<'b, 2> {
        let [x, y] = [FragmentInput::X, FragmentInput::Y].map(|input| Float::new(b, input.read(b)));
        let [_, height, scale] = Vector::<3>::new(b, &self.uniforms.floats(b, Key::Window, 3)).0;
        Vector(if self.recipe.is_picture { [x * scale, y.mul_add(-scale, height)] } else { [x, y] })
    }

    /// The colour, and the depth if the shader sets one.
    fn fragment(
        &self,
        b: &Builder,
        depth_and_w: [Value; 2],
        varying: &dyn Fn(&Global) -> Option<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let entry = &self.recipe.shader.fragment;
        let pixel = self.pixel(b).values();
        let input = |global: &Global| match &*global.name {
            "gl_FragCoord" => Some([pixel, depth_and_w].concat()),
            "gl_FrontFacing" if self.recipe.shader.vertex.is_none() => Some(vec![b.bool(true)]),
            "gl_FrontFacing" => Some(vec![FragmentInput::FrontFacing.read(b)]),
            "gl_PointCoord" => Some(vec![b.float(0.5); 2]),
            "gl_FragDepth" => Some(vec![depth_and_w[0]]),
            "v_normal" if global.ty.scalar_count() == 3 => {
                Some(b.mark(marks::SHADING_NORMAL, &varying(global)?))
            }
            _ => varying(global),
        };
        let mut invocation =
            self.invocation(entry, b, Stage::Fragment, &input)?.with_y_up(self.recipe.is_picture);
        let mut color = if entry.module[entry.function].parameters.is_empty() {
            invocation.call(entry.function, &mut [])?;
            color_output(entry).map_or(vec![b.float(0.0); 4], |id| invocation.get_global(id))
        } else {
            let mut arguments = [vec![b.float(0.0); 4], pixel.to_vec()];
            invocation.call(entry.function, &mut arguments)?;
            std::mem::take(&mut arguments[0])
        };
        color.truncate(if self.recipe.is_opaque { 3 } else { 4 });
        let mut outputs = padded(b, &color, 4);
        if self.recipe.detail.marks {
            b.mark(marks::ALBEDO, &Vector::<3>::new(b, &outputs).map(srgb::decode).values());
            b.mark(marks::ALPHA, &outputs[3..]);
        }
        outputs.extend(invocation.get("gl_FragDepth").into_iter().flatten());
        Ok(outputs)
    }

    /// `input` gives what is not a uniform.
    fn invocation<'b>(
        &self,
        entry: &'b Entry,
        b: &'b Builder,
        stage: Stage,
        input: &dyn Fn(&Global) -> Option<Vec<Value>>,
    ) -> Result<Invocation<'b>> {
        let time = b.mark(marks::TIME, &self.uniforms.floats(b, Key::Named(TIME[0].into(), Type::FLOAT), 1));
        let mut uniforms = entry.leaves.chunk_by(|a, b| a.global == b.global).peekable();
        Invocation::new(&entry.module, b, stage, &mut |global| {
            if let Some(leaves) =
                uniforms.next_if(|leaves| std::ptr::eq(&entry.module[leaves[0].global], global))
            {
                let is_time = TIME.contains(&&*global.name) && global.ty == Type::FLOAT;
                return Ok(Some(if is_time {
                    time.clone()
                } else {
                    leaves.iter().flat_map(|leaf| self.uniform(b, leaf)).collect()
                }));
            }
            match (
                &global.storage,
                input(global).filter(|_| !matches!(global.storage, Storage::Output { .. })),
            ) {
                (Storage::Input { .. }, None) if entry.usage.reads(&entry.module, &global.name) => {
                    Err(unfed(global, stage))
                }
                (_, values) => Ok(values),
            }
        })
        .map(Invocation::with_regrouping)
    }

    fn uniform(&self, b: &Builder, leaf: &Leaf) -> Vec<Value> {
        let types = ir_types(&leaf.ty);
        if let Some(dimension) = leaf.dimension() {
            let slot = self.samplers.iter().position(|(name, of)| *name == leaf.name && *of == dimension);
            // One that is never read gets no slot, and must not be taken for one that is.
            return vec![slot.map_or_else(|| b.input(u32::MAX, types[0]), |slot| b.int(slot as i32))];
        }
        match (self.recipe.fixed)(leaf) {
            Some(numbers) => types
                .into_iter()
                .zip(settings_to_words(&leaf.ty, &numbers))
                .map(|(ty, word)| b.bits(ty, word))
                .collect(),
            None => self.uniforms.read(b, Key::Named(leaf.name.clone(), leaf.ty.clone()), &types),
        }
    }
}

/// Whether a vertex shader's global is the other end of a fragment shader's.
fn feeds(output: &Global, input: &Global) -> bool {
    let is_named_alike = match (&output.ty, &input.ty) {
        (Type::Struct(ours), Type::Struct(theirs)) => ours.name == theirs.name,
        _ => &*output.name == if &*input.name == "gl_Color" { "gl_FrontColor" } else { &input.name },
    };
    is_named_alike
        && matches!(output.storage, Storage::Output { .. } | Storage::BuiltIn)
        && ir_types(&output.ty) == ir_types(&input.ty)
}

fn attribute(b: &Builder, input: &Global) -> Option<Vec<Value>> {
    let attribute = match &*input.name {
        "gl_VertexID" => return Some(vec![VertexInput::VertexIndex.read(b)]),
        "gl_InstanceID" => return Some(vec![b.int(0)]),
        "a_position" | "gl_Vertex" => Attribute::Position,
        "a_normal" | "gl_Normal" => Attribute::Normal,
        "a_texcoord" | "gl_MultiTexCoord0" => Attribute::Uv,
        "a_color" | "gl_Color" => Attribute::Color,
        "a_tangent" => Attribute::Tangent,
        _ => return None,
    };
    let size = input.ty.size().filter(|&size| input.ty == Type::of(Scalar::Float, size))?;
    Some(VertexInput::attribute::<4>(b, attribute)[..size.into()].to_vec())
}

fn unfed(input: &Global, stage: Stage) -> Diagnostic {
    let (message, help) = match stage {
        Stage::Vertex => (
            "the mesh has no attribute",
            "it has a_position, a_normal, a_texcoord, a_color and a_tangent, all of floats",
        ),
        Stage::Fragment => (
            "no vertex shader gives the varying",
            "give a .vert file or a mesh; without one there are only v_texcoord and v_position",
        ),
    };
    Diagnostic::error("unlinked-input", format!("{message} `{} {}`", input.ty, input.name)).with_help(help)
}

/// The first output of floats that is written. The checker leaves no output at a location past 0.
fn color_output(entry: &Entry) -> Option<GlobalId> {
    let is_color = |global: &Global| {
        let is_output = matches!(global.storage, Storage::Output { .. })
            || matches!(&*global.name, "gl_FragColor" | "gl_FragData");
        is_output && global.ty.element().scalar() == Some(Scalar::Float)
    };
    let outputs = entry.module.globals.iter().zip((0..).map(GlobalId)).filter(|(global, _)| is_color(global));
    outputs.map(|(_, id)| id).find(|id| entry.usage.written.contains(id))
}

/// With what is missing taken from (0, 0, 0, 1), again and again for an array.
fn padded(b: &Builder, values: &[Value], count: usize) -> Vec<Value> {
    (0..count)
        .map(|place| {
            values.get(place).copied().unwrap_or_else(|| b.float(if place % 4 == 3 { 1.0 } else { 0.0 }))
        })
        .collect()
}
