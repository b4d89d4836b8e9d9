//! Compiles pipelines, once for each variant.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use shadeloom_frame::{Draw, Id, Pass, Pipeline};
use shadeloom_source::{Diagnostic, Limit};
use wgpu::{BindingType, BufferBindingType, ShaderStages, naga};

use crate::device::Gpu;
use crate::emit::{self, Unit};
use crate::resources::Owned;
use crate::variant::{Reads, Variant, binding};
use crate::{analysis, convert};

pub const GPU_ARRAY_WORDS: Limit =
    Limit::new("numbers in the arrays of one pixel or vertex on a GPU", 1 << 16);
/// Lavapipe ignores the conditions of those nested past 80.
pub const SOFTWARE_NESTING: Limit = Limit::new("nested branches and loops on a software GPU driver", 72);

pub enum Executable {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

pub struct Compiled {
    pub variant: Variant,
    pub executable: Executable,
    pub layout: wgpu::BindGroupLayout,
    pub tables: Option<wgpu::Buffer>,
    pub reads_instances: bool,
    pub discards: bool,
    /// See [`Unit::faults`].
    pub faults: Vec<Diagnostic>,
}

struct Family {
    reads: Reads,
    variants: FxHashMap<Variant, Arc<Compiled>>,
}

#[derive(Default)]
pub struct Pipelines {
    families: Owned<Id, Pipeline, Family>,
    pub compile_time: Duration,
}

impl Pipelines {
    pub fn sweep(&mut self) {
        self.families.sweep();
    }

    pub fn get(&mut self, gpu: &Gpu, pass: &Pass, draw: &Draw) -> Result<Arc<Compiled>, Diagnostic> {
        let pipeline = &draw.pipeline;
        let make = || Family { reads: Reads::of(pipeline), variants: FxHashMap::default() };
        let Family { reads, variants } = self.families.get(pipeline.id(), Arc::downgrade(pipeline), make);
        let variant = Variant::of(pass, draw, reads, gpu.has(wgpu::Features::SUBGROUP));
        if let Some(known) = variants.get(&variant) {
            return Ok(known.clone());
        }
        let started = Instant::now();
        check_limits(gpu, pipeline).map_err(|refusal| refusal.with_help("use `--device cpu`"))?;
        let compiled = Arc::new(compile(gpu, pipeline, reads, &variant));
        gpu.check()?;
        variants.insert(variant, compiled.clone());
        self.compile_time += started.elapsed();
        Ok(compiled)
    }
}

fn check_limits(gpu: &Gpu, pipeline: &Pipeline) -> Result<(), Diagnostic> {
    for program in pipeline.vertex.iter().chain([&pipeline.fragment]) {
        GPU_ARRAY_WORDS.check(program.arrays.iter().map(|&(_, length)| u64::from(length)).sum::<u64>())?;
        if gpu.is_software() {
            SOFTWARE_NESTING.check(analysis::nesting(&program.body))?;
        }
    }
    Ok(())
}

fn compile(gpu: &Gpu, pipeline: &Pipeline, reads: &Reads, variant: &Variant) -> Compiled {
    let mut unit = Unit {
        variant,
        has_stored_uniforms: variant.has_stored_uniforms(&gpu.limits),
        cuts_loops: gpu.is_software(),
        tables: Vec::new(),
        faults: Vec::new(),
        fault_stages: ShaderStages::NONE,
    };
    let (executable, layout) = match variant.color.filter(|_| variant.is_compute) {
        Some(format) => {
            let module = shader(gpu, emit::compute(&mut unit, pipeline, format));
            let (group, layout) = layouts(gpu, &unit, reads);
            let descriptor = wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            };
            (Executable::Compute(gpu.device.create_compute_pipeline(&descriptor)), group)
        }
        None => {
            let vertex = shader(gpu, emit::vertex(&mut unit, pipeline));
            let has_effect = variant.color.is_some() || reads.discards || pipeline.writes_depth();
            let fragment = has_effect.then(|| shader(gpu, emit::fragment(&mut unit, pipeline)));
            let (group, layout) = layouts(gpu, &unit, reads);
            (Executable::Render(render_pipeline(gpu, variant, &layout, &vertex, fragment.as_ref())), group)
        }
    };
    Compiled {
        variant: variant.clone(),
        executable,
        layout,
        tables: (!unit.tables.is_empty()).then(|| gpu.buffer_of(&unit.tables, wgpu::BufferUsages::STORAGE)),
        reads_instances: reads.instances,
        discards: reads.discards,
        faults: unit.faults,
    }
}

#[allow(unsafe_code)]
fn shader(gpu: &Gpu, module: naga::Module) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
    // wgpu's own loop counters keep drivers from unrolling.
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        int_div_checks: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: `emit` gives fuel to every loop that is not proved to end, and never divides an int by 0 or -1.
    unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
}

fn layouts(gpu: &Gpu, unit: &Unit<'_>, reads: &Reads) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let entries = layout_entries(unit, reads);
    let group = gpu
        .device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let descriptor = wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group)],
        immediate_size: 0,
    };
    let layout = gpu.device.create_pipeline_layout(&descriptor);
    (group, layout)
}

fn layout_entries(unit: &Unit<'_>, reads: &Reads) -> Vec<wgpu::BindGroupLayoutEntry> {
    let variant = unit.variant;
    let stages = if variant.is_compute { ShaderStages::COMPUTE } else { ShaderStages::VERTEX_FRAGMENT };
    let mut entries = Vec::new();
    let mut add = |binding, visibility, ty| {
        entries.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
    };
    let buffer =
        |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    let read_only = BufferBindingType::Storage { read_only: true };
    let uniforms = if unit.has_stored_uniforms { read_only } else { BufferBindingType::Uniform };
    add(binding::UNIFORMS, stages, buffer(uniforms, true));
    if !unit.tables.is_empty() {
        add(binding::TABLES, stages, buffer(read_only, false));
    }
    if reads.instances {
        add(binding::INSTANCES, stages, buffer(read_only, false));
    }
    if !unit.faults.is_empty() {
        add(
            binding::FAULT,
            unit.fault_stages,
            buffer(BufferBindingType::Storage { read_only: false }, false),
        );
    }
    if let Some(format) = variant.color.filter(|_| variant.is_compute).map(convert::format) {
        let (access, view_dimension) =
            (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
        add(binding::PICTURE, stages, BindingType::StorageTexture { access, format, view_dimension });
    }
    for (place, slot) in variant.slots.iter().enumerate() {
        let sample_type = if slot.is_depth {
            wgpu::TextureSampleType::Depth
        } else {
            wgpu::TextureSampleType::Float { filterable: slot.is_filtered }
        };
        let (view_dimension, multisampled) = (convert::view_dimension(slot.dimension), slot.is_multisampled);
        add(
            binding::texture(place),
            stages,
            BindingType::Texture { sample_type, view_dimension, multisampled },
        );
        if slot.sampler_place == place {
            use wgpu::SamplerBindingType::{Filtering, NonFiltering};
            add(
                binding::sampler(place),
                stages,
                BindingType::Sampler(if slot.is_filtered { Filtering } else { NonFiltering }),
            );
        }
    }
    entries
}

fn render_pipeline(
    gpu: &Gpu,
    variant: &Variant,
    layout: &wgpu::PipelineLayout,
    vertex: &wgpu::ShaderModule,
    fragment: Option<&wgpu::ShaderModule>,
) -> wgpu::RenderPipeline {
    let attribute = |(&(_, width), shader_location)| wgpu::VertexAttribute {
        format: convert::vertex_format(width),
        offset: 0,
        shader_location,
    };
    let attributes: Vec<_> = variant.streams.iter().zip(0..).map(attribute).collect();
    let buffer = |attributes| {
        let attributes: &[wgpu::VertexAttribute] = attributes;
        let array_stride = attributes[0].format.size();
        Some(wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Vertex, attributes })
    };
    let buffers: Vec<_> = attributes.chunks(1).map(buffer).collect();
    let state = &variant.state;
    let targets: Vec<_> =
        variant.color.iter().map(|&format| Some(convert::color_target(state, format))).collect();
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        primitive: convert::primitive(state, variant.topology),
        depth_stencil: variant.depth.map(|format| convert::depth_stencil(state, format)),
        multisample: wgpu::MultisampleState {
            count: variant.samples,
            mask: !0,
            alpha_to_coverage_enabled: state.alpha_to_coverage
                && variant.samples > 1
                && variant.color.is_some(),
        },
        fragment: fragment.map(|module| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}
