//! Geometry, state, targets and copies, against the CPU renderer.

use std::sync::Arc;

use shadeloom_frame::{
    Attachment, Attribute, Binding, Blend, BlendFactor, BlendOperation, BlendPart, Compare, Cull, Dimension,
    Draw, Format, FragmentInput, Geometry, Image, Instances, Interpolation, Mesh, Pass, PipelineBuilder,
    Rect, Sampler, State, Stencil, StencilOperation, Step, Stream, Target, TargetShape, Topology,
    VertexInput, Winding,
};
use shadeloom_gpu::GpuRenderer;
use shadeloom_ir::{Builder, Detail, Float, Int, Level, Sample};

use crate::support::{Route, assert_like_cpu, full_frame, pixel_centre, with_gpu};

const SIZE: [u32; 2] = [37, 29];
const ONE_LEVEL: f32 = 1.5 / 255.0;

/// Two triangles of opposite windings that cut through each other, drawn twice. One passes the far plane.
fn crossing(topology: Topology) -> Draw {
    let positions = [
        [-0.93, -0.81, 0.1, 1.0],
        [1.37, -1.13, 1.7, 2.0],
        [-0.11, 0.87, 1.4, 1.0],
        [-0.83, 0.61, 0.2, 1.0],
        [0.71, 0.53, 0.3, 1.0],
        [0.07, -1.39, 1.2, 1.5],
    ];
    let uvs = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.3, 0.9], [0.8, 0.2], [0.5, 0.5]];
    let streams =
        vec![Stream::new::<4>(Attribute::Position, positions), Stream::new::<2>(Attribute::Uv, uvs)];
    let mesh = Arc::new(Mesh::new(topology, streams, (0..6).collect()).unwrap());

    let both = PipelineBuilder::new(Detail::default());
    let (v, f) = (&both.vertex, &both.fragment);
    let mut position = VertexInput::attribute::<4>(v, Attribute::Position);
    position[0] = (Float::new(v, position[0]) + Float::new(v, VertexInput::Instance(1).read(v))).value;
    let [u, w] = VertexInput::attribute(v, Attribute::Uv);
    let [missing] = VertexInput::attribute(v, Attribute::Color);
    let [vertex, instance] =
        [VertexInput::VertexIndex, VertexInput::InstanceIndex].map(|it| Int::new(v, it.read(v)));
    let smooth = both.carry(&[u, missing], Interpolation::Perspective);
    let green = both.carry(&[w], Interpolation::Screen)[0];
    let number = Int::new(f, both.carry(&[(vertex + instance).value], Interpolation::Flat)[0]);
    let [depth, inverse_w] =
        [FragmentInput::Depth, FragmentInput::InverseW].map(|it| Float::new(f, it.read(f)));
    let facing = Float::new(f, f.select(FragmentInput::FrontFacing.read(f), f.float(0.3), f.float(0.0)));
    let red = Float::new(f, smooth[0]) * Float::new(f, smooth[1]);
    let outputs = [
        red.value,
        green,
        (number.to_float() * 0.1 + facing).value,
        ((depth.min(1.0) + inverse_w) * 0.4).value,
    ];
    let instances = Instances { count: 2, data: [9.0, 0.0, 9.0, 0.21].into() };
    Draw::new(Arc::new(both.finish(position, &outputs)), Geometry::Mesh { mesh, instances })
}

fn triangles(state: State) -> Draw {
    Draw { state, ..crossing(Topology::Triangles) }
}

fn gradient() -> Draw {
    let b = Builder::default();
    let [x, y] = pixel_centre(&b).map(|at| at * 0.021);
    let outputs = [x, y, x * y, 1.0 - x].map(|it| it.value);
    full_frame(b.finish(&outputs))
}

fn pass(color: &Target, depth: &Target, draws: Vec<Draw>) -> Step {
    let (color, depth) = (Some(color.into()), Some(depth.into()));
    Step::Pass(Pass {
        label: "test",
        color,
        clear_color: Some([0.2, 0.4, 0.6, 0.8]),
        depth,
        clear_depth: Some(0.5),
        draws,
    })
}

#[track_caller]
fn assert_draws(gpu: &mut GpuRenderer, draws: Vec<Draw>) {
    let what = format!("{:?}", draws.iter().map(|draw| draw.state).collect::<Vec<_>>());
    let picture = Target::new(SIZE, Format::Rgba8);
    let steps = [pass(&picture, &Target::new(SIZE, Format::DepthStencil), draws)];
    assert_like_cpu(gpu, &what, &steps, &picture, 2.0 * ONE_LEVEL, 0.005);
}

const COMPARES: [Compare; 8] = {
    use Compare::*;
    [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always]
};

#[test]
fn culling_depth_and_masks_match_the_cpu() {
    let plain = State::default();
    let mut states = vec![
        State { cull: Cull::Back, ..plain },
        State { cull: Cull::Front, ..plain },
        State { cull: Cull::Back, front: Winding::Clockwise, ..plain },
        State { depth_clamp: true, ..plain },
        State { depth_test: Compare::Less, ..plain },
        State { color_write: [true, false, true, false], ..plain },
    ];
    states.extend(COMPARES.map(|depth_test| State { depth_test, depth_write: true, ..plain }));
    with_gpu(|gpu| states.into_iter().for_each(|state| assert_draws(gpu, vec![triangles(state)])));
}

#[test]
fn blending_matches_the_cpu() {
    use BlendFactor::*;
    use BlendOperation::*;
    let part = |source, destination, operation| BlendPart { source, destination, operation };
    let parts = [
        part(SourceAlpha, OneMinusSourceAlpha, Add),
        part(One, Source, Subtract),
        part(OneMinusSource, Destination, ReverseSubtract),
        part(DestinationAlpha, OneMinusDestination, Add),
        part(SourceAlphaSaturated, OneMinusDestinationAlpha, Add),
        part(Zero, Zero, Min),
        part(Zero, One, Max),
    ];
    with_gpu(|gpu| {
        for (&color, &alpha) in parts.iter().zip(parts.iter().rev()) {
            assert_draws(
                gpu,
                vec![triangles(State { blend: Some(Blend { color, alpha }), ..State::default() })],
            );
        }
    });
}

#[test]
fn stencils_match_the_cpu() {
    use StencilOperation::*;
    let operations =
        [Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap];
    with_gpu(|gpu| {
        for (on_pass, test) in operations.into_iter().zip(COMPARES.into_iter().rev()) {
            let (read_mask, write_mask, on_fail) = (0x7f, 0xf7, Keep);
            let writing = Stencil {
                reference: 2,
                test: Compare::Always,
                read_mask,
                write_mask,
                on_pass,
                on_fail,
                on_depth_fail: Replace,
            };
            let first =
                triangles(State { stencil: Some(writing), depth_test: Compare::Less, ..State::default() });
            let state =
                State { stencil: Some(Stencil { reference: 1, test, ..writing }), ..State::default() };
            assert_draws(gpu, vec![first, Draw { state, ..gradient() }]);
        }
    });
}

#[test]
fn lines_and_points_match_the_cpu() {
    with_gpu(|gpu| {
        for (topology, share) in [(Topology::Points, 0.0), (Topology::Lines, 0.02)] {
            let picture = Target::new(SIZE, Format::Rgba8);
            let steps = [pass(&picture, &Target::new(SIZE, Format::Depth), vec![crossing(topology)])];
            assert_like_cpu(gpu, &format!("{topology:?}"), &steps, &picture, 0.06, share);
        }
    });
}

#[test]
fn every_format_viewport_and_scissor_match_the_cpu() {
    let viewport = Some(Rect { x: 3, y: 5, width: 30, height: 20 });
    let scissor = Some(Rect { x: 7, y: 0, width: 100, height: 22 });
    with_gpu(|gpu| {
        for format in [Format::Rgba8, Format::Rgba16Float, Format::Rgba32Float, Format::R32Float] {
            for (route, draw) in [
                (Route::Compute, gradient()),
                (Route::Fragment, gradient()),
                (Route::Fragment, triangles(State::default())),
            ] {
                let picture = Target::new(SIZE, format);
                let steps = route.steps(&picture, Draw { viewport, scissor, ..draw });
                assert_like_cpu(gpu, &format!("{format:?} {route:?}"), &steps, &picture, ONE_LEVEL, 0.005);
            }
        }
    });
}

/// Draws layer 1 of `from`, or its only one, over the picture.
fn showing(from: &Target, sampler: Sampler, level: impl Fn(&Builder) -> Level) -> Draw {
    let (b, dimension) = (Builder::default(), from.shape().dimension);
    let [x, y] = pixel_centre(&b);
    let place = [(x * 0.0263).value, (y * 0.0337).value, b.float(1.0)];
    let coordinates = place[..dimension.coordinates()].into();
    let texel = b.sample(Sample { slot: 0, dimension, coordinates, level: level(&b), offset: [0; 3] });
    let textures = vec![Binding { image: Image::Target(from.clone()), sampler }];
    Draw { textures, ..full_frame(b.finish(&texel)) }
}

#[test]
fn several_samples_resolve_as_on_the_cpu() {
    with_gpu(|gpu| {
        for format in [Format::Rgba8, Format::Rgba16Float] {
            let sampled =
                |format| Target::with_shape(TargetShape { samples: 4, ..TargetShape::new(SIZE, format) });
            let (color, depth) = (sampled(format), sampled(Format::Depth));
            let state = State { depth_test: Compare::Less, depth_write: true, ..State::default() };
            for many in [&color, &depth] {
                let one = Target::new(SIZE, many.shape().format);
                let steps = [
                    pass(&color, &depth, vec![triangles(state)]),
                    Step::Copy { from: many.into(), to: (&one).into() },
                ];
                assert_like_cpu(gpu, &format!("{:?}", one.shape()), &steps, &one, 0.02, 0.01);
            }
        }
    });
}

#[test]
fn depth_can_be_written_alone_and_sampled() {
    let b = Builder::default();
    let slope = (pixel_centre(&b)[0] * 0.04).value;
    let writing =
        Draw { state: State { depth_write: true, ..State::default() }, ..full_frame(b.finish(&[slope; 5])) };
    let nearer = triangles(State { depth_test: Compare::Less, depth_write: true, ..State::default() });
    with_gpu(|gpu| {
        for format in [Format::Depth, Format::DepthStencil] {
            let (depth, picture) = (Target::new(SIZE, format), Target::new(SIZE, Format::Rgba32Float));
            let draws = vec![writing.clone(), nearer.clone()];
            let first = Step::Pass(Pass {
                depth: Some((&depth).into()),
                clear_depth: Some(1.0),
                draws,
                ..Pass::default()
            });
            for draw in [
                showing(&depth, Sampler::LINEAR, |b| Level::Automatic { bias: b.float(0.0) }),
                showing(&depth, Sampler::NEAREST, |_| Level::Gather { channel: 0 }),
            ] {
                let steps = [first.clone(), Step::Pass(Pass::single("show", &picture, draw))];
                assert_like_cpu(gpu, &format!("{format:?}"), &steps, &picture, 0.01, 0.02);
            }
        }
    });
}

#[test]
fn levels_and_layers_can_be_drawn_copied_and_sampled() {
    let shape = TargetShape {
        dimension: Dimension::D2Array,
        layers: 2,
        levels: 2,
        ..TargetShape::new([32, 32], Format::Rgba8)
    };
    let (array, picture) = (Target::with_shape(shape), Target::new(SIZE, Format::Rgba8));
    let at = |level, layer| Attachment { target: array.clone(), level, layer };
    let steps = [
        Step::Pass(Pass::single("large", at(0, 1), gradient())),
        Step::Pass(Pass::single("small", at(1, 0), triangles(State::default()))),
        Step::Copy { from: at(1, 0), to: at(1, 1) },
        Step::Pass(Pass::single(
            "show",
            &picture,
            showing(&array, Sampler::TRILINEAR, |b| Level::Exact(b.float(0.5))),
        )),
    ];
    with_gpu(|gpu| assert_like_cpu(gpu, "array", &steps, &picture, 3.0 * ONE_LEVEL, 0.01));
}
