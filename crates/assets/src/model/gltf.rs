//! glTF and GLB: the file, its tree of nodes and its materials.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use glam::{Affine3A, Mat4, Vec2, Vec3};
use gltf::camera::Projection;
use gltf::json::Value as Json;
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, WrappingMode};
use shadeloom_source::{Limit, SCENE_BYTES, read_bytes};

use super::gltf_mesh::Buffers;
use super::{
    Alpha, Lamp, LampKind, Lens, Model, ModelImage, ModelMaterial, ModelNode, NodeContent, Parsed, Part,
};

const DEPTH: Limit = Limit::new("levels of nodes in a glTF file", 256);

/// Read from the plain JSON, or needing nothing.
const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub fn parse(bytes: &[u8], folder: &Path) -> Parsed<Model> {
    let (text, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json: Json = gltf::json::deserialize::from_slice(text).map_err(|cause| cause.to_string())?;
    let document = validated(json.clone())?;
    let mut files = Vec::new();
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Bin => {
            blob.map(Arc::from).ok_or_else(|| "its binary chunk is missing".to_owned())
        }
        gltf::buffer::Source::Uri(uri) => match linked(uri, folder)? {
            ModelImage::Embedded(bytes) => Ok(bytes),
            ModelImage::File(path) => {
                let bytes = read_bytes(&path, SCENE_BYTES).map_err(|fault| fault.message().to_owned())?;
                files.push(path);
                Ok(bytes.into())
            }
        },
    });
    let buffers = Buffers(buffers.collect::<Parsed<_>>()?);
    let images: Vec<_> = document
        .as_json()
        .images
        .iter()
        .map(|one| image(one, &document, &buffers, folder))
        .collect::<Parsed<_>>()?;
    let materials =
        document.materials().zip(0..).map(|(one, place)| material(&one, &json["materials"][place], &images));
    let materials = materials.collect();
    Ok(Model { roots: Tree::new(&document, &json, &buffers)?.roots()?, materials, files })
}

/// A GLB file's JSON and binary chunks.
fn chunks(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }
    let (json, rest) = bytes.get(12..).and_then(chunk).ok_or("it is cut short")?;
    Ok((json, chunk(rest).map(|(blob, _)| blob)))
}

fn validated(json: Json) -> Parsed<gltf::Document> {
    let mut root: gltf::json::Root =
        gltf::json::deserialize::from_value(json).map_err(|cause| cause.to_string())?;
    root.extensions_required.retain(|name| !EXTENSIONS.contains(&name.as_str()));
    if let Some(name) = root.extensions_required.first() {
        return Err(format!("it needs the extension {name}"));
    }
    // The library looks at these accessors before it has checked that they exist.
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|one| one.attributes.values());
    if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err("a mesh names an accessor that does not exist".into());
    }
    gltf::Document::from_json(root).map_err(|cause| cause.to_string())
}

fn linked(uri: &str, folder: &Path) -> Parsed<ModelImage> {
    let Some(data) = uri.strip_prefix("data:") else {
        return Ok(ModelImage::File(folder.join(unescaped(uri))));
    };
    let encoded = data.split_once(";base64,").ok_or("a data URI is not base64")?.1;
    let bytes =
        base64::engine::general_purpose::STANDARD.decode(encoded).map_err(|cause| cause.to_string())?;
    Ok(ModelImage::Embedded(bytes.into()))
}

fn unescaped(uri: &str) -> PathBuf {
    let mut pieces = uri.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

fn image(
    image: &gltf::json::Image,
    document: &gltf::Document,
    buffers: &Buffers,
    folder: &Path,
) -> Parsed<ModelImage> {
    match (image.buffer_view.and_then(|view| document.views().nth(view.value())), &image.uri) {
        (Some(view), _) => Ok(ModelImage::Embedded(buffers.view(&view)?.into())),
        (None, Some(uri)) => linked(uri, folder),
        (None, None) => Err("an image has no data".into()),
    }
}

fn number(json: &Json) -> Option<f32> {
    json.as_f64().map(|number| number as f32)
}

fn numbers<const N: usize>(json: &Json, default: f32) -> [f32; N] {
    std::array::from_fn(|place| number(&json[place]).unwrap_or(default))
}

fn material(material: &gltf::Material<'_>, json: &Json, images: &[ModelImage]) -> ModelMaterial {
    let image = |texture: gltf::Texture<'_>| images[texture.source().index()].clone();
    let (surface, extensions) = (material.pbr_metallic_roughness(), &json["extensions"]);
    let sampler = surface.base_color_texture().map(|info| info.texture().sampler());
    let moved = json.pointer("/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform");
    ModelMaterial {
        name: material.name().unwrap_or_default().to_owned(),
        color: surface.base_color_factor().into(),
        metallic: surface.metallic_factor(),
        roughness: surface.roughness_factor(),
        emission: material.emissive_factor().into(),
        emission_strength: number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"])
            .unwrap_or(1.0),
        normal_scale: material.normal_texture().map_or(1.0, |map| map.scale()),
        alpha: match material.alpha_mode() {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Cutoff(material.alpha_cutoff().unwrap_or(0.5)),
            AlphaMode::Blend => Alpha::Blend,
        },
        is_double_sided: material.double_sided(),
        is_unlit: !extensions["KHR_materials_unlit"].is_null(),
        is_blocky: sampler.as_ref().is_some_and(|sampler| sampler.mag_filter() == Some(MagFilter::Nearest)),
        is_clamped: sampler.is_some_and(|one| [one.wrap_s(), one.wrap_t()] != [WrappingMode::Repeat; 2]),
        uv_transform: moved
            .map(|moved| [numbers(&moved["scale"], 1.0), numbers(&moved["offset"], 0.0)].map(Vec2::from)),
        color_image: surface.base_color_texture().map(|info| image(info.texture())),
        metallic_roughness_image: surface.metallic_roughness_texture().map(|info| image(info.texture())),
        normal_image: material.normal_texture().map(|info| image(info.texture())),
        occlusion_image: material.occlusion_texture().map(|info| image(info.texture())),
        emission_image: material.emissive_texture().map(|info| image(info.texture())),
    }
}

fn lens(camera: &gltf::Camera<'_>) -> Lens {
    match camera.projection() {
        Projection::Perspective(it) => {
            Lens { is_orthographic: false, height: it.yfov(), near: it.znear(), far: it.zfar() }
        }
        Projection::Orthographic(it) => {
            Lens { is_orthographic: true, height: 2.0 * it.ymag(), near: it.znear(), far: Some(it.zfar()) }
        }
    }
}

fn lamp(json: &Json) -> Lamp {
    let angle = |name: &str, default| number(&json["spot"][name]).unwrap_or(default);
    let kind = match json["type"].as_str() {
        Some("directional") => LampKind::Directional,
        Some("spot") => LampKind::Spot {
            inner: angle("innerConeAngle", 0.0),
            outer: angle("outerConeAngle", 45f32.to_radians()),
        },
        _ => LampKind::Point,
    };
    let (color, intensity) =
        (Vec3::from(numbers(&json["color"], 1.0)), number(&json["intensity"]).unwrap_or(1.0));
    Lamp { kind, color, intensity, range: number(&json["range"]) }
}

fn local_transform(node: &gltf::Node<'_>) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()))
}

struct Tree<'a> {
    json: &'a Json,
    buffers: &'a Buffers,
    tops: Vec<gltf::Node<'a>>,
    /// Of each node of the scene: its parent, and its transform in the scene.
    places: HashMap<usize, (Option<usize>, Affine3A)>,
    joints: HashSet<usize>,
    /// By the node that their skeleton hangs from.
    skinned: HashMap<Option<usize>, Vec<gltf::Node<'a>>>,
    meshes: HashMap<usize, Vec<Part>>,
}

impl<'a> Tree<'a> {
    fn new(document: &'a gltf::Document, json: &'a Json, buffers: &'a Buffers) -> Parsed<Self> {
        let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("it has no scene")?;
        let joints = document.skins().flat_map(|skin| skin.joints().map(|joint| joint.index())).collect();
        let (places, skinned, meshes) = Default::default();
        let mut tree = Self { json, buffers, tops: scene.nodes().collect(), places, joints, skinned, meshes };
        scene.nodes().try_for_each(|node| tree.locate(&node, None, 0))?;
        for node in document.nodes().filter(|node| tree.places.contains_key(&node.index())) {
            let Some(skin) = node.skin() else { continue };
            let mut anchor = skin.joints().next().map(|joint| joint.index());
            while let Some(joint) = anchor.filter(|node| tree.joints.contains(node)) {
                anchor = tree.places.get(&joint).and_then(|place| place.0);
            }
            tree.skinned.entry(anchor).or_default().push(node);
        }
        Ok(tree)
    }

    fn locate(&mut self, node: &gltf::Node<'_>, parent: Option<usize>, depth: usize) -> Parsed<()> {
        DEPTH.check(depth).map_err(|refusal| refusal.message().to_owned())?;
        if self.places.insert(node.index(), (parent, self.in_scene(parent) * local_transform(node))).is_some()
        {
            return Err(format!("node {} has two parents, or is its own", node.index()));
        }
        node.children().try_for_each(|child| self.locate(&child, Some(node.index()), depth + 1))
    }

    fn in_scene(&self, node: Option<usize>) -> Affine3A {
        node.and_then(|node| self.places.get(&node)).map_or(Affine3A::IDENTITY, |place| place.1)
    }

    fn roots(mut self) -> Parsed<Vec<ModelNode>> {
        self.children(None, self.tops.clone())
    }

    fn children(&mut self, parent: Option<usize>, nodes: Vec<gltf::Node<'a>>) -> Parsed<Vec<ModelNode>> {
        let mut children = Vec::new();
        for node in nodes.iter().filter(|node| node.skin().is_none() || node.children().len() > 0) {
            let (content, below) =
                (self.content(node)?, self.children(Some(node.index()), node.children().collect())?);
            let is_bare_joint =
                self.joints.contains(&node.index()) && matches!(content, NodeContent::Nothing);
            if !(is_bare_joint && below.is_empty()) {
                let name = node.name().unwrap_or_default().to_owned();
                children.push(ModelNode { name, transform: local_transform(node), content, children: below });
            }
        }
        if let Some(skinned) = self.skinned.remove(&parent) {
            let meshes = skinned.iter().map(|node| self.posed(node, parent)).collect::<Parsed<_>>()?;
            children.insert(
                0,
                ModelNode { content: NodeContent::Skeleton, children: meshes, ..ModelNode::default() },
            );
        }
        Ok(children)
    }

    fn content(&mut self, node: &gltf::Node<'_>) -> Parsed<NodeContent> {
        let light = self.json["nodes"][node.index()]["extensions"]["KHR_lights_punctual"]["light"].as_u64();
        Ok(if let Some(mesh) = node.mesh().filter(|_| node.skin().is_none()) {
            if !self.meshes.contains_key(&mesh.index()) {
                self.meshes.insert(mesh.index(), self.buffers.parts(&mesh, &[])?);
            }
            NodeContent::Mesh(self.meshes[&mesh.index()].clone())
        } else if let Some(camera) = node.camera() {
            NodeContent::Camera(lens(&camera))
        } else if let Some(light) = light {
            NodeContent::Light(lamp(
                &self.json["extensions"]["KHR_lights_punctual"]["lights"][light as usize],
            ))
        } else {
            NodeContent::Nothing
        })
    }

    fn posed(&self, node: &gltf::Node<'_>, anchor: Option<usize>) -> Parsed<ModelNode> {
        let (skin, mesh) = node.skin().zip(node.mesh()).ok_or("a node has a skin but no mesh")?;
        let binds =
            skin.inverse_bind_matrices().map(|matrices| self.buffers.numbers(&matrices)).transpose()?;
        let to_anchor = Mat4::from(self.in_scene(anchor).inverse());
        let pose = skin.joints().enumerate().map(|(place, joint)| {
            let bind = binds.as_ref().and_then(|binds| binds.get(16 * place..16 * place + 16));
            let bind = bind.map_or(Mat4::IDENTITY, |bind| glam::DMat4::from_cols_slice(bind).as_mat4());
            to_anchor * self.in_scene(Some(joint.index())) * bind
        });
        let content = NodeContent::Mesh(self.buffers.parts(&mesh, &pose.collect::<Vec<_>>())?);
        Ok(ModelNode { name: node.name().unwrap_or_default().to_owned(), content, ..ModelNode::default() })
    }
}
