//! The device's copies of meshes, textures and targets, which last as long as their originals.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use shadeloom_frame::{
    Attachment, Attribute, Binding, Dimension, Format, Id, Image, Mesh, Sampler, Target, TargetShape, Texture,
};
use wgpu::{BufferUsages, TextureUsages};

use crate::convert;
use crate::device::Gpu;
use crate::variant::without_srgb;

/// Values that are dropped once their owners have been.
pub struct Owned<Key, Owner: ?Sized, Value>(FxHashMap<Key, (Weak<Owner>, Value)>);

impl<Key, Owner: ?Sized, Value> Default for Owned<Key, Owner, Value> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Key: Eq + Hash, Owner: ?Sized, Value> Owned<Key, Owner, Value> {
    pub fn get(&mut self, key: Key, owner: Weak<Owner>, make: impl FnOnce() -> Value) -> &mut Value {
        &mut self.0.entry(key).or_insert_with(|| (owner, make())).1
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (owner, _)| owner.strong_count() > 0);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ViewKind {
    Sampled { srgb: bool },
    Attached { level: u32, layer: u32 },
}

struct Pixels {
    texture: wgpu::Texture,
    format: Format,
    dimension: Dimension,
    views: FxHashMap<ViewKind, wgpu::TextureView>,
}

#[derive(Default)]
pub struct Resources {
    /// With no attribute, the indices.
    meshes: Owned<(Id, Option<Attribute>), Mesh, wgpu::Buffer>,
    /// By address, which the weak owner keeps from being reused.
    instances: Owned<usize, [f32], wgpu::Buffer>,
    textures: Owned<Id, Texture, Pixels>,
    targets: Owned<Id, TargetShape, Pixels>,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
}

impl Resources {
    pub fn sweep(&mut self) {
        self.meshes.sweep();
        self.instances.sweep();
        self.textures.sweep();
        self.targets.sweep();
    }

    pub fn indices(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>) -> &wgpu::Buffer {
        let upload = || gpu.buffer_of(mesh.indices(), BufferUsages::INDEX);
        self.meshes.get((mesh.id(), None), Arc::downgrade(mesh), upload)
    }

    pub fn stream(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>, attribute: Attribute) -> &wgpu::Buffer {
        let upload =
            || gpu.buffer_of(mesh.stream(attribute).map_or(&[], |it| &it.data[..]), BufferUsages::VERTEX);
        self.meshes.get((mesh.id(), Some(attribute)), Arc::downgrade(mesh), upload)
    }

    pub fn instances(&mut self, gpu: &Gpu, data: &Arc<[f32]>) -> wgpu::Buffer {
        let upload = || gpu.buffer_of(data, BufferUsages::STORAGE);
        self.instances.get(data.as_ptr().addr(), Arc::downgrade(data), upload).clone()
    }

    pub fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        let make = || gpu.device.create_sampler(&convert::sampler(sampler));
        self.samplers.entry(without_srgb(sampler)).or_insert_with(make).clone()
    }

    fn target_pixels(&mut self, gpu: &Gpu, target: &Target) -> &mut Pixels {
        self.targets.get(target.id(), target.downgrade(), || Pixels::for_target(gpu, target.shape()))
    }

    pub fn target(&mut self, gpu: &Gpu, target: &Target) -> wgpu::Texture {
        self.target_pixels(gpu, target).texture.clone()
    }

    pub fn attached(&mut self, gpu: &Gpu, attachment: &Attachment) -> wgpu::TextureView {
        let Attachment { ref target, level, layer } = *attachment;
        self.target_pixels(gpu, target).view(ViewKind::Attached { level, layer })
    }

    pub fn sampled(&mut self, gpu: &Gpu, binding: &Binding) -> wgpu::TextureView {
        let pixels = match &binding.image {
            Image::Target(target) => self.target_pixels(gpu, target),
            Image::Texture(texture) => {
                self.textures.get(texture.id(), Arc::downgrade(texture), || Pixels::upload(gpu, texture))
            }
        };
        pixels.view(ViewKind::Sampled { srgb: binding.sampler.srgb })
    }
}

impl Pixels {
    /// Here `shape.layers` is also the depth of a 3D texture.
    fn new(gpu: &Gpu, shape: &TargetShape, usage: TextureUsages) -> Self {
        let format = convert::format(shape.format);
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: convert::extent([shape.size[0], shape.size[1], shape.layers]),
            mip_level_count: shape.levels,
            sample_count: shape.samples,
            dimension: convert::view_dimension(shape.dimension).compatible_texture_dimension(),
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[format.add_srgb_suffix()],
        });
        Self { texture, format: shape.format, dimension: shape.dimension, views: FxHashMap::default() }
    }

    fn for_target(gpu: &Gpu, shape: &TargetShape) -> Self {
        let mut usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        usage.set(TextureUsages::STORAGE_BINDING, shape.samples == 1 && !shape.format.is_depth());
        Self::new(gpu, shape, usage)
    }

    fn upload(gpu: &Gpu, texture: &Texture) -> Self {
        let [width, height, layers] = texture.size();
        let shape = TargetShape {
            dimension: texture.dimension(),
            layers,
            levels: texture.levels().len() as u32,
            ..TargetShape::new([width, height], texture.format())
        };
        let pixels = Self::new(gpu, &shape, TextureUsages::empty());
        for (level, bytes) in texture.levels().iter().enumerate() {
            let size = texture.level_size(level);
            let to = wgpu::TexelCopyTextureInfo { mip_level: level as u32, ..pixels.texture.as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(size[0] * texture.format().texel_bytes() as u32),
                rows_per_image: Some(size[1]),
            };
            gpu.queue.write_texture(to, bytes, layout, convert::extent(size));
        }
        pixels
    }

    fn view(&mut self, kind: ViewKind) -> wgpu::TextureView {
        let descriptor = match kind {
            ViewKind::Sampled { srgb } => wgpu::TextureViewDescriptor {
                format: (srgb && self.format == Format::Rgba8).then_some(wgpu::TextureFormat::Rgba8UnormSrgb),
                dimension: Some(convert::view_dimension(self.dimension)),
                usage: Some(TextureUsages::TEXTURE_BINDING),
                aspect: convert::readable_aspect(self.format),
                ..Default::default()
            },
            ViewKind::Attached { level, layer } => wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            },
        };
        self.views.entry(kind).or_insert_with(|| self.texture.create_view(&descriptor)).clone()
    }
}
