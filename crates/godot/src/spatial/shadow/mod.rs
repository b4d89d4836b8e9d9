//! Shadow maps, laid out in two atlases as Godot lays them out.

mod lamps;
mod suns;

use shadeloom_frame::{Bounds, Cull, Draw, Format, Pass, Rect, Sampler, State, Step, Target, TargetShape};
use shadeloom_source::Result;

use super::camera::Eye;
use super::kit::Kit;
use super::light::{LightKind, Lit, Shadow};
use super::painter::{Item, Painter, Viewpoint};
use super::program::Inputs;
use super::settings::{Settings, ShadowQuality};
use super::surface::Purpose;

/// Godot takes a fainter shadow to be none.
const FAINTEST: f32 = 0.001;

pub struct Shadows<'a, 'b> {
    pub painter: &'a mut Painter<'b>,
    pub kit: &'a mut Kit,
    pub settings: &'a Settings,
    pub camera: &'a Eye,
    pub casters: &'a [Item<'a>],
    /// What is in view and takes shadows.
    pub receivers: &'a [Item<'a>],
}

/// One view from a light, into part of a depth target.
struct Shot<'a> {
    shadow: &'a Shadow,
    purpose: Purpose,
    inputs: Inputs,
    is_mirrored: bool,
    viewport: Rect,
    scissor: Option<Rect>,
}

impl<'a> Shot<'a> {
    fn new(shadow: &'a Shadow, eye: &Eye, viewport: Rect) -> Self {
        let inputs = eye.inputs([viewport.width, viewport.height]);
        Self {
            shadow,
            purpose: Purpose::Shadow,
            inputs,
            is_mirrored: !eye.is_upright,
            viewport,
            scissor: None,
        }
    }
}

impl Shadows<'_, '_> {
    /// Gives the lights their shadows. Returns the steps that are needed, and `inputs` with the atlases.
    pub fn steps(&mut self, lights: &mut [Lit<'_>], mut inputs: Inputs) -> Result<(Vec<Step>, Inputs)> {
        let shadowed =
            lights.iter_mut().filter(|lit| lit.shadow_opacity > FAINTEST && !self.receivers.is_empty());
        let (mut suns, mut lamps): (Vec<_>, Vec<_>) =
            shadowed.partition(|lit| lit.light.kind == LightKind::Sun);
        let mut steps = Vec::new();
        if !suns.is_empty() {
            let atlas = self.atlas("sun shadows", self.settings.sun_shadows);
            let drawn = self.suns(&mut suns, &atlas)?;
            steps.extend(self.kit.unless_done("sun shadows", drawn));
            inputs = inputs.with_target("sun_shadows", &atlas, Sampler::NEAREST);
        }
        if !lamps.is_empty() {
            let atlas = self.atlas("lamp shadows", self.settings.lamp_shadows);
            let drawn = self.lamps(&mut lamps, &atlas)?;
            steps.extend(self.kit.unless_done("lamp shadows", drawn));
            inputs = inputs.with_target("lamp_shadows", &atlas, Sampler::NEAREST);
        }
        Ok((steps, inputs))
    }

    fn atlas(&mut self, name: &'static str, quality: ShadowQuality) -> Target {
        self.kit.target(name, 0, TargetShape::new([quality.atlas_size; 2], Format::Depth))
    }

    /// Draws the casters whose boxes `may_cast` accepts.
    fn shoot(&mut self, shot: &Shot<'_>, may_cast: impl Fn(Bounds) -> bool) -> Result<Vec<Draw>> {
        let reverses_culling = shot.is_mirrored != shot.shadow.reverses_culling;
        let viewpoint = Viewpoint { purpose: shot.purpose, inputs: &shot.inputs, reverses_culling };
        let casts = |item: &&Item<'_>| {
            item.instance.layers & shot.shadow.caster_layers != 0 && may_cast(item.instance.cull_box)
        };
        let draw = |item: &Item<'_>| {
            let state = item.part.pass.modes.depth_state();
            let state =
                if item.instance.casts_both_sides() { State { cull: Cull::None, ..state } } else { state };
            let draw = self.painter.draw(*item, viewpoint, &[], state)?;
            Ok(Draw { viewport: Some(shot.viewport), scissor: shot.scissor, ..draw })
        };
        self.casters.iter().filter(casts).map(draw).collect()
    }
}

/// Adds what every kind of shadow needs to a light's shape, and `values` to its values.
fn give_shadow(
    lit: &mut Lit<'_>,
    shadow: &Shadow,
    quality: ShadowQuality,
    values: impl FnOnce(Inputs) -> Inputs,
) {
    let has_penumbra = lit.light.has_penumbra();
    let taps = quality.taps(has_penumbra);
    lit.shape = std::mem::take(&mut lit.shape)
        .with("light_has_shadow", true)
        .with("light_has_penumbra", has_penumbra)
        .with("light_blends_cascades", shadow.blends_splits)
        .with("light_atlas_size", quality.atlas_size)
        .with("light_tap_count", taps.len() as u32)
        .with("light_taps", taps);
    lit.values = values(std::mem::take(&mut lit.values).with("light_shadow_opacity", lit.shadow_opacity));
}

fn cleared_pass(target: &Target, draws: Vec<Draw>) -> Step {
    Step::Pass(Pass {
        label: "shadows",
        depth: Some(target.into()),
        clear_depth: Some(0.0),
        draws,
        ..Pass::default()
    })
}
