use shadeloom_frame::{Interpolation, marks};
use shadeloom_ir::{Value, Vector};
use shadeloom_lower::Stage;

use super::Driver;
use crate::compile::record::floats;
use crate::compile::semantics::{Declared, Semantic};
use crate::compile::{Result, function};

/// A point of the surface in the world, as the fragment program sees it.
pub struct Point<'a> {
    pub position: Vector<'a, 3>,
    pub normal: Vector<'a, 3>,
    pub tangent: Vector<'a, 3>,
    pub binormal: Vector<'a, 3>,
    pub to_eye: Vector<'a, 3>,
    pub screen_position: Vector<'a, 4>,
    pub color: Vector<'a, 4>,
    pub uvs: [Vector<'a, 2>; 4],
    /// The `Input` that the vertex function filled in, or nothing.
    pub custom: Vec<Value>,
}

/// What the `vertex:` function leaves.
#[derive(Default)]
struct Modified {
    attributes: Vec<(Semantic, Vec<Value>)>,
    custom: Vec<Value>,
}

impl<'a> Driver<'a> {
    /// The clip position, and all that is carried to the fragment program.
    pub fn run_vertex(&self) -> Result<([Value; 4], Point<'a>)> {
        let (stages, vertex, modified) = (self.stages, &self.stages.builders.vertex, self.modify_vertex()?);
        let attribute = |name: &str| {
            let semantic = Semantic::new(name);
            let given = modified.attributes.iter().find(|(other, _)| *other == semantic);
            given.map_or_else(|| semantic.vertex_input(vertex), |(_, values)| values.clone())
        };
        let [position, normal, tangent] =
            ["POSITION", "NORMAL", "TANGENT"].map(|name| stages.to_world(floats(vertex, &attribute(name))));
        let (normal, tangent) = (normal.normalize(), tangent.normalize());
        let binormal = normal.cross(tangent) * floats::<4>(vertex, &attribute("TANGENT"))[3];
        let color = floats::<4>(vertex, &attribute("COLOR"));
        stages.mark_vertex(position);
        vertex.mark(marks::COLOR, &color.values());

        let clip = stages.place(position, normal);
        let Vector([x, y, z, w]) = Vector::<4>::new(vertex, &clip);
        let position = self.carry(position);
        let point = Point {
            position,
            normal: self.carry(normal),
            tangent: self.carry(tangent),
            binormal: self.carry(binormal),
            to_eye: (stages.inputs.vector(&stages.builders.fragment, "_WorldSpaceCameraPos") - position)
                .normalize(),
            screen_position: self.carry(Vector([(x + w) * 0.5, (y + w) * 0.5, z, w])),
            color: self.carry(color),
            uvs: [0, 1, 2, 3].map(|set| self.carry(floats(vertex, &attribute(&format!("TEXCOORD{set}"))))),
            custom: stages.builders.carry(&modified.custom, Interpolation::Perspective),
        };
        Ok((clip, point))
    }

    fn carry<const N: usize>(&self, vector: Vector<'a, N>) -> Vector<'a, N> {
        let builders = self.stages.builders;
        Vector::new(&builders.fragment, &builders.carry(&vector.values(), Interpolation::Perspective))
    }

    fn modify_vertex(&self) -> Result<Modified> {
        let Some(named) = self.surface.named("vertex") else { return Ok(Modified::default()) };
        let (id, vertex) = (function(self.module, &named)?, &self.stages.builders.vertex);
        let custom = match self.parameter_types(id)[..] {
            [_] => None,
            [_, input] if input == self.parameter_type(self.function, 0) => Some(Vec::new()),
            _ => {
                return Err(
                    self.wrong_form(id, "(inout appdata_full v) or (inout appdata_full v, out Input o)")
                );
            }
        };
        let data = Declared::parameter(self.module, id, 0);
        let given = data.gather(self.module, vertex, |port| port.semantic.vertex_input(vertex))?;
        let mut arguments: Vec<_> = [given].into_iter().chain(custom).collect();
        self.stages.inputs.invocation(self.module, vertex, Stage::Vertex)?.call(id, &mut arguments)?;

        let mut values = arguments.remove(0).into_iter();
        let ports = data.ports(self.module, false)?.into_iter();
        let attributes = ports
            .map(|port| (port.semantic, values.by_ref().take(port.ty.scalar_count()).collect()))
            .collect();
        Ok(Modified { attributes, custom: arguments.pop().unwrap_or_default() })
    }
}
