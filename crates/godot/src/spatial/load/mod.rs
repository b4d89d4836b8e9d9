//! Gathers a scene's 3D nodes.

mod environment;
mod instance;
mod materials;
mod sky_material;
mod sprite;
mod standard_material;

use std::sync::Arc;

use glam::{Affine3A, EulerRot, Mat3, Vec3};
use shadeloom_godot_files::{Family, Node, Resource, unsupported};
use shadeloom_source::{Diagnostic, Result};

pub use environment::Environment;
pub use instance::{Instance, Part};
pub use materials::Pass;

use super::camera::Camera;
use super::light::{Light, LightKind};
use super::settings::{self, Settings};
use crate::context::Context;
use instance::Shared;

/// Classes that show something, or change the light, in a way that is not drawn.
const NOT_DRAWN: [&str; 10] = [
    "AnimatedSprite3D",
    "CPUParticles3D",
    "Decal",
    "FogVolume",
    "GPUParticles3D",
    "GridMap",
    "Label3D",
    "LightmapGI",
    "ReflectionProbe",
    "VoxelGI",
];

/// Everything in a scene that its 3D picture depends on.
pub struct World {
    pub settings: Settings,
    pub environment: Environment,
    pub camera: Option<Camera>,
    pub lights: Vec<Light>,
    pub instances: Vec<Instance>,
    pub default_material: Pass,
}

/// What a node takes from those above it.
#[derive(Clone, Copy)]
struct Placement {
    transform: Affine3A,
    is_visible: bool,
}

#[derive(Default)]
struct Found<'a> {
    cameras: Vec<(&'a Node, Affine3A)>,
    environment: Option<&'a Node>,
    lights: Vec<Light>,
    instances: Vec<Instance>,
    has_geometry: bool,
    shared: Shared,
}

impl World {
    /// `None` if the scene shows nothing in 3D.
    pub fn load(root: &Node, context: &mut Context) -> Result<Option<Self>> {
        let mut found = Found::default();
        found.visit(root, Placement::ROOT, context)?;
        let camera = found.camera(root, context)?;
        let has_canvas = root.walk().any(|node| matches!(node.family(), Family::Node2D | Family::Control));
        if camera.is_none() && !found.has_geometry && (found.environment.is_none() || has_canvas) {
            return Ok(None);
        }
        let is_preview = camera.is_none() && found.lights.is_empty();
        if !is_preview {
            let refusal = settings::refuse_physical_units(context);
            context.tolerate(root, refusal)?;
        }
        if is_preview && !context.options.no_sun {
            found.lights.push(Light::preview()?);
        }
        let settings = Settings::load(context)?;
        let owners: Vec<_> = camera.map(|(node, _)| node).into_iter().chain(found.environment).collect();
        Ok(Some(Self {
            environment: Environment::load(root, &owners, is_preview, &settings, context)?,
            settings,
            camera: camera.map(|(node, transform)| Camera::load(node, transform)).transpose()?,
            default_material: found.shared.materials.default_pass(context)?,
            lights: found.lights,
            instances: found.instances,
        }))
    }
}

impl Placement {
    const ROOT: Self = Self { transform: Affine3A::IDENTITY, is_visible: true };

    fn of(node: &Node, parent: Self) -> Result<Self> {
        if node.family() != Family::Spatial {
            return Ok(Self::ROOT);
        }
        let above = if node.bool("top_level", false)? { Affine3A::IDENTITY } else { parent.transform };
        Ok(Self {
            transform: above * local_transform(node)?,
            is_visible: parent.is_visible && node.bool("visible", true)?,
        })
    }
}

/// Godot saves `transform`, but also reads the parts that the inspector shows.
fn local_transform(node: &Node) -> Result<Affine3A> {
    let mut transform = node.transform3d("transform")?;
    if ["rotation", "rotation_degrees", "scale"].iter().any(|key| node.get(key).is_some()) {
        let (scale, turn, _) = transform.to_scale_rotation_translation();
        let (y, x, z) = turn.to_euler(EulerRot::YXZ);
        let degrees = node.vec3("rotation", Vec3::new(x, y, z))?.map(f32::to_degrees);
        let angles = node.vec3("rotation_degrees", degrees)?.map(f32::to_radians);
        transform.matrix3 = (euler_turn(angles) * Mat3::from_diagonal(node.vec3("scale", scale)?)).into();
    }
    transform.translation = node.vec3("position", transform.translation.into())?.into();
    Ok(transform)
}

fn euler_turn(angles: Vec3) -> Mat3 {
    Mat3::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

/// Names a feature that is left out: an error, unless the user lets it be skipped.
fn refuse(node: &Node, resource: Option<&Arc<Resource>>, feature: &str, context: &mut Context) -> Result<()> {
    let refusal = unsupported(feature).at(resource.and_then(|resource| resource.location.clone()));
    context.tolerate::<()>(node, Err(refusal.into())).map(drop)
}

impl<'a> Found<'a> {
    fn visit(&mut self, node: &'a Node, parent: Placement, context: &mut Context) -> Result<()> {
        if node.family() == Family::Viewport {
            return Ok(());
        }
        let placement = Placement::of(node, parent)?;
        match &*node.class {
            "Camera3D" | "XRCamera3D" => self.cameras.push((node, placement.transform)),
            "WorldEnvironment" => self.environment = self.environment.or(Some(node)),
            _ if !placement.is_visible => {}
            "DirectionalLight3D" => self.add_light(node, LightKind::Sun, placement, context)?,
            "OmniLight3D" => self.add_light(node, LightKind::Omni, placement, context)?,
            "SpotLight3D" => self.add_light(node, LightKind::Spot, placement, context)?,
            _ if !node.is_selected => {}
            "MeshInstance3D" | "SoftBody3D" | "MultiMeshInstance3D" | "Sprite3D" => {
                self.has_geometry = true;
                let instance = Instance::load(node, placement.transform, &mut self.shared, context);
                self.instances.extend(context.tolerate(node, instance)?.flatten());
            }
            class if NOT_DRAWN.contains(&class) || class.starts_with("CSG") => {
                self.has_geometry = true;
                if !class.ends_with("Particles3D") || node.bool("emitting", true)? {
                    refuse(node, None, &format!("a {class}"), context)?;
                }
            }
            // From an extension, such as a terrain.
            class
                if class.to_lowercase().ends_with("3d")
                    && ["mesh", "material", "material_override"]
                        .iter()
                        .any(|key| node.get(key).is_some()) =>
            {
                self.has_geometry = true;
                refuse(node, None, &format!("a {class}"), context)?;
            }
            _ => {}
        }
        node.children.iter().try_for_each(|child| self.visit(child, placement, context))
    }

    fn add_light(
        &mut self,
        node: &Node,
        kind: LightKind,
        placement: Placement,
        context: &mut Context,
    ) -> Result<()> {
        if node.bool("editor_only", false)? {
            return Ok(());
        }
        if kind != LightKind::Sun && node.get("light_projector").is_some() {
            refuse(node, None, "a light's projector texture", context)?;
        }
        self.lights.push(Light::load(node, kind, placement.transform)?);
        Ok(())
    }

    /// The one that the user names, or else the last that is marked current, or else the first.
    fn camera(&self, root: &Node, context: &Context) -> Result<Option<(&'a Node, Affine3A)>> {
        let Some(name) = &context.options.camera else {
            let current = self.cameras.iter().rfind(|(node, _)| node.bool("current", false).unwrap_or(false));
            return Ok(current.or(self.cameras.first()).copied());
        };
        let wanted = root.find(name)?;
        match self.cameras.iter().find(|(node, _)| std::ptr::eq(*node, wanted)) {
            Some(&found) => Ok(Some(found)),

            None => {
                let message = format!("`{name}` is a {}, not a camera of the main view", wanted.class);
                Err(Diagnostic::error("unknown-node", message).at(wanted.location.clone()).into())
            }
        }
    }
}
