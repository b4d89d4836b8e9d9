//! Wavefront OBJ, with the colours and colour maps of its MTL files.

use std::cell::RefCell;
use std::path::Path;

use glam::Vec3;
use shadeloom_frame::{Attribute, Mesh, Stream, Topology, srgb};
use shadeloom_source::{SCENE_BYTES, read_bytes};

use super::{Alpha, Model, ModelImage, ModelMaterial, ModelNode, NodeContent, Parsed, Part, fan};

pub fn parse(bytes: &[u8], folder: &Path) -> Parsed<Model> {
    let files = RefCell::new(Vec::new());
    let library = |name: &Path| {
        let path = folder.join(name);
        let bytes = read_bytes(&path, SCENE_BYTES).map_err(|_| tobj::LoadError::OpenFileFailed)?;
        files.borrow_mut().push(path);
        tobj::load_mtl_buf(&mut String::from_utf8_lossy(&bytes).as_bytes())
    };
    let options =
        tobj::LoadOptions { single_index: true, triangulate: true, ignore_lines: true, ignore_points: true };
    let (groups, materials) =
        tobj::load_obj_buf(&mut String::from_utf8_lossy(bytes).as_bytes(), &options, library)
            .map_err(|cause| cause.to_string())?;
    // A mesh often travels without its materials.
    let materials = materials.unwrap_or_default().into_iter().map(|one| material(one, folder)).collect();
    let parts =
        groups.into_iter().filter(|group| !group.mesh.indices.is_empty()).map(|group| part(group.mesh));
    let parts: Vec<_> = parts.collect::<Parsed<_>>()?;
    if parts.is_empty() {
        return Err("it has no faces".into());
    }
    let root = ModelNode { content: NodeContent::Mesh(parts), ..ModelNode::default() };
    Ok(Model { roots: vec![root], materials, files: files.into_inner() })
}

fn part(mut group: tobj::Mesh) -> Parsed<Part> {
    group.texcoords.chunks_mut(2).for_each(|uv| uv[1] = 1.0 - uv[1]);
    let count = group.positions.len() / 3;
    let streams = [
        (Attribute::Position, 3, group.positions),
        (Attribute::Normal, 3, group.normals),
        (Attribute::Color, 3, group.vertex_color),
        (Attribute::Uv, 2, group.texcoords),
    ];
    let streams = streams.into_iter().map(|(attribute, width, data)| Stream { attribute, width, data });
    let streams = streams.filter(|stream| stream.vertex_count() == count).collect();
    let indices = group.indices.chunks(3).flat_map(fan).collect();
    Ok(Part::new(Mesh::new(Topology::Triangles, streams, indices)?, group.material_id))
}

/// As Godot reads one: `Ks`, or without it `Ns`, is how metallic it is.
fn material(material: tobj::Material, folder: &Path) -> ModelMaterial {
    let image = |name: Option<String>| Some(ModelImage::File(folder.join(name?.replace('\\', "/"))));
    let specular = material.specular.map(|color| Vec3::from(color).max_element());
    let opacity = material.dissolve.unwrap_or(1.0);
    ModelMaterial {
        name: material.name,
        color: Vec3::from(material.diffuse.unwrap_or([1.0; 3]).map(srgb::to_linear)).extend(opacity),
        metallic: specular.or(material.shininess.map(|shininess| 1.0 - shininess / 1000.0)).unwrap_or(0.0),
        roughness: 1.0,
        alpha: if opacity < 0.99 { Alpha::Blend } else { Alpha::Opaque },
        color_image: image(material.diffuse_texture),
        ..ModelMaterial::default()
    }
}
