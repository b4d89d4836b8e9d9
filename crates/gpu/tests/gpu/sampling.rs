//! Every kind of texture, sampler and read, against the CPU renderer.

use std::sync::Arc;

use shadeloom_frame::{Binding, Dimension, Draw, Filter, Format, Image, Sampler, Target, Texture, Wrap};
use shadeloom_gpu::GpuRenderer;
use shadeloom_ir::{Builder, Level, Sample, Value};

use crate::support::{Route, assert_like_cpu, full_frame, pixel_centre, with_gpu};

const SIDE: u32 = 16;

/// Smooth within a level, as devices round their filter weights, and different from level to level.
fn texture(dimension: Dimension, format: Format) -> Image {
    let layers = match dimension {
        Dimension::D2 => 1,
        Dimension::D2Array | Dimension::D3 => 4,
        Dimension::Cube => 6,
        Dimension::CubeArray => 12,
    };
    let level = |level: u32| {
        let (side, layers) =
            (SIDE >> level, if dimension == Dimension::D3 { layers >> level } else { layers });
        let texel = |number: u32| {
            let [x, y] = [number % side, number / side % side].map(|at| at as f32 / side as f32);
            let color = [x, y, (number / side / side) as f32 / 16.0, 0.2 * level as f32];
            match format {
                Format::Rgba8 => color.map(|part| (part * 255.0) as u8).to_vec(),
                Format::Rgba16Float => bytemuck::bytes_of(&color.map(half::f16::from_f32)).to_vec(),
                _ => bytemuck::bytes_of(&color)[..format.texel_bytes()].to_vec(),
            }
        };
        (0..side * side * layers).flat_map(texel).collect()
    };
    Image::Texture(Arc::new(Texture::new(
        dimension,
        [SIDE, SIDE, layers],
        format,
        (0..3).map(level).collect(),
    )))
}

/// Coordinates run past both edges, about two texels to a pixel.
fn reading(dimension: Dimension, offset: [i8; 3], level: impl Fn(&Builder) -> Level) -> Draw {
    let b = Builder::default();
    let ([x, y], level) = (pixel_centre(&b), level(&b));
    let place = match level {
        Level::Fetch(_) => [x - 3.0, y - 2.0, x * 0.3, y].map(|at| at.floor().to_int().value),
        _ => [x * 0.113 - 1.03, y * 0.107 - 0.91, x * 0.011 + 0.43, y * 0.07].map(|at| at.value),
    };
    let coordinates = place[..dimension.coordinates()].into();
    let texel = b.sample(Sample { slot: 0, dimension, coordinates, level, offset });
    full_frame(b.finish(&texel))
}

fn automatic(b: &Builder) -> Level {
    Level::Automatic { bias: b.float(0.0) }
}

#[track_caller]
fn assert_reads(gpu: &mut GpuRenderer, what: &str, draw: Draw, image: Image, sampler: Sampler) {
    let draw = Draw { textures: vec![Binding { image, sampler }], ..draw };
    for route in Route::BOTH {
        let picture = Target::new([20, 20], Format::Rgba32Float);
        let what = format!("{what}, {sampler:?}, {route:?}");
        assert_like_cpu(gpu, &what, &route.steps(&picture, draw.clone()), &picture, 0.03, 0.02);
    }
}

#[test]
fn samplers_filter_wrap_and_decode_as_on_the_cpu() {
    with_gpu(|gpu| {
        let base = Sampler::TRILINEAR;
        for sampler in [
            Sampler::NEAREST,
            Sampler::LINEAR,
            base,
            Sampler { mipmaps: Some(Filter::Nearest), ..base },
            Sampler { filter: Filter::Nearest, ..base },
            Sampler { wrap: Wrap::Repeat, ..base },
            Sampler { wrap: Wrap::Mirror, ..base },
            Sampler { srgb: true, ..base },
        ] {
            let draw = reading(Dimension::D2, [0; 3], automatic);
            assert_reads(gpu, "2D", draw, texture(Dimension::D2, Format::Rgba8), sampler);
        }
    });
}

#[test]
fn every_format_and_dimension_reads_as_on_the_cpu() {
    use Dimension::*;
    with_gpu(|gpu| {
        for (dimension, format) in [
            (D2, Format::R32Float),
            (D2Array, Format::Rgba16Float),
            (D3, Format::Rgba32Float),
            (Cube, Format::Rgba8),
            (CubeArray, Format::Rgba8),
        ] {
            let draw = reading(dimension, [0; 3], |b| Level::Exact(b.float(0.5)));
            let (what, image) = (format!("{dimension:?} {format:?}"), texture(dimension, format));
            assert_reads(gpu, &what, draw, image.clone(), Sampler::TRILINEAR);
            let b = Builder::default();
            let size = |axis| b.unary(shadeloom_ir::UnaryOp::IntToFloat, b.texture_size(0, dimension, axis));
            let sizes: [Value; 4] = [0, 1, if matches!(dimension, D2 | Cube) { 1 } else { 2 }, 3].map(size);
            assert_reads(
                gpu,
                &format!("size of {what}"),
                full_frame(b.finish(&sizes)),
                image,
                Sampler::TRILINEAR,
            );
        }
    });
}

#[test]
fn every_way_of_choosing_a_level_reads_as_on_the_cpu() {
    let slopes = |b: &Builder, slopes: [f32; 2]| slopes.map(|slope| b.float(slope)).into_iter().collect();
    let flat =
        |offset, level: &dyn Fn(&Builder) -> Level| (Dimension::D2, reading(Dimension::D2, offset, level));
    let fetch = |dimension, level| (dimension, reading(dimension, [1, 0, 0], |b| Level::Fetch(b.int(level))));
    let reads = [
        ("bias", flat([0; 3], &|b| Level::Automatic { bias: b.float(0.7) })),
        (
            "gradient",
            flat([0; 3], &|b| Level::Gradient { x: slopes(b, [0.2, 0.0]), y: slopes(b, [0.0, 0.1]) }),
        ),
        ("gather", flat([0; 3], &|_| Level::Gather { channel: 1 })),
        ("offset", flat([2, -3, 0], &automatic)),
        ("far offset", flat([12, -9, 0], &|b| Level::Exact(b.float(0.0)))),
        ("fetch", fetch(Dimension::D2, 1)),
        ("fetch from a missing level", fetch(Dimension::D2, 5)),
        ("fetch from a layer", fetch(Dimension::D2Array, 0)),
        ("fetch from a volume", fetch(Dimension::D3, 1)),
    ];
    with_gpu(|gpu| {
        for (what, (dimension, draw)) in reads {
            assert_reads(gpu, what, draw, texture(dimension, Format::Rgba8), Sampler::TRILINEAR);
        }
    });
}

#[test]
fn more_textures_than_a_device_has_samplers_can_be_read() {
    let b = Builder::default();
    let [x, y] = pixel_centre(&b).map(|at| at * 0.05);
    let read = |slot| {
        let coordinates = [x.value, y.value].into_iter().collect();
        let texel = b.sample(Sample {
            slot,
            dimension: Dimension::D2,
            coordinates,
            level: automatic(&b),
            offset: [0; 3],
        });
        shadeloom_ir::Float::new(&b, texel[slot as usize % 2])
    };
    let mean = ((1..34).map(read).fold(read(0), |sum, part| sum + part) / 34.0).value;
    let binding = Binding { image: texture(Dimension::D2, Format::Rgba8), sampler: Sampler::LINEAR };
    let draw = Draw { textures: vec![binding; 34], ..full_frame(b.finish(&[mean; 4])) };
    let picture = Target::new([20, 20], Format::Rgba8);
    with_gpu(|gpu| {
        assert_like_cpu(gpu, "34 textures", &Route::Fragment.steps(&picture, draw), &picture, 0.01, 0.0)
    });
}
