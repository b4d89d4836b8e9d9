//! Binary glTF 2.0.

use bytemuck::NoUninit;
use glam::Vec3;
use serde_json::{Value, json};
use shadeloom_frame::Bounds;

use super::{BakedMesh, Pose};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

/// Meshes of one name become one node. One node stays in its own space; several are placed. Several poses
/// become morph targets, with an animation that plays them at `fps`.
pub fn to_glb(meshes: &[BakedMesh], fps: f64) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let groups: Vec<_> = meshes.chunk_by(|a, b| a.name == b.name).collect();
    let frames = meshes.first().map_or(0, |mesh| mesh.poses.len());
    let (mut nodes, mut entries) = (Vec::new(), Vec::new());
    for (number, surfaces) in groups.iter().enumerate() {
        let BakedMesh { name, to_world, .. } = &surfaces[0];
        let name = name.rsplit('/').next().unwrap_or(name);
        let mut node = json!({ "name": name, "mesh": number });
        if groups.len() > 1 {
            let (scale, rotation, translation) = to_world.to_scale_rotation_translation();
            node["scale"] = json!(scale.to_array());
            node["rotation"] = json!(rotation.normalize().to_array());
            node["translation"] = json!(translation.to_array());
        }
        let mut entry = json!({ "name": name, "primitives": surfaces.iter().map(|mesh| buffer.primitive(mesh)).collect::<Vec<_>>() });
        if frames > 1 {
            entry["extras"] = json!({ "targetNames": (0..frames).map(|frame| format!("frame_{frame}")).collect::<Vec<_>>() });
        }
        nodes.push(node);
        entries.push(entry);
    }
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "shadeloom" },
        "scene": 0,
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": entries,
    });
    if frames > 1 {
        root["animations"] = json!([buffer.animation(groups.len(), frames, fps)]);
    }
    root["accessors"] = buffer.accessors.into();
    root["bufferViews"] = buffer.views.into();
    root["buffers"] = json!([{ "byteLength": buffer.bytes.len() }]);
    container(root.to_string().into_bytes(), &buffer.bytes)
}

fn container(mut description: Vec<u8>, data: &[u8]) -> Vec<u8> {
    description.resize(description.len().next_multiple_of(4), b' ');
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let total = length(12 + 8 + description.len() + 8 + data.len());
    [
        b"glTF",
        &2u32.to_le_bytes()[..],
        &total,
        &length(description.len()),
        b"JSON",
        &description,
        &length(data.len()),
        b"BIN\0",
        data,
    ]
    .concat()
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Adds an accessor of 32-bit components, and returns its number.
    fn add<T: NoUninit>(&mut self, items: &[T], component: u32, target: Option<u32>) -> usize {
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items) });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][size_of::<T>() / 4 - 1];
        self.accessors.push(json!({ "bufferView": self.views.len(), "componentType": component, "count": items.len(), "type": kind }));
        self.views.push(view);
        self.accessors.len() - 1
    }

    fn attribute<T: NoUninit>(&mut self, items: &[T]) -> usize {
        self.add(items, FLOAT, Some(VERTEX_DATA))
    }

    fn with_range(&mut self, accessor: usize, min: &[f32], max: &[f32]) -> usize {
        self.accessors[accessor]["min"] = min.into();
        self.accessors[accessor]["max"] = max.into();
        accessor
    }

    fn positions(&mut self, positions: &[Vec3]) -> usize {
        let (accessor, bounds) = (self.attribute(positions), Bounds::from_iter(positions.iter().copied()));
        self.with_range(accessor, &bounds.min.to_array(), &bounds.max.to_array())
    }

    fn primitive(&mut self, mesh: &BakedMesh) -> Value {
        let first = &mesh.poses[0];
        let mut attributes =
            json!({ "POSITION": self.positions(&first.positions), "NORMAL": self.attribute(&first.normals) });
        if let Some(uvs) = &mesh.uvs {
            attributes["TEXCOORD_0"] = self.attribute(uvs).into();
            attributes["TANGENT"] = self.attribute(&first.tangents).into();
        }
        if let Some(colors) = &mesh.colors {
            attributes["COLOR_0"] = self.attribute(colors).into();
        }
        let indices = self.add(mesh.triangles.as_flattened(), UNSIGNED_INT, Some(INDEX_DATA));
        let mut primitive = json!({ "attributes": attributes, "indices": indices });
        if mesh.poses.len() > 1 {
            primitive["targets"] = mesh.poses.iter().map(|pose| self.target(first, pose)).collect();
        }
        primitive
    }

    fn target(&mut self, first: &Pose, pose: &Pose) -> Value {
        let change =
            |from: &[Vec3], to: &[Vec3]| from.iter().zip(to).map(|(from, to)| to - from).collect::<Vec<_>>();
        let position = self.positions(&change(&first.positions, &pose.positions));
        json!({ "POSITION": position, "NORMAL": self.attribute(&change(&first.normals, &pose.normals)) })
    }

    /// At each frame's time, that frame's target has all the weight.
    fn animation(&mut self, nodes: usize, frames: usize, fps: f64) -> Value {
        let times: Vec<_> = (0..frames).map(|frame| (frame as f64 / fps) as f32).collect();
        let weights: Vec<_> =
            (0..frames * frames).map(|place| f32::from(place / frames == place % frames)).collect();
        let input = self.add(&times, FLOAT, None);
        let sampler = json!({ "input": self.with_range(input, &times[..1], &times[frames - 1..]), "output": self.add(&weights, FLOAT, None) });
        let channels: Vec<_> = (0..nodes)
            .map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "weights" } }))
            .collect();
        json!({ "name": "shader", "samplers": [sampler], "channels": channels })
    }
}
