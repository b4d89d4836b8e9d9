//! Sorts a frame's surfaces into the lists that are drawn.

use super::camera::Eye;
use super::load::Instance;
use super::modes::Reads;
use super::painter::Item;

#[derive(Default)]
pub struct Lists<'a> {
    /// What the depth prepass draws: the opaque items, and the transparent ones that ask for it.
    pub solid: Vec<Item<'a>>,
    pub opaque: Vec<Item<'a>>,
    /// Back to front within each priority.
    pub transparent: Vec<Item<'a>>,
    /// In view or not.
    pub casters: Vec<Item<'a>>,
}

impl<'a> Lists<'a> {
    pub fn new(instances: &'a [Instance], eye: &Eye, layers: u32, culls: bool) -> Self {
        let mut lists = Self::default();
        let frustum = eye.frustum();
        for instance in instances.iter().filter(|instance| instance.layers & layers != 0) {
            let Some(alpha) = instance.alpha_from(eye) else { continue };
            let items = instance.parts.iter().map(|part| Item { instance, part, alpha });
            let solid = items.clone().filter(|item| item.part.pass.modes.is_solid);
            if instance.casts_shadows() {
                lists.casters.extend(solid.clone());
            }
            if instance.is_seen() && (!culls || frustum.may_hold(instance.cull_box)) {
                let is_transparent = |item: &Item<'_>| alpha < 1.0 || item.part.pass.modes.is_transparent;
                lists.solid.extend(solid.filter(|_| alpha >= 1.0));
                lists.opaque.extend(items.clone().filter(|item| !is_transparent(item)));
                // Godot lists an instance's surfaces last first, which shows where priorities tie.
                lists.transparent.extend(items.rev().filter(is_transparent));
            }
        }
        lists.opaque.sort_by_key(|item| item.part.pass.priority);
        lists.transparent.sort_by(|a, b| {
            let by_depth = || b.instance.depth_from(eye).total_cmp(&a.instance.depth_from(eye));
            a.part.pass.priority.cmp(&b.part.pass.priority).then_with(by_depth)
        });
        lists
    }

    pub fn shown(&self) -> impl Iterator<Item = Item<'a>> {
        self.opaque.iter().chain(&self.transparent).copied()
    }

    pub fn reads(&self) -> Reads {
        self.transparent.iter().map(|item| item.part.pass.modes.reads).fold(Reads::default(), Reads::or)
    }

    pub fn scattering(&self) -> Vec<Item<'a>> {
        self.opaque.iter().filter(|item| item.part.pass.modes.scatters).copied().collect()
    }

    pub fn has_stencil(&self) -> bool {
        self.shown().any(|item| item.part.pass.modes.has_stencil())
    }

    /// Godot always draws depth first, and then colour where the depth is equal. One pass gives the same
    /// picture, unless an opaque surface uses the stencil.
    pub fn needs_prepass(&self) -> bool {
        self.opaque.iter().any(|item| item.part.pass.modes.has_stencil())
    }
}
