//! Records steps as wgpu commands.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use shadeloom_frame::{
    Attachment, Binding, Dimension, Draw, Format, FragmentInput, Geometry, Id, Image, Pass, Pipeline, Rect,
    Sampler, Step,
};
use shadeloom_ir::{Builder, Level, Sample, UnaryOp};
use shadeloom_source::Diagnostic;
use wgpu::BindingResource;

use crate::device::Gpu;
use crate::pipelines::{Compiled, Executable, Pipelines};
use crate::resources::Resources;
use crate::variant::{binding, header, uniform_words};
use crate::{convert, emit};

/// No device asks for buffer offsets that are multiples of more than this.
const ALIGNMENT_WORDS: usize = 64;

/// Says what a submission's fault word means.
#[derive(Default)]
pub struct Suspects(Vec<Arc<Compiled>>);

impl Suspects {
    /// The number of the first of `compiled`'s faults. Zero stands for none.
    fn enrol(&mut self, compiled: &Arc<Compiled>) -> u32 {
        let place = self.0.iter().take_while(|known| !Arc::ptr_eq(known, compiled)).count();
        if place == self.0.len() && !compiled.faults.is_empty() {
            self.0.push(compiled.clone());
        }
        1 + self.0[..place].iter().map(|known| known.faults.len() as u32).sum::<u32>()
    }

    pub fn fault(&self, word: u32) -> Option<Diagnostic> {
        self.0.iter().flat_map(|compiled| &compiled.faults).nth(word.checked_sub(1)? as usize).cloned()
    }
}

/// Bytes enough for the uniforms of all the steps.
pub fn uniform_bytes(steps: &[Step]) -> u64 {
    let words = |step: &Step| match step {
        Step::Pass(pass) => pass
            .draws
            .iter()
            .map(|draw| (uniform_words(draw) as usize).next_multiple_of(ALIGNMENT_WORDS))
            .sum(),
        Step::Copy { .. } => ALIGNMENT_WORDS,
    };
    4 * steps.iter().map(words).sum::<usize>() as u64
}

/// Draws of a pass that agree in these can share a bind group.
#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    compiled: usize,
    instances: usize,
    textures: Vec<(Id, Sampler)>,
}

/// A draw that is ready to be recorded.
struct Prepared<'d> {
    draw: &'d Draw,
    compiled: Arc<Compiled>,
    group: wgpu::BindGroup,
    uniform_offset: u32,
    /// The pixels that it may touch.
    region: Rect,
}

pub struct Encoder<'a> {
    pub gpu: &'a Gpu,
    pub pipelines: &'a mut Pipelines,
    pub resources: &'a mut Resources,
    pub commands: &'a mut wgpu::CommandEncoder,
    pub uniform_buffer: &'a wgpu::Buffer,
    pub fault_buffer: &'a wgpu::Buffer,
    pub uniforms: Vec<u32>,
    pub suspects: Suspects,
}

impl Encoder<'_> {
    pub fn encode(mut self, steps: &[Step]) -> Result<Suspects, Diagnostic> {
        for step in steps {
            match step {
                Step::Pass(pass) => self.pass(pass)?,
                Step::Copy { from, to } => self.copy(from, to)?,
            }
        }
        self.gpu.queue.write_buffer(self.uniform_buffer, 0, bytemuck::cast_slice(&self.uniforms));
        Ok(self.suspects)
    }

    fn copy(&mut self, from: &Attachment, to: &Attachment) -> Result<(), Diagnostic> {
        let shape = from.target.shape();
        if shape.samples == to.target.shape().samples {
            let textures = [from, to].map(|end| self.resources.target(self.gpu, &end.target));
            let [width, height] = from.size();
            let (source, destination) = (texels(&textures[0], from), texels(&textures[1], to));
            self.commands.copy_texture_to_texture(source, destination, convert::extent([width, height, 1]));
        } else if shape.format.is_depth() {
            self.pass(&depth_resolve(from, to))?;
        } else {
            let [view, resolved] = [from, to].map(|end| self.resources.attached(self.gpu, end));
            let color = wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: Some(&resolved),
                ops: operations(None),
            };
            let color_attachments = &[Some(color)];
            self.commands
                .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        }
        Ok(())
    }

    fn pass(&mut self, pass: &Pass) -> Result<(), Diagnostic> {
        let mut groups = FxHashMap::default();
        let mut prepared = Vec::new();
        for draw in pass.draws.iter().filter(|draw| has_primitives(&draw.geometry)) {
            if let Some(region) = region(pass.size(), draw) {
                prepared.push(self.prepare(pass, draw, region, &mut groups)?);
            }
        }
        if let [only] = &prepared[..]
            && let Executable::Compute(pipeline) = &only.compiled.executable
        {
            let covers_all = only.region == whole(pass.size()) && !only.compiled.discards;
            if pass.clear_color.is_some() && !covers_all {
                self.render(pass, &[]);
            }
            self.dispatch(pipeline, only);
        } else {
            self.render(pass, &prepared);
        }
        Ok(())
    }

    fn prepare<'d>(
        &mut self,
        pass: &Pass,
        draw: &'d Draw,
        region: Rect,
        groups: &mut FxHashMap<GroupKey, wgpu::BindGroup>,
    ) -> Result<Prepared<'d>, Diagnostic> {
        let compiled = self.pipelines.get(self.gpu, pass, draw)?;
        let mut head = [0; header::WORDS as usize];
        let edges = [region.x, region.y, region.x + region.width, region.y + region.height];
        head[header::REGION as usize..][..4].copy_from_slice(&edges);
        head[header::FIRST_FAULT as usize] = self.suspects.enrol(&compiled);
        head[header::TWO as usize] = 2;
        let uniform_offset = 4 * self.uniforms.len() as u32;
        self.uniforms.extend(head.iter().chain(&draw.uniforms));
        self.uniforms.resize(self.uniforms.len().next_multiple_of(ALIGNMENT_WORDS), 0);

        let identity = |binding: &Binding| match &binding.image {
            Image::Texture(texture) => (texture.id(), binding.sampler),
            Image::Target(target) => (target.id(), binding.sampler),
        };
        let key = GroupKey {
            compiled: Arc::as_ptr(&compiled).addr(),
            instances: instance_data(draw, &compiled).map_or(0, |data| data.as_ptr().addr()),
            textures: draw.textures.iter().map(identity).collect(),
        };
        let group = groups.entry(key).or_insert_with(|| self.bind_group(pass, draw, &compiled)).clone();
        Ok(Prepared { draw, compiled, group, uniform_offset, region })
    }

    fn bind_group(&mut self, pass: &Pass, draw: &Draw, compiled: &Compiled) -> wgpu::BindGroup {
        let (gpu, variant) = (self.gpu, &compiled.variant);
        let buffers = [
            (binding::TABLES, compiled.tables.clone()),
            (
                binding::INSTANCES,
                instance_data(draw, compiled).map(|data| self.resources.instances(gpu, data)),
            ),
            (binding::FAULT, (!compiled.faults.is_empty()).then(|| self.fault_buffer.clone())),
        ];
        let (mut views, mut samplers) = (Vec::new(), Vec::new());
        if let Some(color) = pass.color.as_ref().filter(|_| variant.is_compute) {
            views.push((binding::PICTURE, self.resources.attached(gpu, color)));
        }
        for (place, slot) in variant.slots.iter().enumerate() {
            let bound = &draw.textures[slot.number as usize];
            views.push((binding::texture(place), self.resources.sampled(gpu, bound)));
            if slot.sampler_place == place {
                samplers.push((binding::sampler(place), self.resources.sampler(gpu, bound.sampler)));
            }
        }
        let size = wgpu::BufferSize::new(4 * u64::from(variant.uniform_words));
        let uniforms =
            BindingResource::Buffer(wgpu::BufferBinding { buffer: self.uniform_buffer, offset: 0, size });
        let entries: Vec<_> = std::iter::once((binding::UNIFORMS, uniforms))
            .chain(
                buffers
                    .iter()
                    .filter_map(|(binding, buffer)| Some((*binding, buffer.as_ref()?.as_entire_binding()))),
            )
            .chain(views.iter().map(|(binding, view)| (*binding, BindingResource::TextureView(view))))
            .chain(samplers.iter().map(|(binding, sampler)| (*binding, BindingResource::Sampler(sampler))))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &compiled.layout,
            entries: &entries,
        })
    }

    fn dispatch(&mut self, pipeline: &wgpu::ComputePipeline, prepared: &Prepared<'_>) {
        let Rect { x, y, width, height } = prepared.region;
        let mut commands = self.commands.begin_compute_pass(&Default::default());
        commands.set_pipeline(pipeline);
        commands.set_bind_group(0, &prepared.group, &[prepared.uniform_offset]);
        commands.dispatch_workgroups(
            (width + x % 2).div_ceil(emit::TILE[0]),
            (height + y % 2).div_ceil(emit::TILE[1]),
            1,
        );
    }

    fn render(&mut self, pass: &Pass, draws: &[Prepared<'_>]) {
        let (gpu, resources) = (self.gpu, &mut *self.resources);
        let mut commands = begin_render_pass(gpu, resources, self.commands, pass);
        for Prepared { draw, compiled, group, uniform_offset, region } in draws {
            let Executable::Render(pipeline) = &compiled.executable else { continue };
            let port = draw.viewport.unwrap_or(whole(pass.size()));
            commands.set_pipeline(pipeline);
            commands.set_bind_group(0, group, &[*uniform_offset]);
            commands.set_viewport(
                port.x as f32,
                port.y as f32,
                port.width as f32,
                port.height as f32,
                0.0,
                1.0,
            );
            commands.set_scissor_rect(region.x, region.y, region.width, region.height);
            if let Some(stencil) = draw.state.stencil {
                commands.set_stencil_reference(stencil.reference.into());
            }
            match &draw.geometry {
                Geometry::FullFrame => commands.draw(0..3, 0..1),
                Geometry::Mesh { mesh, instances } => {
                    for (&(attribute, _), place) in compiled.variant.streams.iter().zip(0..) {
                        commands.set_vertex_buffer(place, resources.stream(gpu, mesh, attribute).slice(..));
                    }
                    commands
                        .set_index_buffer(resources.indices(gpu, mesh).slice(..), wgpu::IndexFormat::Uint32);
                    commands.draw_indexed(0..mesh.indices().len() as u32, 0, 0..instances.count);
                }
            }
        }
    }
}

fn begin_render_pass<'c>(
    gpu: &Gpu,
    resources: &mut Resources,
    commands: &'c mut wgpu::CommandEncoder,
    pass: &Pass,
) -> wgpu::RenderPass<'c> {
    let [color, depth] =
        [&pass.color, &pass.depth].map(|end| end.as_ref().map(|it| resources.attached(gpu, it)));
    let clear_color =
        pass.clear_color.map(|color| color.map(f64::from)).map(|[r, g, b, a]| wgpu::Color { r, g, b, a });
    let attach = |view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: operations(clear_color),
        })
    };
    let has_stencil = pass.depth.as_ref().is_some_and(|it| it.target.shape().format == Format::DepthStencil);
    commands.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(pass.label),
        color_attachments: &color.iter().map(attach).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(pass.clear_depth)),
            stencil_ops: has_stencil.then(|| operations(pass.clear_depth.map(|_| 0))),
        }),
        ..Default::default()
    })
}

fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
    wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}

fn texels<'t>(texture: &'t wgpu::Texture, attachment: &Attachment) -> wgpu::TexelCopyTextureInfo<'t> {
    let origin = wgpu::Origin3d { x: 0, y: 0, z: attachment.layer };
    wgpu::TexelCopyTextureInfo { mip_level: attachment.level, origin, ..texture.as_image_copy() }
}

fn instance_data<'d>(draw: &'d Draw, compiled: &Compiled) -> Option<&'d Arc<[f32]>> {
    match &draw.geometry {
        Geometry::Mesh { instances, .. } if compiled.reads_instances => Some(&instances.data),
        _ => None,
    }
}

fn has_primitives(geometry: &Geometry) -> bool {
    match geometry {
        Geometry::FullFrame => true,
        Geometry::Mesh { mesh, instances } => instances.count > 0 && !mesh.indices().is_empty(),
    }
}

fn whole([width, height]: [u32; 2]) -> Rect {
    Rect { x: 0, y: 0, width, height }
}

/// What the attachment, the viewport and the scissor have in common, if anything.
fn region(size: [u32; 2], draw: &Draw) -> Option<Rect> {
    draw.viewport.iter().chain(&draw.scissor).try_fold(whole(size), |common, rect| {
        let (x, y) = (common.x.max(rect.x), common.y.max(rect.y));
        let right = (common.x + common.width).min(rect.x.saturating_add(rect.width));
        let bottom = (common.y + common.height).min(rect.y.saturating_add(rect.height));
        (x < right && y < bottom).then(|| Rect { x, y, width: right - x, height: bottom - y })
    })
}

/// wgpu resolves colours only, so depths are drawn across.
fn depth_resolve(from: &Attachment, to: &Attachment) -> Pass {
    static FIRST_SAMPLE: LazyLock<Arc<Pipeline>> = LazyLock::new(|| {
        let b = Builder::default();
        let pixel =
            [FragmentInput::X, FragmentInput::Y].map(|axis| b.unary(UnaryOp::FloatToInt, axis.read(&b)));
        let [depth, ..] = b.sample(Sample {
            slot: 0,
            dimension: Dimension::D2,
            coordinates: pixel.into_iter().collect(),
            level: Level::Fetch(b.int(0)),
            offset: [0; 3],
        });
        Arc::new(Pipeline::full_frame(b.finish(&[depth; 5])))
    });
    let mut draw = Draw::new(FIRST_SAMPLE.clone(), Geometry::FullFrame);
    draw.state.depth_write = true;
    draw.textures.push(Binding { image: Image::Target(from.target.clone()), sampler: Sampler::NEAREST });
    Pass { label: "depth resolve", depth: Some(to.clone()), draws: vec![draw], ..Pass::default() }
}
