use std::io::Write;
use std::sync::Arc;

use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::{Draw, Format, FragmentInput, Geometry, Pass, Pipeline, Renderer, Step, Target};
use shadeloom_gpu::GpuRenderer;
use shadeloom_ir::{Builder, Float, Program};
use shadeloom_source::Result;

pub type Pixels = Vec<[f32; 4]>;

/// Runs `test` where there is an adapter. `SHADELOOM_REQUIRE_GPU` makes its absence a failure.
pub fn with_gpu(test: impl FnOnce(&mut GpuRenderer)) {
    match GpuRenderer::new(true) {
        Ok(mut gpu) => test(&mut gpu),
        Err(cause) if std::env::var_os("SHADELOOM_REQUIRE_GPU").is_some() => panic!("{cause}"),
        // Not `eprintln!`, which the test runner would hide.
        Err(_) => {
            _ = writeln!(std::io::stderr(), "note: there is no GPU adapter here, so a test is left out")
        }
    }
}

pub fn receive(renderer: &mut dyn Renderer) -> Result<Pixels> {
    let mut pixels = Vec::new();
    renderer.receive(&mut |picture| {
        let texel = |bytes: &[u8]| match picture.format {
            Format::Rgba8 => std::array::from_fn(|channel| f32::from(bytes[channel]) / 255.0),
            Format::Rgba16Float => bytemuck::pod_read_unaligned::<[half::f16; 4]>(bytes).map(f32::from),
            Format::Rgba32Float => bytemuck::pod_read_unaligned(bytes),
            _ => [bytemuck::pod_read_unaligned(bytes), 0.0, 0.0, 1.0],
        };
        pixels = picture.bytes.chunks(picture.format.texel_bytes()).map(texel).collect();
        Ok(())
    })?;
    Ok(pixels)
}

pub fn run(renderer: &mut dyn Renderer, steps: &[Step], picture: &Target) -> Result<Pixels> {
    renderer.submit(steps, Some(picture))?;
    receive(renderer)
}

/// The two ways in which a full-frame draw can run.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    Compute,
    Fragment,
}

impl Route {
    pub const BOTH: [Self; 2] = [Self::Compute, Self::Fragment];

    /// A depth attachment rules out the compute path.
    pub fn steps(self, picture: &Target, draw: Draw) -> [Step; 1] {
        let depth = matches!(self, Self::Fragment)
            .then(|| (&Target::new(picture.shape().size, Format::Depth)).into());
        [Step::Pass(Pass { depth, clear_color: Some([0.0; 4]), ..Pass::single("test", picture, draw) })]
    }
}

pub fn full_frame(program: Program) -> Draw {
    Draw::new(Arc::new(Pipeline::full_frame(program)), Geometry::FullFrame)
}

pub fn pixel_centre(b: &Builder) -> [Float<'_>; 2] {
    [FragmentInput::X, FragmentInput::Y].map(|axis| Float::new(b, axis.read(b)))
}

/// At most `share` of the pixels may be further than `reach` from the CPU's.
#[track_caller]
pub fn assert_like_cpu(
    gpu: &mut GpuRenderer,
    what: &str,
    steps: &[Step],
    picture: &Target,
    reach: f32,
    share: f32,
) {
    let expected = run(&mut CpuRenderer::new(None).unwrap(), steps, picture).unwrap();
    let found = run(gpu, steps, picture).unwrap_or_else(|cause| panic!("{what}: {cause}"));
    let is_near = |a: &[f32; 4], b: &[f32; 4]| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= reach);
    let far: Vec<_> =
        (0..expected.len()).filter(|&pixel| !is_near(&found[pixel], &expected[pixel])).collect();
    assert!(
        far.len() as f32 <= share * expected.len() as f32,
        "{what}: {} of {} pixels differ; number {} is {:?} on the GPU and {:?} on the CPU",
        far.len(),
        expected.len(),
        far[0],
        found[far[0]],
        expected[far[0]],
    );
}
