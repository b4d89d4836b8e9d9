//! The passes of one frame, in the order of Godot's Forward+ renderer.

use glam::{Mat3, Mat4, Vec2};
use shadeloom_frame::{
    Blend, BlendFactor, BlendPart, Compare, Draw, Format, Pass, Sampler, State, Step, Target, TargetShape,
};
use shadeloom_ir::Detail;
use shadeloom_source::Result;

use super::camera::Eye;
use super::kit::{Kit, LIGHT_FORMAT};
use super::light::{self, LightKind, Lit};
use super::lists::Lists;
use super::load::World;
use super::modes::{Modes, Reads};
use super::painter::{Item, Painter, Surfaces, Viewpoint};
use super::post;
use super::program::{DEPTH_TEXTURE, Inputs, NORMAL_TEXTURE, PreludeKind, SCREEN_TEXTURE};
use super::shadow::Shadows;
use super::sky::{self, Layers, SkyPainter, SkyPrograms};
use super::surface::Purpose;
use crate::context::Context;

/// What is kept from frame to frame.
pub struct Renderer {
    kit: Kit,
    surfaces: Surfaces,
    skies: SkyPrograms,
    surface_constants: Inputs,
    sky_constants: Inputs,
    /// The background as the picture shows it, if surfaces can be tonemapped one by one.
    developed_background: Option<[f32; 4]>,
}

pub struct Shot<'a> {
    pub eye: Eye,
    pub layers: u32,
    pub time: f32,
    pub picture: &'a Target,
}

impl Renderer {
    pub fn new(world: &World, context: &Context) -> Result<Self> {
        let environment = &world.environment;
        let suns = world
            .lights
            .iter()
            .filter(|light| light.kind == LightKind::Sun && light.lights_scene)
            .take(light::MOST_SUNS);
        let fog_suns: Vec<_> = suns
            .filter(|_| environment.has_sun_in_fog)
            .map(|sun| sun.radiance(environment.exposure))
            .collect();
        // Tools that look at a surface's programs want them to end in linear light.
        let may_develop = environment.glow_weights.is_empty()
            && world.settings.samples == 1
            && context.options.detail == Detail::default();
        let background = post::developed_color(
            &[&environment.constants, &world.settings.constants],
            environment.clear_color.extend(0.0),
        )?;
        Ok(Self {
            kit: Kit::default(),
            surfaces: Surfaces::default(),
            skies: SkyPrograms::default(),
            surface_constants: Inputs::default()
                .with("fog_sun_count", fog_suns.len() as u32)
                .with("fog_sun_colors", fog_suns),
            sky_constants: sky::sun_constants(
                &world.lights,
                environment.exposure,
                environment.has_sun_in_fog,
            ),
            developed_background: background.filter(|_| may_develop),
        })
    }

    pub fn forget_frames(&mut self) {
        self.kit.forget_done();
    }

    /// Keeps the effects and the sky's light, which most edits leave as they were.
    pub fn succeed(&mut self, earlier: Self) {
        self.kit.succeed(earlier.kit);
        self.skies.succeed(earlier.skies);
    }

    pub fn steps(&mut self, world: &World, context: &Context, shot: &Shot<'_>) -> Result<Vec<Step>> {
        let (eye, environment) = (&shot.eye, &world.environment);
        let lists = Lists::new(&world.instances, eye, shot.layers, !context.options.detail.marks);
        let lights = light::seen_lights(&world.lights, eye, environment.exposure);
        let sun_directions =
            lights.iter().map(|lit| eye.to_world.inverse().transform_vector3(lit.light.backward()));
        let view_to_sky = environment.world_to_sky * Mat3::from(eye.to_world.matrix3);
        let frame = Inputs::default()
            .with("TIME", shot.time)
            .with("POSITION", eye.position())
            .with("MAIN_CAM_INV_VIEW_MATRIX", Mat4::from(eye.to_world))
            .with("CAMERA_VISIBLE_LAYERS", shot.layers & 0xff_ffff)
            .with("view_to_sky", view_to_sky)
            .with("screen_to_sky", view_to_sky * sky::screen_to_view(eye, environment.sky_field_of_view))
            .with("fog_depth", environment.fog_depth(eye.far))
            .with("fog_sun_directions", sun_directions.collect::<Vec<_>>());
        let [surface_constants, sky_constants] = [&self.surface_constants, &self.sky_constants]
            .map(|own| [own, &environment.constants, &world.settings.constants]);
        let default_material = world.default_material;
        Passes {
            world,
            shot,
            painter: Painter {
                context,
                surfaces: &mut self.surfaces,
                constants: &surface_constants,
                frame: &frame,
                default_material,
            },
            kit: &mut self.kit,
            skies: &mut self.skies,
            sky_constants: &sky_constants,
            developed_background: self
                .developed_background
                .filter(|_| lists.transparent.is_empty() && lists.scattering().is_empty()),
            lists: &lists,
            lights,
            inputs: eye.inputs(shot.picture.shape().size),
            steps: Vec::new(),
        }
        .all()
    }
}

struct Passes<'a> {
    world: &'a World,
    shot: &'a Shot<'a>,
    painter: Painter<'a>,
    kit: &'a mut Kit,
    skies: &'a mut SkyPrograms,
    sky_constants: &'a [&'a Inputs],
    /// Set if this frame is drawn straight into the picture, with no pass of linear light.
    developed_background: Option<[f32; 4]>,
    lists: &'a Lists<'a>,
    lights: Vec<Lit<'a>>,
    /// The camera's values, and the textures made so far.
    inputs: Inputs,
    steps: Vec<Step>,
}

impl Passes<'_> {
    fn all(mut self) -> Result<Vec<Step>> {
        self.shadows()?;
        self.sky_light()?;
        let (reads, samples) = (self.lists.reads(), self.world.settings.samples);
        if reads.normals {
            self.normals()?;
        }
        let depth = self.target(
            "depth",
            if self.lists.has_stencil() { Format::DepthStencil } else { Format::Depth },
            samples,
        );
        let color = match self.developed_background {
            Some(_) => self.shot.picture.clone(),
            None => self.target("light", LIGHT_FORMAT, samples),
        };
        let onto = Pass {
            label: "scene",
            color: Some((&color).into()),
            depth: Some((&depth).into()),
            ..Pass::default()
        };
        let clear_color = self.developed_background.unwrap_or(self.clear_light());
        let mut pass = Pass {
            clear_color: Some(clear_color),
            clear_depth: Some(0.0),
            draws: self.opaque()?,
            ..onto.clone()
        };
        let scattering =
            if self.world.settings.has_scattering { self.lists.scattering() } else { Vec::new() };
        if !scattering.is_empty() {
            self.steps.push(Step::Pass(std::mem::replace(&mut pass, onto.clone())));
            pass.draws.push(self.scatter(&scattering, &color)?);
        }
        if reads.screen || reads.depth {
            self.steps.push(Step::Pass(std::mem::replace(&mut pass, onto)));
            self.copy_for_reading(reads, &color, &depth)?;
        }
        pass.draws.extend(
            self.draws(&self.lists.transparent, Purpose::Transparent, |modes| modes.transparent_state())?,
        );
        self.steps.push(Step::Pass(pass));
        if self.developed_background.is_none() {
            let light = if samples > 1 { self.copy("resolved light", &color, 1) } else { color };
            let glow_weights = &self.world.environment.glow_weights;
            self.steps.extend(post::steps(
                self.kit,
                self.painter.constants,
                glow_weights,
                &light,
                self.shot.picture,
            )?);
        }
        Ok(self.steps)
    }

    fn clear_light(&self) -> [f32; 4] {
        self.world.environment.clear_color.extend(0.0).into()
    }

    fn opaque_purpose(&self) -> Purpose {
        if self.developed_background.is_some() { Purpose::Developed } else { Purpose::Opaque }
    }

    fn target(&mut self, name: &'static str, format: Format, samples: u32) -> Target {
        self.kit.target(
            name,
            0,
            TargetShape { samples, ..TargetShape::new(self.shot.picture.shape().size, format) },
        )
    }

    fn draws(
        &mut self,
        items: &[Item<'_>],
        purpose: Purpose,
        state: impl Fn(Modes) -> State,
    ) -> Result<Vec<Draw>> {
        let reverses_culling = self.shot.eye.to_world.matrix3.determinant() < 0.0;
        let viewpoint = Viewpoint { purpose, inputs: &self.inputs, reverses_culling };
        items
            .iter()
            .map(|item| self.painter.draw(*item, viewpoint, &self.lights, state(item.part.pass.modes)))
            .collect()
    }

    fn sky_painter(&mut self) -> SkyPainter<'_> {
        SkyPainter {
            context: self.painter.context,
            programs: self.skies,
            kit: self.kit,
            constants: self.sky_constants,
            frame: self.painter.frame,
            subject: self.world.environment.sky_subject.as_ref(),
        }
    }

    fn shadows(&mut self) -> Result<()> {
        let receivers: Vec<_> =
            self.lists.shown().filter(|item| item.part.pass.modes.takes_shadows).collect();
        let mut shadows = Shadows {
            painter: &mut self.painter,
            kit: self.kit,
            settings: &self.world.settings,
            camera: &self.shot.eye,
            casters: &self.lists.casters,
            receivers: &receivers,
        };
        let steps;
        (steps, self.inputs) = shadows.steps(&mut self.lights, std::mem::take(&mut self.inputs))?;
        self.steps.extend(steps);
        Ok(())
    }

    fn sky_light(&mut self) -> Result<()> {
        let Some(sky) = &self.world.environment.sky else { return Ok(()) };
        let (layers, inputs) = (self.sky_layers_read()?, std::mem::take(&mut self.inputs));
        let steps;
        (steps, self.inputs) = self.sky_painter().radiance(sky, layers, inputs)?;
        self.steps.extend(steps);
        Ok(())
    }

    fn sky_layers_read(&mut self) -> Result<Layers> {
        let (environment, lists) = (&self.world.environment, self.lists);
        let mut layers = Layers::default();
        for (items, purpose) in
            [(&lists.opaque, self.opaque_purpose()), (&lists.transparent, Purpose::Transparent)]
        {
            for &item in items {
                let module = self.painter.context[item.part.pass.material].module();
                let takes_sky =
                    item.part.pass.modes.is_lit && !module.has_render_mode("ambient_light_disabled");
                if environment.has_sky_in_fog {
                    layers.add(0.0, 1.0);
                }
                if takes_sky && environment.has_sky_ambient {
                    layers.add(1.0, 1.0);
                }
                if takes_sky && environment.has_sky_reflections {
                    match self.painter.roughness(item, purpose, &self.lights)? {
                        Some(least) => {
                            layers.add(least, (least * least + self.world.settings.roughness_slack).sqrt())
                        }
                        None => layers.add(0.0, 1.0),
                    }
                }
            }
        }
        Ok(layers)
    }

    fn normals(&mut self) -> Result<()> {
        let (color, depth) =
            (self.target("normals", LIGHT_FORMAT, 1), self.target("normals' depth", Format::Depth, 1));
        let draws = self.draws(&self.lists.solid, Purpose::NormalRoughness, |modes| modes.depth_state())?;
        // Godot clears to zero, which it then decodes as this.
        let cleared = 0.5 - 0.5 / 3f32.sqrt();
        self.steps.push(Step::Pass(Pass {
            label: "normals",
            color: Some((&color).into()),
            clear_color: Some([cleared, cleared, cleared, 0.0]),
            depth: Some((&depth).into()),
            clear_depth: Some(0.0),
            draws,
        }));
        self.offer(NORMAL_TEXTURE, &color);
        Ok(())
    }

    /// The depth prepass as far as it is needed, then the opaque surfaces, then the sky.
    fn opaque(&mut self) -> Result<Vec<Draw>> {
        let has_prepass = self.lists.needs_prepass();
        let first: Vec<_> = self
            .lists
            .solid
            .iter()
            .filter(|item| has_prepass || item.part.pass.modes.is_transparent)
            .copied()
            .collect();
        let mut draws = self.prepass(&first)?;
        draws.extend(self.draws(&self.lists.opaque, self.opaque_purpose(), |modes| match has_prepass {
            true => State { depth_test: Compare::Equal, depth_write: false, ..modes.opaque_state() },
            false => modes.opaque_state(),
        })?);
        if let Some(material) = self.world.environment.backdrop {
            let (size, is_developed) = (self.shot.picture.shape().size, self.developed_background.is_some());
            let (values, mut steps) = (self.inputs.clone(), Vec::new());
            draws.push(self.sky_painter().background(material, size, values, is_developed, &mut steps)?);
            self.steps.extend(steps);
        }
        Ok(draws)
    }

    fn prepass(&mut self, items: &[Item<'_>]) -> Result<Vec<Draw>> {
        self.draws(items, Purpose::Prepass, |modes| State { color_write: [false; 4], ..modes.depth_state() })
    }

    /// Draws the diffuse light of `items` apart and blurs it. Returns the draw that adds the change to `color`.
    fn scatter(&mut self, items: &[Item<'_>], color: &Target) -> Result<Draw> {
        let [diffuse, across] =
            ["diffuse light", "scattered light"].map(|name| self.target(name, LIGHT_FORMAT, 1));
        let depth = self.target("scattering's depth", Format::Depth, 1);
        let light =
            if color.shape().samples > 1 { self.copy("resolved light", color, 1) } else { color.clone() };
        let mut effect = |function, source: &Target, axis: Vec2| {
            let values = self.inputs.clone().with("size", color.shape().size).with("axis", axis).with_target(
                "source",
                source,
                Sampler::LINEAR,
            );
            let values = if axis == Vec2::ZERO {
                values
            } else {
                values.with_target("depth", &depth, Sampler::NEAREST).with_target(
                    "unblurred",
                    &diffuse,
                    Sampler::NEAREST,
                )
            };
            self.kit.effect((PreludeKind::Scatter, function), self.painter.constants, &values)
        };
        let surroundings = effect("without_scattering", &light, Vec2::ZERO)?;
        let (blur, change) =
            (effect("scatter", &diffuse, Vec2::X)?, effect("scatter_change", &across, Vec2::Y)?);
        let surfaces = self.draws(items, Purpose::Scattering, |modes| modes.depth_state())?;
        let draws = [vec![surroundings], self.prepass(&self.lists.solid)?, surfaces].concat();
        let (color, depth) = (Some((&diffuse).into()), Some((&depth).into()));
        self.steps.push(Step::Pass(Pass {
            label: "scattering",
            color,
            clear_color: None,
            depth,
            clear_depth: Some(0.0),
            draws,
        }));
        self.steps.push(Step::Pass(Pass::single("scattering", &across, blur)));
        let added = BlendPart::add(BlendFactor::One, BlendFactor::One);
        Ok(Draw {
            state: State { blend: Some(Blend { color: added, alpha: added }), ..State::default() },
            ..change
        })
    }

    fn copy_for_reading(&mut self, reads: Reads, color: &Target, depth: &Target) -> Result<()> {
        if reads.screen {
            let [width, height] = color.shape().size;
            let screen = self.copy(
                "screen",
                color,
                if reads.screen_mipmaps { width.max(height).ilog2().max(1) } else { 1 },
            );
            let source = Inputs::default().with_target("source", &screen, Sampler::TRILINEAR);
            self.steps.extend(self.kit.mipmaps(
                "screen",
                &screen,
                (PreludeKind::Blur, "screen_mipmap"),
                &source,
            )?);
            self.offer(SCREEN_TEXTURE, &screen);
        }
        if reads.depth {
            let depth = self.copy("depth copy", depth, 1);
            self.offer(DEPTH_TEXTURE, &depth);
        }
        Ok(())
    }

    /// Copies `from` into the first level of a target with one sample.
    fn copy(&mut self, name: &'static str, from: &Target, levels: u32) -> Target {
        let to = self.kit.target(name, 0, TargetShape { levels, samples: 1, ..*from.shape() });
        self.steps.push(Step::Copy { from: from.into(), to: (&to).into() });
        to
    }

    /// Lets later draws read `target`, through their own samplers.
    fn offer(&mut self, name: &'static str, target: &Target) {
        self.inputs = std::mem::take(&mut self.inputs).with_target(name, target, Sampler::NEAREST);
    }
}
