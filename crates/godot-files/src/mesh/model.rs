//! glTF and OBJ files, as the nodes, meshes and materials that Godot's importer makes of them.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use shadeloom_assets::{
    Alpha, Lamp, LampKind, Lens, Model, ModelImage, ModelMaterial, ModelNode, NodeContent, Part,
};
use shadeloom_frame::{Attribute, Mesh, srgb};
use shadeloom_source::Result;

use super::{MeshData, Surface};
use crate::instancing::Template;
use crate::{Files, Node, Properties, Resource, Value, Variant};

/// Endings of a node's name that ask the importer for physics. With the last four the mesh itself goes.
const PHYSICS_HINTS: [&str; 8] =
    ["col", "convcol", "rigid", "occ", "noimp", "colonly", "convcolonly", "occonly"];

impl Files {
    pub(super) fn model_surfaces(&self, path: &Path) -> Result<Vec<Surface>> {
        let (model, import) = self.model(path)?;
        let placed = Affine3A::from_translation(import.vec3("params/offset_mesh", Vec3::ZERO)?)
            * Affine3A::from_scale(import.vec3("params/scale_mesh", Vec3::ONE)?);
        let importer = Importer::new(&model, path, &import, placed)?;
        let parts = model
            .roots
            .iter()
            .filter_map(|root| if let NodeContent::Mesh(parts) = &root.content { Some(parts) } else { None });
        Ok(parts.flatten().map(|part| importer.surface(part)).collect())
    }

    pub(crate) fn model_scene(&self, path: &Path) -> Result<Template> {
        let (model, import) = self.model(path)?;
        let scale = Affine3A::from_scale(Vec3::splat(import.float("params/nodes/root_scale", 1.0)?));
        let (of_meshes, of_root) = match import.bool("params/nodes/apply_root_scale", true)? {
            true => (scale, Affine3A::IDENTITY),
            false => (Affine3A::IDENTITY, scale),
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut root =
            Template::new(Node::new(&name, "Node3D", Properties::default().with("transform", of_root)));
        Importer::new(&model, path, &import, of_meshes)?.add_nodes(&mut root, &model.roots);
        Ok(root)
    }

    fn model(&self, path: &Path) -> Result<(Model, Properties)> {
        self.mark_read(path);
        let model = Model::read(path)?;
        model.files.iter().for_each(|file| self.mark_read(file));
        for (_, image) in model.materials.iter().flat_map(images) {
            if let Some(ModelImage::File(file)) = image {
                self.mark_read(file);
            }
        }
        Ok((model, self.import_settings(path)?))
    }
}

struct Importer {
    /// Each without and with the vertex colours as its albedo.
    materials: Vec<[Value; 2]>,
    /// Applied to every vertex and to every node's position.
    placed: Affine3A,
    name_counts: FxHashMap<String, usize>,
}

impl Importer {
    fn new(model: &Model, path: &Path, import: &Properties, placed: Affine3A) -> Result<Self> {
        let table =
            |properties: &Properties, key: &str| properties.get(key).map(Value::dictionary).transpose();
        let replacements = table(&table(import, "params/_subresources")?.unwrap_or_default(), "materials")?
            .unwrap_or_default();
        let mut materials = Vec::new();
        for material in &model.materials {
            let settings = table(&replacements, &material.name)?.unwrap_or_default();
            let external = settings.get("use_external/fallback_path").or(settings.get("use_external/path"));
            materials.push(
                match external.filter(|_| settings.bool("use_external/enabled", false) == Ok(true)) {
                    Some(path) => [path.clone(), path.clone()],
                    None => {
                        let properties = standard_material(material, path);
                        let tinted =
                            |is_tinted| properties.clone().with("vertex_color_use_as_albedo", is_tinted);
                        [false, true]
                            .map(|is_tinted| Resource::new("StandardMaterial3D", tinted(is_tinted)).into())
                    }
                },
            );
        }
        Ok(Self { materials, placed, name_counts: FxHashMap::default() })
    }

    fn surface(&self, part: &Part) -> Surface {
        let has_colors = part.mesh.stream(Attribute::Color).is_some();
        let material = part
            .material
            .and_then(|place| self.materials.get(place))
            .map(|both| both[usize::from(has_colors)].clone());
        let tinted = || {
            Resource::new(
                "StandardMaterial3D",
                Properties::default().with("vertex_color_use_as_albedo", true),
            )
            .into()
        };
        let mesh = if self.placed == Affine3A::IDENTITY {
            part.mesh.clone()
        } else {
            Arc::new(moved(&part.mesh, self.placed))
        };
        Surface { mesh, material: material.or_else(|| has_colors.then(tinted)) }
    }

    fn add_nodes(&mut self, parent: &mut Template, nodes: &[ModelNode]) {
        for node in nodes {
            let hint =
                PHYSICS_HINTS.iter().position(|hint| node.name.to_lowercase().ends_with(&format!("-{hint}")));
            let name = hint
                .map_or(&*node.name, |hint| &node.name[..node.name.len() - PHYSICS_HINTS[hint].len() - 1]);
            let (class, default_name, properties) = match &node.content {
                NodeContent::Mesh(parts) if hint.is_none_or(|hint| hint < 4) => {
                    let mesh = MeshData {
                        surfaces: parts.iter().map(|part| self.surface(part)).collect(),
                        custom_aabb: None,
                    };
                    (
                        "MeshInstance3D",
                        "Mesh",
                        Properties::default().with("mesh", Resource::of_mesh(Arc::new(mesh))),
                    )
                }
                NodeContent::Skeleton => ("Skeleton3D", "Skeleton3D", Properties::default()),
                NodeContent::Camera(lens) => ("Camera3D", "Camera", camera(lens)),
                NodeContent::Light(lamp) => (light_class(lamp), "Node", light(lamp)),
                _ => ("Node3D", "Node", Properties::default()),
            };
            let transform =
                Affine3A { translation: self.placed.matrix3 * node.transform.translation, ..node.transform };
            let name = match class {
                "Skeleton3D" => class.to_owned(),
                _ => self.unique(if name.is_empty() { default_name } else { name }),
            };
            let mut child = Template::new(Node::new(&name, class, properties.with("transform", transform)));
            self.add_nodes(&mut child, &node.children);
            parent.add(child);
        }
    }

    fn unique(&mut self, name: &str) -> String {
        let name = name.replace(['.', ':', '@', '/', '"', '%'], "_");
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name}{count}") }
    }
}

fn moved(mesh: &Mesh, transform: Affine3A) -> Mesh {
    let position = |vertex| {
        transform.transform_point3(Vec3::from_slice(&mesh.get(Attribute::Position, vertex))).to_array()
    };
    let positions = shadeloom_frame::Stream::new(Attribute::Position, (0..mesh.vertex_count()).map(position));
    shadeloom_assets::with_stream(mesh, positions)
}

fn srgb_color(linear: Vec3, alpha: f32) -> Variant {
    Variant::color(linear.map(srgb::from_linear).extend(alpha))
}

fn standard_material(material: &ModelMaterial, path: &Path) -> Properties {
    let (transparency, cutoff) = match material.alpha {
        Alpha::Opaque => (0, 0.5),
        Alpha::Cutoff(cutoff) => (2, cutoff),
        Alpha::Blend => (4, 0.5),
    };
    let [scale, offset] = material.uv_transform.unwrap_or([glam::Vec2::ONE, glam::Vec2::ZERO]);
    let glows_by_image = material.emission_image.is_some();
    let mut properties = Properties::default()
        .with("albedo_color", srgb_color(material.color.truncate(), material.color.w))
        .with("metallic", material.metallic)
        .with("metallic_texture_channel", 2)
        .with("roughness", material.roughness)
        .with("roughness_texture_channel", 1)
        .with("emission_enabled", glows_by_image || material.emission != Vec3::ZERO)
        .with("emission", srgb_color(material.emission, 1.0))
        .with("emission_operator", i64::from(glows_by_image))
        .with("emission_energy_multiplier", material.emission_strength)
        .with("normal_enabled", material.normal_image.is_some())
        .with("normal_scale", material.normal_scale)
        .with("ao_enabled", material.occlusion_image.is_some())
        .with("transparency", transparency)
        .with("alpha_scissor_threshold", cutoff)
        .with("cull_mode", if material.is_double_sided { 2 } else { 0 })
        .with("shading_mode", i64::from(!material.is_unlit))
        .with("texture_filter", if material.is_blocky { 2 } else { 3 })
        .with("texture_repeat", !material.is_clamped)
        .with("uv1_scale", scale.extend(1.0))
        .with("uv1_offset", offset.extend(0.0));
    for (keys, texture) in
        images(material).iter().filter_map(|(keys, image)| Some((keys, texture(image.as_ref()?, path)?)))
    {
        keys.iter().for_each(|key| properties.set(key, texture.clone()));
    }
    properties
}

/// Each with the properties of a `StandardMaterial3D` that hold it.
fn images(material: &ModelMaterial) -> [(&[&str], &Option<ModelImage>); 5] {
    [
        (&["albedo_texture"], &material.color_image),
        (&["metallic_texture", "roughness_texture"], &material.metallic_roughness_image),
        (&["normal_texture"], &material.normal_image),
        (&["ao_texture"], &material.occlusion_image),
        (&["emission_texture"], &material.emission_image),
    ]
}

/// Godot imports a model without the images that are missing.
fn texture(image: &ModelImage, model: &Path) -> Option<Arc<Resource>> {
    Some(Arc::new(match image {
        ModelImage::File(path) => {
            Resource::of_file("CompressedTexture2D", Some(path).filter(|path| path.exists())?.clone())
        }
        ModelImage::Embedded(bytes) => {
            let properties = Properties::default().with("name", &*format!("in {}", model.display()));
            Resource::new("EncodedTexture", properties.with("data", Variant::Bytes(bytes.clone())))
        }
    }))
}

fn camera(lens: &Lens) -> Properties {
    let clipping = Properties::default().with("near", lens.near).with("far", lens.far.unwrap_or(4000.0));
    match lens.is_orthographic {
        true => clipping.with("projection", 1).with("size", lens.height),
        false => clipping.with("fov", lens.height.to_degrees()),
    }
}

fn light_class(lamp: &Lamp) -> &'static str {
    match lamp.kind {
        LampKind::Directional => "DirectionalLight3D",
        LampKind::Point => "OmniLight3D",
        LampKind::Spot { .. } => "SpotLight3D",
    }
}

fn light(lamp: &Lamp) -> Properties {
    let range = lamp.range.unwrap_or(f32::INFINITY).clamp(0.0, 4096.0);
    let light = Properties::default()
        .with("light_color", srgb_color(lamp.color, 1.0))
        .with("light_energy", lamp.intensity);
    match lamp.kind {
        LampKind::Directional => light,
        LampKind::Point => light.with("omni_range", range).with("omni_attenuation", 2.0),
        LampKind::Spot { inner, outer } => light
            .with("spot_range", range)
            .with("spot_attenuation", 2.0)
            .with("spot_angle", outer.to_degrees())
            .with("spot_angle_attenuation", 0.2 / (1.0 - inner / outer) - 0.1),
    }
}
