//! Turns layers into passes, with a copy of the screen wherever a shader needs one.

use glam::{Vec2, Vec4};
use shadeloom_frame::{Draw, Format, Pass, Rect, Step, Target};
use shadeloom_scene::View;
use shadeloom_source::Result;

use super::draw::{Drawer, Stage};
use super::item::{Area, Item, Layer, Role};
use super::screen::{self, Screen};
use crate::context::Context;
use crate::material::SlotImage;

#[derive(Default)]
pub struct Painter {
    drawer: Drawer,
    targets: Option<Targets>,
}

struct Targets {
    screen: Screen,
    /// What is drawn to while the background is transparent, since blending leaves premultiplied colours.
    premultiplied: Target,
}

/// How much of the screen texture is needed, or is up to date.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Levels {
    None,
    First,
    All,
}

struct Passes<'a> {
    steps: Vec<Step>,
    /// The pass being filled.
    pass: Pass,
    picture: &'a Target,
    screen: &'a Screen,
    copied: Levels,
}

impl Painter {
    pub fn steps(
        &mut self,
        layers: &[Layer],
        context: &Context,
        view: &View,
        picture: &Target,
        is_filled: bool,
    ) -> Result<Vec<Step>> {
        let items = || layers.iter().flat_map(|layer| &layer.items);
        if is_filled && items().next().is_none() {
            return Ok(Vec::new());
        }
        self.targets.take_if(|targets| targets.premultiplied.shape() != picture.shape());
        let targets = self.targets.get_or_insert_with(|| Targets {
            screen: Screen::new(picture, context.materials.iter().any(|it| screen_levels(it) == Levels::All)),
            premultiplied: Target::with_shape(*picture.shape()),
        });
        let is_transparent = context.options.transparent;
        let canvas = if is_transparent { &targets.premultiplied } else { picture };
        let clear_color = (!is_filled).then(|| clear_color(context, picture)).transpose()?;
        let mut passes = Passes {
            steps: (is_filled && is_transparent)
                .then(|| screen::premultiplied(picture, canvas))
                .into_iter()
                .collect(),
            pass: Pass { clear_color, ..drawing_to(canvas) },
            picture: canvas,
            screen: &targets.screen,
            copied: Levels::None,
        };
        for layer in layers {
            passes.copied = Levels::None;
            let stage = Stage {
                context,
                view,
                layer,
                screen: Some(&targets.screen.target),
                keeps_alpha: !is_transparent,
            };
            layer.items.iter().try_for_each(|item| passes.add(item, stage, &mut self.drawer))?;
        }
        passes.then(is_transparent.then(|| screen::straightened(canvas, picture)));
        Ok(passes.steps)
    }
}

fn drawing_to(target: &Target) -> Pass {
    Pass { label: "2D", color: Some(target.into()), ..Pass::default() }
}

fn clear_color(context: &Context, picture: &Target) -> Result<[f32; 4]> {
    let settings = &context.files.project().settings;
    let color =
        settings.color("rendering/environment/defaults/default_clear_color", Vec4::splat(0.3))?.with_w(1.0);
    Ok(match (context.options.transparent, picture.shape().format) {
        (true, _) => [0.0; 4],
        // The default lies halfway between two levels, and devices differ in which they take.
        (false, Format::Rgba8) => color.map(|part| (part * 255.0).round_ties_even() / 255.0).into(),
        (false, _) => color.into(),
    })
}

fn screen_levels(material: &crate::material::Material) -> Levels {
    let reads = material.textures().iter().filter(|slot| matches!(slot.image, SlotImage::Screen));
    match reads.map(|slot| slot.sampler.mipmaps.is_some()).max() {
        None => Levels::None,
        Some(false) => Levels::First,
        Some(true) => Levels::All,
    }
}

impl Passes<'_> {
    /// Ends the pass being filled and runs `steps` after it.
    fn then(&mut self, steps: impl IntoIterator<Item = Step>) {
        let pass = std::mem::replace(&mut self.pass, drawing_to(self.picture));
        if pass.clear_color.is_some() || !pass.draws.is_empty() {
            self.steps.push(Step::Pass(pass));
        }
        self.steps.extend(steps);
    }

    /// As in Godot, a layer copies the screen for its first reader only, unless a node asks again.
    fn add(&mut self, item: &Item, stage: Stage<'_>, drawer: &mut Drawer) -> Result<()> {
        let needed = item.material.map_or(Levels::None, |id| screen_levels(&stage.context[id]));
        match &item.role {
            Role::ScreenCopy(part) => {
                let part = part.map(|part| stage.drawn_pixels(part));
                self.then(
                    part.is_none_or(|part| !is_empty(part)).then(|| self.screen.copy(self.picture, part)),
                );
                self.copied = Levels::First;
            }
            Role::Group { members, has_mipmaps } => {
                let mut draws = Vec::new();
                draw_all(members, Stage { screen: None, keeps_alpha: false, ..stage }, drawer, &mut draws)?;
                self.then([Step::Pass(Pass {
                    clear_color: Some([0.0; 4]),
                    draws,
                    ..drawing_to(&self.screen.target)
                })]);
                self.then(if *has_mipmaps { self.screen.mipmaps() } else { Vec::new() });
            }
            Role::Plain if needed > self.copied && stage.sees(item) => {
                self.then((self.copied == Levels::None).then(|| self.screen.copy(self.picture, None)));
                self.then(if needed == Levels::All { self.screen.mipmaps() } else { Vec::new() });
                self.copied = needed;
            }
            Role::Plain => {}
        }
        drawer.draw(item, stage, &mut self.pass.draws)
    }
}

/// A group within a group is drawn as its members alone.
fn draw_all(items: &[Item], stage: Stage<'_>, drawer: &mut Drawer, draws: &mut Vec<Draw>) -> Result<()> {
    items.iter().try_for_each(|item| match &item.role {
        Role::Group { members, .. } => draw_all(members, stage, drawer, draws),
        _ => drawer.draw(item, stage, draws),
    })
}

pub fn is_empty(rect: Rect) -> bool {
    rect.width == 0 || rect.height == 0
}

impl Stage<'_> {
    /// In pixels of the final picture.
    pub fn picture(&self) -> Area {
        Area::sized(Vec2::from(self.view.size.map(|side| side as f32)) / self.view.supersample as f32)
    }

    /// The drawn pixels that an area of the layer covers.
    pub fn pixels(&self, area: Area) -> Rect {
        self.drawn_pixels(area.moved(self.layer.transform))
    }

    fn drawn_pixels(&self, seen: Area) -> Rect {
        let seen = Area::new(seen.corner.round(), seen.size.round()).intersection(self.picture());
        let [x, y, width, height] =
            seen.to_array().map(|part| (part as u32).saturating_mul(self.view.supersample));
        Rect { x, y, width, height }
    }

    /// Godot leaves out an item that lies outside the picture, even if its shader would move it in.
    pub fn sees(&self, item: &Item) -> bool {
        let is_inside =
            item.extent().is_some_and(|extent| extent.moved(self.layer.transform).touches(self.picture()));
        (is_inside || self.context.options.detail.marks)
            && item.clip.is_none_or(|clip| !is_empty(self.pixels(clip)))
    }
}
