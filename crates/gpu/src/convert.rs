//! wgpu's names for a frame's formats and state.

use shadeloom_frame::{
    BlendFactor, BlendOperation, BlendPart, Compare, Cull, Dimension, Filter, Format, Sampler, State,
    StencilOperation, Topology, Winding, Wrap,
};

pub fn format(format: Format) -> wgpu::TextureFormat {
    match format {
        Format::Rgba8 => wgpu::TextureFormat::Rgba8Unorm,
        Format::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
        Format::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
        Format::R32Float => wgpu::TextureFormat::R32Float,
        Format::Depth => wgpu::TextureFormat::Depth32Float,
        Format::DepthStencil => wgpu::TextureFormat::Depth32FloatStencil8,
    }
}

/// What is read when a texture is sampled or copied to the host.
pub fn readable_aspect(format: Format) -> wgpu::TextureAspect {
    if format.is_depth() { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All }
}

pub fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    match dimension {
        Dimension::D2 => wgpu::TextureViewDimension::D2,
        Dimension::D2Array => wgpu::TextureViewDimension::D2Array,
        Dimension::D3 => wgpu::TextureViewDimension::D3,
        Dimension::Cube => wgpu::TextureViewDimension::Cube,
        Dimension::CubeArray => wgpu::TextureViewDimension::CubeArray,
    }
}

/// wgpu has anisotropy only where every filter is linear.
pub fn is_anisotropic(sampler: Sampler) -> bool {
    sampler.anisotropy > 1 && sampler.filter == Filter::Linear && sampler.mipmaps.is_some()
}

pub fn sampler(sampler: Sampler) -> wgpu::SamplerDescriptor<'static> {
    let wrap = match sampler.wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let filter = match sampler.filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    };
    let blends_levels = sampler.mipmaps == Some(Filter::Linear) || is_anisotropic(sampler);
    wgpu::SamplerDescriptor {
        address_mode_u: wrap,
        address_mode_v: wrap,
        address_mode_w: wrap,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if blends_levels {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        anisotropy_clamp: if is_anisotropic(sampler) { sampler.anisotropy.into() } else { 1 },
        ..Default::default()
    }
}

pub fn vertex_format(width: usize) -> wgpu::VertexFormat {
    use wgpu::VertexFormat::*;
    [Float32, Float32x2, Float32x3, Float32x4][width - 1]
}

pub fn primitive(state: &State, topology: Topology) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: match topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        },
        front_face: match state.front {
            Winding::Clockwise => wgpu::FrontFace::Cw,
            Winding::CounterClockwise => wgpu::FrontFace::Ccw,
        },
        cull_mode: match state.cull {
            Cull::None => None,
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
        },
        unclipped_depth: state.depth_clamp,
        ..Default::default()
    }
}

pub fn depth_stencil(state: &State, attachment: Format) -> wgpu::DepthStencilState {
    let stencil = state.stencil.filter(|_| attachment == Format::DepthStencil).map(|stencil| {
        let face = wgpu::StencilFaceState {
            compare: compare(stencil.test),
            fail_op: stencil_operation(stencil.on_fail),
            depth_fail_op: stencil_operation(stencil.on_depth_fail),
            pass_op: stencil_operation(stencil.on_pass),
        };
        let (read_mask, write_mask) = (stencil.read_mask.into(), stencil.write_mask.into());
        wgpu::StencilState { front: face, back: face, read_mask, write_mask }
    });
    wgpu::DepthStencilState {
        format: format(attachment),
        depth_write_enabled: Some(state.depth_write),
        depth_compare: Some(compare(state.depth_test)),
        stencil: stencil.unwrap_or_default(),
        bias: wgpu::DepthBiasState::default(),
    }
}

pub fn color_target(state: &State, attachment: Format) -> wgpu::ColorTargetState {
    use wgpu::ColorWrites as Writes;
    let channels = [Writes::RED, Writes::GREEN, Writes::BLUE, Writes::ALPHA].into_iter();
    wgpu::ColorTargetState {
        format: format(attachment),
        blend: state
            .blend
            .map(|blend| wgpu::BlendState { color: blend_part(blend.color), alpha: blend_part(blend.alpha) }),
        write_mask: channels
            .zip(state.color_write)
            .filter_map(|(channel, on)| on.then_some(channel))
            .collect(),
    }
}

fn blend_part(part: BlendPart) -> wgpu::BlendComponent {
    let factors = [part.source, part.destination];
    let (operation, [source, destination]) = match part.operation {
        BlendOperation::Add => (wgpu::BlendOperation::Add, factors),
        BlendOperation::Subtract => (wgpu::BlendOperation::Subtract, factors),
        BlendOperation::ReverseSubtract => (wgpu::BlendOperation::ReverseSubtract, factors),
        BlendOperation::Min => (wgpu::BlendOperation::Min, [BlendFactor::One; 2]),
        BlendOperation::Max => (wgpu::BlendOperation::Max, [BlendFactor::One; 2]),
    };
    wgpu::BlendComponent {
        src_factor: blend_factor(source),
        dst_factor: blend_factor(destination),
        operation,
    }
}

fn blend_factor(factor: BlendFactor) -> wgpu::BlendFactor {
    match factor {
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::Source => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSource => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::SourceAlphaSaturated => wgpu::BlendFactor::SrcAlphaSaturated,
        BlendFactor::Destination => wgpu::BlendFactor::Dst,
        BlendFactor::OneMinusDestination => wgpu::BlendFactor::OneMinusDst,
        BlendFactor::DestinationAlpha => wgpu::BlendFactor::DstAlpha,
        BlendFactor::OneMinusDestinationAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
    }
}

fn compare(compare: Compare) -> wgpu::CompareFunction {
    match compare {
        Compare::Never => wgpu::CompareFunction::Never,
        Compare::Less => wgpu::CompareFunction::Less,
        Compare::Equal => wgpu::CompareFunction::Equal,
        Compare::LessEqual => wgpu::CompareFunction::LessEqual,
        Compare::Greater => wgpu::CompareFunction::Greater,
        Compare::NotEqual => wgpu::CompareFunction::NotEqual,
        Compare::GreaterEqual => wgpu::CompareFunction::GreaterEqual,
        Compare::Always => wgpu::CompareFunction::Always,
    }
}

fn stencil_operation(operation: StencilOperation) -> wgpu::StencilOperation {
    match operation {
        StencilOperation::Keep => wgpu::StencilOperation::Keep,
        StencilOperation::Zero => wgpu::StencilOperation::Zero,
        StencilOperation::Replace => wgpu::StencilOperation::Replace,
        StencilOperation::Invert => wgpu::StencilOperation::Invert,
        StencilOperation::IncrementClamp => wgpu::StencilOperation::IncrementClamp,
        StencilOperation::DecrementClamp => wgpu::StencilOperation::DecrementClamp,
        StencilOperation::IncrementWrap => wgpu::StencilOperation::IncrementWrap,
        StencilOperation::DecrementWrap => wgpu::StencilOperation::DecrementWrap,
    }
}
