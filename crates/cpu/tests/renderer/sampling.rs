//! Texture reads against the formulas of the Vulkan specification.

use std::sync::Arc;

use proptest::prelude::*;
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::*;
use shadeloom_ir::{Builder, Float, Level, Sample, Type, Value};

use crate::support::*;

/// Reads `image` once, at coordinates that the kernel cannot fold.
fn sample(
    image: &Arc<Texture>,
    sampler: Sampler,
    point: &[f32],
    level: impl Fn(&Builder) -> Level,
) -> [f32; 4] {
    let b = Builder::default();
    let level = level(&b);
    let coordinate = |slot: usize| -> Value {
        let value = Float::new(&b, b.uniform(slot as u32, Type::Float))
            + Float::new(&b, FragmentInput::X.read(&b)).floor();
        if matches!(level, Level::Fetch(_)) { value.to_int().value } else { value.value }
    };
    let coordinates = (0..point.len()).map(coordinate).collect();
    let color =
        b.sample(Sample { slot: 0, dimension: image.dimension(), coordinates, level, offset: [0; 3] });
    let draw = Draw {
        uniforms: bytemuck::cast_slice(point).to_vec(),
        textures: vec![Binding { image: Image::Texture(image.clone()), sampler }],
        ..Draw::new(Arc::new(Pipeline::full_frame(b.finish(&color))), Geometry::FullFrame)
    };
    picture([1, 1], vec![draw])[0]
}

fn top(b: &Builder) -> Level {
    Level::Exact(b.float(0.0))
}

fn grey(dimension: Dimension, size: [u32; 3], levels: &[&[f32]]) -> Arc<Texture> {
    let levels = levels.iter().map(|level| bytemuck::cast_slice(level).to_vec()).collect();
    Arc::new(Texture::new(dimension, size, Format::R32Float, levels))
}

/// The texels that a coordinate reads along one axis, with their weights.
fn taps(coordinate: f32, side: u32, sampler: Sampler) -> [(usize, f32); 2] {
    let side = side as i32;
    let wrapped = |texel: i32| match sampler.wrap {
        Wrap::Clamp => texel.clamp(0, side - 1),
        Wrap::Repeat => texel.rem_euclid(side),
        Wrap::Mirror => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
    } as usize;
    let position = coordinate * side as f32 - if sampler.filter == Filter::Linear { 0.5 } else { 0.0 };
    let share = if sampler.filter == Filter::Linear { position - position.floor() } else { 0.0 };
    [(wrapped(position.floor() as i32), 1.0 - share), (wrapped(position.floor() as i32 + 1), share)]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn filters_and_wraps_match_the_specification(
        size in [1..6u32, 1..6u32, 1..4u32],
        bytes in prop::collection::vec(any::<u8>(), 300),
        point in [-2.0..3.0f32, -2.0..3.0f32, -2.0..3.0f32],
        filter in prop::sample::select(&[Filter::Nearest, Filter::Linear]),
        wrap in prop::sample::select(&[Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]),
        is_volume: bool,
        srgb: bool,
    ) {
        let sampler = Sampler { filter, wrap, srgb, ..Sampler::LINEAR };
        let bytes = &bytes[..4 * size.iter().product::<u32>() as usize];
        let dimension = if is_volume { Dimension::D3 } else { Dimension::D2Array };
        let texture = Arc::new(Texture::new(dimension, size, Format::Rgba8, vec![bytes.to_vec()]));
        let layer = (point[2].round().max(0.0) as usize).min(size[2] as usize - 1);
        let mut expected = [0.0; 4];
        for (z, in_z) in if is_volume { taps(point[2], size[2], sampler) } else { [(layer, 1.0), (0, 0.0)] } {
            for (y, in_y) in taps(point[1], size[1], sampler) {
                for (x, in_x) in taps(point[0], size[0], sampler) {
                    let texel = &bytes[4 * ((z * size[1] as usize + y) * size[0] as usize + x)..];
                    for (channel, sum) in expected.iter_mut().enumerate() {
                        let value = f32::from(texel[channel]) / 255.0;
                        *sum += in_x * in_y * in_z * if srgb && channel < 3 { srgb::to_linear(value) } else { value };
                    }
                }
            }
        }
        assert_near(sample(&texture, sampler, &point, top), expected, if srgb { 1e-3 } else { 1e-5 });
    }
}

#[test]
fn the_level_follows_the_footprint() {
    let texture = grey(Dimension::D2, [4, 4, 1], &[&[0.0; 16], &[1.0; 4], &[2.0]]);
    let level = |sampler, [across, down]: [f32; 2]| {
        let gradient = |b: &Builder| Level::Gradient {
            x: [b.float(across / 4.0), b.float(0.0)][..].into(),
            y: [b.float(0.0), b.float(down / 4.0)][..].into(),
        };
        sample(&texture, sampler, &[0.3, 0.6], gradient)[0]
    };
    let footprints = [[0.2, 0.2], [2.0, 1.0], [1.0, 2.83], [0.0, 50.0]];
    for (footprint, expected) in footprints.into_iter().zip([0.0, 1.0, 1.5, 2.0]) {
        assert!((level(Sampler::TRILINEAR, footprint) - expected).abs() < 0.01, "{footprint:?}");
    }
    assert_eq!(level(Sampler::LINEAR, [4.0, 4.0]), 0.0);
    assert_eq!(level(Sampler { mipmaps: Some(Filter::Nearest), ..Sampler::LINEAR }, [2.2, 1.0]), 1.0);
    assert_eq!(level(Sampler { anisotropy: 4, ..Sampler::TRILINEAR }, [8.0, 1.0]), 1.0);
}

#[test]
fn fetches_are_zero_outside_and_gathers_go_round_the_footprint() {
    let texture = grey(Dimension::D2, [2, 2, 1], &[&[1.0, 2.0, 3.0, 4.0], &[9.0]]);
    let fetch =
        |point: [f32; 2], level| sample(&texture, Sampler::LINEAR, &point, |b| Level::Fetch(b.int(level)));
    assert_eq!([fetch([0.0, 1.0], 0), fetch([0.0, 0.0], 1)], [[3.0, 0.0, 0.0, 1.0], [9.0, 0.0, 0.0, 1.0]]);
    assert_eq!(
        [fetch([2.0, 0.0], 0), fetch([0.0, -1.0], 0), fetch([1.0, 0.0], 1), fetch([0.0, 0.0], 2)],
        [[0.0; 4]; 4]
    );
    let gather = |wrap, point: [f32; 2]| {
        sample(&texture, Sampler { wrap, ..Sampler::LINEAR }, &point, |_| Level::Gather { channel: 0 })
    };
    assert_eq!(gather(Wrap::Clamp, [0.5, 0.5]), [3.0, 4.0, 2.0, 1.0]);
    assert_eq!(gather(Wrap::Clamp, [0.1, 0.5]), [3.0, 3.0, 1.0, 1.0]);
    assert_eq!(gather(Wrap::Repeat, [0.1, 0.5]), [4.0, 3.0, 1.0, 2.0]);
}

#[test]
fn a_cube_has_no_seams() {
    let texels: Vec<_> = (0..24).map(|texel| texel as f32).collect();
    let cube = grey(Dimension::Cube, [2, 2, 6], &[&texels]);
    let toward = |direction: [f32; 3]| sample(&cube, Sampler::LINEAR, &direction, top)[0];
    // The top left texel of each face, as OpenGL lays them out.
    let corners = [[2, 1, 1], [-2, 1, -1], [-1, 2, -1], [-1, -2, 1], [-1, 1, 2], [1, 1, -2]];
    assert_eq!(
        corners.map(|corner| toward(corner.map(|part| part as f32))),
        [0.0, 4.0, 8.0, 12.0, 16.0, 20.0]
    );
    for (along, signs) in (0..3).flat_map(|along| (0..4).map(move |signs| (along, signs))) {
        let beside = |nudge: f32| {
            let mut direction = [0.3, [1.0, -1.0][signs % 2] * (1.0 + nudge), [1.0, -1.0][signs / 2]];
            direction.rotate_right(along);
            toward(direction)
        };
        assert!((beside(1e-4) - beside(-1e-4)).abs() < 0.01, "edge {along} {signs}");
    }
}

#[test]
fn a_target_repeats_with_what_it_holds_now() {
    let source = Target::new([2, 1], Format::Rgba16Float);
    let b = Builder::default();
    let coordinates = [b.float(0.0); 2][..].into();
    let color =
        b.sample(Sample { slot: 0, dimension: Dimension::D2, coordinates, level: top(&b), offset: [0; 3] });
    let sampler = Sampler { wrap: Wrap::Repeat, ..Sampler::LINEAR };
    let at_the_seam = Draw {
        textures: vec![Binding { image: Image::Target(source.clone()), sampler }],
        ..Draw::new(Arc::new(Pipeline::full_frame(b.finish(&color))), Geometry::FullFrame)
    };
    let (mut renderer, result) = (CpuRenderer::new(None).unwrap(), Target::new([1, 1], Format::Rgba32Float));
    for level in [3.0, 8.0] {
        let scissor = Some(Rect { x: 1, y: 0, width: 1, height: 1 });
        let right_half = Draw { scissor, ..triangles(&everywhere(0.5, [level; 4]), State::default()) };
        let steps = [pass(&source, vec![right_half]), pass(&result, vec![at_the_seam.clone()])];
        assert_eq!(
            bytemuck::pod_collect_to_vec::<_, f32>(&read(&mut renderer, &steps, &result)),
            [level / 2.0; 4]
        );
    }
}
