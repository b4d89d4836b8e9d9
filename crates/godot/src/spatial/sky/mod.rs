//! Sky shaders: as the background, and as a source of light.

mod radiance;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use rustc_hash::FxHashMap;
use shadeloom_frame::{
    Compare, Draw, Geometry, Pass, Pipeline, Sampler, State, Step, Subject, TargetShape, marks,
};
use shadeloom_ir::{Builder, Detail};
use shadeloom_lower::Stage;
use shadeloom_source::Result;

pub use radiance::{Layers, Radiance};

use super::camera::Eye;
use super::kit::{Kit, LIGHT_FORMAT};
use super::light::Light;
use super::post;
use super::program::{Feed, Inputs, Linker, PreludeKind, Program};
use crate::context::Context;
use crate::material::{Material, MaterialId};

/// The render mode that asks for each smaller pass, the sampler that reads it, and its divisor.
const SMALLER_PASSES: [(&str, &str, u32); 2] =
    [("use_quarter_res_pass", "quarter_sky", 4), ("use_half_res_pass", "half_sky", 2)];
const LIGHT_NAMES: [[&str; 5]; 4] = [
    ["LIGHT0_ENABLED", "LIGHT0_DIRECTION", "LIGHT0_COLOR", "LIGHT0_ENERGY", "LIGHT0_SIZE"],
    ["LIGHT1_ENABLED", "LIGHT1_DIRECTION", "LIGHT1_COLOR", "LIGHT1_ENERGY", "LIGHT1_SIZE"],
    ["LIGHT2_ENABLED", "LIGHT2_DIRECTION", "LIGHT2_COLOR", "LIGHT2_ENERGY", "LIGHT2_SIZE"],
    ["LIGHT3_ENABLED", "LIGHT3_DIRECTION", "LIGHT3_COLOR", "LIGHT3_ENERGY", "LIGHT3_SIZE"],
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SkyPass {
    material: MaterialId,
    /// Whether it draws the whole sky for lighting, and not what the camera sees.
    is_octahedral: bool,
    divisor: u32,
    /// Whether it is tonemapped at once.
    is_developed: bool,
}

/// Compiled sky passes, each with the revision of its material.
#[derive(Default)]
pub struct SkyPrograms {
    known: FxHashMap<SkyPass, (u32, Program)>,
    /// Those of the scene before a reload.
    inherited: FxHashMap<SkyPass, (u32, Program)>,
}

impl SkyPrograms {
    pub fn succeed(&mut self, earlier: Self) {
        self.inherited = earlier.known;
    }
}

pub struct SkyPainter<'a> {
    pub context: &'a Context,
    pub programs: &'a mut SkyPrograms,
    pub kit: &'a mut Kit,
    pub constants: &'a [&'a Inputs],
    pub frame: &'a Inputs,
    /// The sky's material and what to call it, if it is the user's own shader.
    pub subject: Option<&'a (MaterialId, Arc<Subject>)>,
}

/// What a sky shader, and the fog before it, see of the scene's suns.
pub fn sun_constants(lights: &[Light], exposure: f32, has_scatter: bool) -> Inputs {
    let suns: Vec<_> = lights.iter().filter(|light| light.lights_sky).take(LIGHT_NAMES.len()).collect();
    let mut constants = Inputs::default()
        .with("fog_sun_count", if has_scatter { suns.len() as u32 } else { 0 })
        .with("fog_sun_directions", suns.iter().map(|sun| sun.backward()).collect::<Vec<_>>())
        .with("fog_sun_colors", suns.iter().map(|sun| sun.radiance(exposure)).collect::<Vec<_>>());
    for (sun, [enabled, direction, color, energy, size]) in suns.into_iter().zip(LIGHT_NAMES) {
        constants = constants
            .with(enabled, true)
            .with(direction, sun.backward())
            .with(color, sun.color)
            .with(energy, sun.energy * exposure)
            .with(size, sun.size);
    }
    constants
}

/// From (u, v, 1) on the screen to a direction before the camera.
pub fn screen_to_view(eye: &Eye, custom_field_of_view: f32) -> Mat3 {
    let (half, offset) = if custom_field_of_view == 0.0 {
        (eye.half_extents, eye.offset)
    } else {
        (
            eye.half_extents * libm::tanf(0.5 * custom_field_of_view.to_radians()) / eye.half_extents.y,
            Vec2::ZERO,
        )
    };
    Mat3::from_cols(
        Vec3::X * 2.0 * half.x,
        Vec3::Y * -2.0 * half.y,
        Vec3::new(offset.x - half.x, offset.y + half.y, -1.0),
    )
}

impl SkyPainter<'_> {
    /// The draw that fills what nothing else has covered. The passes that it reads go into `steps`.
    pub fn background(
        &mut self,
        material: MaterialId,
        size: [u32; 2],
        values: Inputs,
        is_developed: bool,
        steps: &mut Vec<Step>,
    ) -> Result<Draw> {
        let pass = SkyPass { material, is_octahedral: false, divisor: 1, is_developed };
        let draw = self.draw_after_smaller(pass, size, values, steps)?;
        let subject = self.subject(material).cloned();
        let state = State { depth_test: Compare::GreaterEqual, ..State::default() };
        Ok(Draw { state, subject, ..draw })
    }

    fn subject(&self, material: MaterialId) -> Option<&Arc<Subject>> {
        self.subject.filter(|(own, _)| *own == material).map(|(_, subject)| subject)
    }

    fn draw_after_smaller(
        &mut self,
        pass: SkyPass,
        size: [u32; 2],
        mut values: Inputs,
        steps: &mut Vec<Step>,
    ) -> Result<Draw> {
        for (mode, name, divisor) in SMALLER_PASSES {
            if self.context[pass.material].module().has_render_mode(mode) {
                let size = size.map(|side| (side / divisor).max(1));
                let target =
                    self.kit.target(name, pass.is_octahedral.into(), TargetShape::new(size, LIGHT_FORMAT));
                let draw = self.draw(SkyPass { divisor, is_developed: false, ..pass }, size, &values)?;
                steps.push(Step::Pass(Pass::single("sky", &target, draw)));
                values = values.with_target(name, &target, Sampler::LINEAR);
            }
        }
        self.draw(pass, size, &values)
    }

    fn draw(&mut self, pass: SkyPass, size: [u32; 2], values: &Inputs) -> Result<Draw> {
        let material = &self.context[pass.material];
        let is_subject = self.subject(pass.material).is_some() && !pass.is_octahedral && pass.divisor == 1;
        let detail = if is_subject { self.context.options.detail } else { Detail::default() };
        let entry = match self.programs.known.entry(pass) {
            Entry::Occupied(known) if known.get().0 == material.revision() => known,
            stale => {
                // The debugger quotes the source that a traced program holds, so that must be the new one.
                let earlier = self.programs.inherited.remove(&pass).filter(|_| !detail.traces);
                let program = compile(material, pass, self.constants, detail)?;
                stale
                    .insert_entry((material.revision(), program.reusing(earlier.map(|(_, program)| program))))
            }
        };
        let own = Inputs::default().with("screen_size", size);
        let inputs = [&[&own, values, self.frame], self.constants].concat();
        Ok(entry
            .get()
            .1
            .draw(Geometry::FullFrame, Feed { inputs: &inputs, material: Some(material), ..Feed::default() }))
    }
}

fn compile(
    material: &Material,
    pass: SkyPass,
    scene_constants: &[&Inputs],
    detail: Detail,
) -> Result<Program> {
    let own = Inputs::default()
        .with("AT_CUBEMAP_PASS", pass.is_octahedral)
        .with("AT_HALF_RES_PASS", pass.divisor == 2)
        .with("AT_QUARTER_RES_PASS", pass.divisor == 4);
    let constants = [&[&own], scene_constants].concat();
    let (linker, builder) = (Linker::new(Some(material), &constants), Builder::new(detail));
    let mut color = {
        let mut prelude = linker.prelude(PreludeKind::Sky, &builder, Stage::Fragment)?;
        prelude.mark(marks::TIME, "TIME", 1);
        prelude.call("begin_sky")?;
        prelude.run(&mut linker.user(&builder, Stage::Fragment)?, "sky")?;
        prelude.mark(marks::ALBEDO, "COLOR", 3);
        prelude.call("final_color")?
    };
    if pass.is_developed {
        color = post::develop(&linker, &builder, &color)?;
    }
    Ok(linker.finish(Pipeline::full_frame(builder.finish(&color))))
}
