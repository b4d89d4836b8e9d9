//! Depth, stencil, blending, formats and clears.

use std::sync::Arc;

use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::*;
use shadeloom_ir::{Builder, Float, Level, Sample};

use crate::support::*;

const SIZE: [u32; 2] = [21, 35];
const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

/// Discards the first five columns.
fn cut_out(depth: f32, color: [f32; 4], state: State) -> Draw {
    let pipeline = pipeline(Interpolation::Flat, |b, color| {
        b.discard_if(Float::new(b, FragmentInput::X.read(b)).less(5.0).value);
        color
    });
    draw(pipeline, Topology::Triangles, &everywhere(depth, color), state)
}

#[track_caller]
fn assert_columns(pixels: &[[f32; 4]], first_five: [f32; 4], others: [f32; 4]) {
    for (index, &pixel) in pixels.iter().enumerate() {
        assert_eq!(pixel, if index % 21 < 5 { first_five } else { others }, "pixel {index}");
    }
}

#[test]
fn the_nearest_surface_wins_in_any_order_and_a_discard_leaves_no_depth() {
    let (near, far) = (cut_out(0.2, RED, nearest_wins()), triangles(&everywhere(0.6, GREEN), nearest_wins()));
    assert_columns(&picture(SIZE, vec![near.clone(), far.clone()]), GREEN, RED);
    assert_columns(&picture(SIZE, vec![far, near]), GREEN, RED);
}

#[test]
fn each_comparison_passes_what_it_names() {
    use Compare::*;
    let tests = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    for (bits, depth_test) in tests.into_iter().enumerate() {
        for (bit, depth) in [0.25, 0.5, 0.75].into_iter().enumerate() {
            let first = triangles(&everywhere(0.5, RED), nearest_wins());
            let second = triangles(&everywhere(depth, GREEN), State { depth_test, ..State::default() });
            let expected = if bits >> bit & 1 == 1 { GREEN } else { RED };
            assert_columns(&picture(SIZE, vec![first, second]), expected, expected);
        }
    }
}

#[test]
fn a_shader_can_choose_its_depth() {
    let pipeline = pipeline(Interpolation::Flat, |b, color| {
        [color, vec![(Float::new(b, FragmentInput::X.read(b)) * 0.1).value]].concat()
    });
    let sloped = draw(pipeline, Topology::Triangles, &everywhere(0.9, RED), nearest_wins());
    assert_columns(
        &picture(SIZE, vec![triangles(&everywhere(0.5, GREEN), nearest_wins()), sloped]),
        RED,
        GREEN,
    );
}

#[test]
fn a_stencil_written_by_one_draw_masks_the_next() {
    let keep = StencilOperation::Keep;
    let stencil = |test, on_pass| {
        Some(Stencil {
            reference: 3,
            test,
            read_mask: 0xff,
            write_mask: 0xff,
            on_pass,
            on_fail: keep,
            on_depth_fail: keep,
        })
    };
    let unseen = State {
        stencil: stencil(Compare::Always, StencilOperation::Replace),
        color_write: [false; 4],
        ..State::default()
    };
    let masked = triangles(
        &everywhere(0.5, GREEN),
        State { stencil: stencil(Compare::Equal, keep), ..State::default() },
    );
    assert_columns(&picture(SIZE, vec![cut_out(0.5, RED, unseen), masked]), [0.0; 4], GREEN);
}

#[test]
fn overlapping_triangles_of_one_draw_blend_in_order() {
    let over = blending(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha);
    let layers = [everywhere(0.5, [1.0, 0.0, 0.0, 0.5]), everywhere(0.5, [0.0, 1.0, 0.0, 0.5])].concat();
    let only_blue = State { color_write: [false, false, true, false], ..State::default() };
    let draws = vec![triangles(&layers, over), triangles(&everywhere(0.5, [1.0; 4]), only_blue)];
    assert_eq!(picture([3, 3], draws), [[0.25, 0.5, 1.0, 0.375]; 9]);
}

fn filled(color: [f32; 4]) -> Draw {
    let b = Builder::default();
    let outputs = [0, 1, 2, 3].map(|slot| b.uniform(slot, shadeloom_ir::Type::Float));
    let pipeline = Arc::new(Pipeline::full_frame(b.finish(&outputs)));
    Draw { uniforms: color.map(f32::to_bits).into(), ..Draw::new(pipeline, Geometry::FullFrame) }
}

#[test]
fn bytes_round_to_nearest_and_halves_toward_zero() {
    let stored = |format, color| {
        let target = Target::new([1, 1], format);
        read(
            &mut CpuRenderer::new(None).unwrap(),
            &[Step::Pass(Pass::single("fill", &target, filled(color)))],
            &target,
        )
    };
    assert_eq!(stored(Format::Rgba8, [0.499, 7.0, f32::NAN, 0.999]), [127, 255, 0, 255]);
    let halves: Vec<u16> =
        bytemuck::pod_collect_to_vec(&stored(Format::Rgba16Float, [0.99999, -0.99999, 1e9, 1.0]));
    assert_eq!(halves, [0x3bff, 0xbbff, 0x7bff, 0x3c00]);
}

#[test]
fn a_clear_removes_the_last_frame_and_new_targets_start_at_zero() {
    let mut renderer = CpuRenderer::new(None).unwrap();
    let corner = [[0.0, 0.0], [9.0, 0.0], [0.0, 30.0]].map(|point| (at(SIZE, point, 0.5), RED));
    let target = Target::new(SIZE, Format::Rgba8);
    let lit = |bytes: Vec<u8>| bytes.iter().any(|&byte| byte != 0);
    assert!(lit(read(&mut renderer, &[pass(&target, vec![triangles(&corner, nearest_wins())])], &target)));
    assert!(!lit(read(&mut renderer, &[pass(&target, Vec::new())], &target)));
    assert!(lit(read(&mut renderer, &[pass(&target, vec![filled(RED)])], &target)));
    drop(target);
    assert!(!lit(read(&mut renderer, &[], &Target::new(SIZE, Format::Rgba8))));
}

#[test]
fn a_queued_picture_survives_later_drawing() {
    let (mut renderer, target) = (CpuRenderer::new(None).unwrap(), Target::new([1, 1], Format::Rgba8));
    renderer.submit(&[pass(&target, vec![filled(RED)])], Some(&target)).unwrap();
    assert_eq!(read(&mut renderer, &[pass(&target, vec![filled(GREEN)])], &target), [255, 0, 0, 255]);
}

#[test]
fn a_pass_over_a_mostly_empty_picture_follows_what_moves_in_it() {
    let size = [150, 40];
    let (scene, inverse) = (Target::new(size, Format::Rgba8), Target::new(size, Format::Rgba8));
    let b = Builder::default();
    let pixel = [FragmentInput::X, FragmentInput::Y].map(|axis| Float::new(&b, axis.read(&b)).to_int().value);
    let level = Level::Fetch(b.int(0));
    let color = b.sample(Sample {
        slot: 0,
        dimension: Dimension::D2,
        coordinates: pixel[..].into(),
        level,
        offset: [0; 3],
    });
    let outputs = color.map(|channel| (1.0 - Float::new(&b, channel)).value);
    let invert = Draw {
        textures: vec![Binding { image: Image::Target(scene.clone()), sampler: Sampler::NEAREST }],
        ..Draw::new(Arc::new(Pipeline::full_frame(b.finish(&outputs))), Geometry::FullFrame)
    };
    let mut renderer = CpuRenderer::new(None).unwrap();
    for (left, ground) in [(70.0, 0.0), (0.0, 0.0), (130.0, 0.0), (40.0, 0.4), (200.0, 0.4)] {
        let corners =
            [[left, 3.0], [left + 25.0, 9.0], [left, 30.0]].map(|point| (at(size, point, 0.5), RED));
        let first = Pass {
            clear_color: Some([ground; 4]),
            ..Pass::single("scene", &scene, triangles(&corners, State::default()))
        };
        let steps = [first, Pass::single("invert", &inverse, invert.clone())].map(Step::Pass);
        let inverted = read(&mut renderer, &steps, &inverse);
        assert!(
            inverted
                .iter()
                .zip(read(&mut renderer, &[], &scene))
                .all(|(after, before)| *after == 255 - before)
        );
    }
}

#[test]
fn alpha_covers_its_share_of_the_samples_and_writes_depth_only_there() {
    let resolved = Target::new([20, 20], Format::Rgba32Float);
    let drawn = Target::with_shape(TargetShape { samples: 4, ..*resolved.shape() });
    let leaf = triangles(
        &everywhere(0.2, [1.0, 0.0, 0.0, 0.7]),
        State { alpha_to_coverage: true, ..nearest_wins() },
    );
    let behind = triangles(&everywhere(0.6, GREEN), nearest_wins());
    let steps =
        [pass(&drawn, vec![leaf, behind]), Step::Copy { from: (&drawn).into(), to: (&resolved).into() }];
    floats(&steps, &resolved)
        .into_iter()
        .for_each(|pixel| assert_near(pixel, [0.75, 0.25, 0.0, 0.775], 1e-6));
}
