use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::*;
use shadeloom_ir::{Builder, Detail, Value};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn read(renderer: &mut CpuRenderer, steps: &[Step], target: &Target) -> Vec<u8> {
    let mut bytes = Vec::new();
    renderer.submit(steps, Some(target)).unwrap();
    let mut take = |picture: Picture<'_>| {
        bytes = picture.bytes.to_vec();
        Ok(())
    };
    renderer.receive(&mut take).unwrap();
    bytes
}

/// The pixels of an `Rgba32Float` target after `steps`.
pub fn floats(steps: &[Step], target: &Target) -> Vec<[f32; 4]> {
    bytemuck::pod_collect_to_vec(&read(&mut CpuRenderer::new(None).unwrap(), steps, target))
}

/// A pass into a cleared colour target and a depth target cleared to 1.
pub fn pass(color: &Target, draws: Vec<Draw>) -> Step {
    let depth = Target::with_shape(TargetShape { format: Format::DepthStencil, ..*color.shape() });
    Step::Pass(Pass {
        label: "test",
        color: Some(color.into()),
        clear_color: Some([0.0; 4]),
        depth: Some((&depth).into()),
        clear_depth: Some(1.0),
        draws,
    })
}

pub fn picture(size: [u32; 2], draws: Vec<Draw>) -> Vec<[f32; 4]> {
    let target = Target::new(size, Format::Rgba32Float);
    floats(&[pass(&target, draws)], &target)
}

/// Passes clip positions through. `shade` gets the vertex colour and returns the outputs.
pub fn pipeline(
    interpolation: Interpolation,
    shade: impl Fn(&Builder, Vec<Value>) -> Vec<Value>,
) -> Arc<Pipeline> {
    let both = PipelineBuilder::new(Detail::default());
    let color = both.carry(&VertexInput::attribute::<4>(&both.vertex, Attribute::Color), interpolation);
    let outputs = shade(&both.fragment, color);
    let position = VertexInput::attribute(&both.vertex, Attribute::Position);
    Arc::new(both.finish(position, &outputs))
}

pub fn vertex_colors() -> Arc<Pipeline> {
    pipeline(Interpolation::Perspective, |_, color| color)
}

/// A clip position and a colour.
pub type Vertex = ([f32; 4], [f32; 4]);

pub fn draw(pipeline: Arc<Pipeline>, topology: Topology, vertices: &[Vertex], state: State) -> Draw {
    let streams = vec![
        Stream::new::<4>(Attribute::Position, vertices.iter().map(|vertex| vertex.0)),
        Stream::new::<4>(Attribute::Color, vertices.iter().map(|vertex| vertex.1)),
    ];
    let mesh = Mesh::new(topology, streams, (0..vertices.len() as u32).collect()).unwrap();
    Draw { state, ..Draw::new(pipeline, Arc::new(mesh).into()) }
}

pub fn triangles(vertices: &[Vertex], state: State) -> Draw {
    draw(vertex_colors(), Topology::Triangles, vertices, state)
}

/// The clip position of a point given in pixels.
pub fn at(size: [u32; 2], [x, y]: [f32; 2], depth: f32) -> [f32; 4] {
    [2.0 * x / size[0] as f32 - 1.0, 1.0 - 2.0 * y / size[1] as f32, depth, 1.0]
}

/// One triangle over the whole picture.
pub fn everywhere(depth: f32, color: [f32; 4]) -> [Vertex; 3] {
    [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| ([x, y, depth, 1.0], color))
}

pub fn blending(source: BlendFactor, destination: BlendFactor) -> State {
    let part = BlendPart::add(source, destination);
    State { blend: Some(Blend { color: part, alpha: part }), ..State::default() }
}

pub fn adding() -> State {
    blending(BlendFactor::One, BlendFactor::One)
}

pub fn nearest_wins() -> State {
    State { depth_test: Compare::Less, depth_write: true, ..State::default() }
}

#[track_caller]
pub fn assert_near(found: [f32; 4], expected: [f32; 4], tolerance: f32) {
    assert!(
        (0..4).all(|part| (found[part] - expected[part]).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}
