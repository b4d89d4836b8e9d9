//! What 2D lights do to a pixel.

use std::f32::consts::PI;

use shadeloom_ir::{Float, Vector};
use shadeloom_source::Result;

use super::{Code, Key, Slot, Writer};
use crate::canvas::light::{LightBlend, LightForm};

#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    /// In pixels, with its height.
    position: Vector<'a, 3>,
    normal: Vector<'a, 3>,
    /// The specular colour, and the shininess.
    shine: Vector<'a, 4>,
}

fn rgb(color: Vector<'_, 4>) -> Vector<'_, 3> {
    Vector([color[0], color[1], color[2]])
}

fn with_alpha<'a>(color: Vector<'a, 3>, alpha: Float<'a>) -> Vector<'a, 4> {
    Vector([color[0], color[1], color[2], alpha])
}

impl<'a> Writer<'a> {
    /// The surface as `fragment()` finds it.
    pub(super) fn surface(
        self,
        code: &mut Code<'a>,
        position: Vector<'a, 2>,
        uv: Vector<'a, 2>,
    ) -> Surface<'a> {
        let mapped = if self.recipe.has_normal_map {
            self.texel(Slot::Normal, uv)
        } else {
            self.constant([128.0 / 255.0; 4])
        };
        let (x, y) = (mapped[0] * 2.0 - 1.0, 1.0 - mapped[1] * 2.0);
        let surface = Surface {
            position: Vector([position[0], position[1], Float::constant(self.builder, 0.0)]),
            normal: Vector([x, y, (1.0 - x * x - y * y).max(0.0).sqrt()]),
            shine: match self.recipe.has_specular {
                true => self.texel(Slot::Specular, uv) * self.uniform::<4>(Key::Shine),
                false => self.constant([1.0; 4]),
            },
        };
        code.set("LIGHT_VERTEX", &surface.position.values());
        code.set("SHADOW_VERTEX", &position.values());
        code.set("NORMAL", &surface.normal.values());
        code.set("NORMAL_MAP", &self.constant([0.0, 0.0, 1.0]).values());
        code.set("NORMAL_MAP_DEPTH", &[self.builder.float(1.0)]);
        code.set("SPECULAR_SHININESS", &surface.shine.values());
        surface
    }

    /// The colour that is drawn, given the one that `fragment()` left.
    pub(super) fn lit(
        self,
        code: &Code<'a>,
        before: Surface<'a>,
        base: Vector<'a, 4>,
    ) -> Result<Vector<'a, 4>> {
        if self.has_mode("unshaded") {
            return Ok(base);
        }
        let is_light_only = self.has_mode("light_only");
        let tinted =
            if self.recipe.has_tint && !is_light_only { base * self.uniform::<4>(Key::Tint) } else { base };
        let surface = Surface {
            position: code.get("LIGHT_VERTEX", before.position),
            normal: self.shading_normal(code, before.normal),
            shine: code.get("SPECULAR_SHININESS", before.shine),
        };
        let (mut color, mut coverage) = (rgb(tinted), Float::constant(self.builder, 0.0));
        for (place, &form) in self.recipe.lights.iter().enumerate() {
            let light = self.light(
                code,
                (place, form),
                Vector([before.position[0], before.position[1]]),
                surface,
                base,
            )?;
            color = match form.blend {
                LightBlend::Add => color + rgb(light) * light[3],
                LightBlend::Subtract => color - rgb(light) * light[3],
                LightBlend::Mix => color.zip(rgb(light), |own, lit| own.mix(lit, light[3])),
            };
            coverage = coverage + light[3];
        }
        Ok(with_alpha(color, if is_light_only { tinted[3] * coverage } else { tinted[3] }))
    }

    fn has_normals(self) -> bool {
        self.recipe.has_normal_map || self.uses("NORMAL") || self.uses("NORMAL_MAP")
    }

    fn shading_normal(self, code: &Code<'a>, mapped: Vector<'a, 3>) -> Vector<'a, 3> {
        let (flat, mut normal) = (self.constant([0.0, 0.0, 1.0]), code.get("NORMAL", mapped));
        if !self.has_normals() {
            return flat;
        }
        if self.uses("NORMAL_MAP") {
            let own = code.get("NORMAL_MAP", flat) * self.constant([2.0, -2.0, 1.0])
                - self.constant([1.0, -1.0, 0.0]);
            normal = flat + (own - flat) * code.get("NORMAL_MAP_DEPTH", self.constant([1.0]))[0];
        }
        let turned =
            [Key::Model, Key::Canvas].into_iter().fold(Vector([normal[0], normal[1]]), |normal, matrix| {
                let [x, y, _] = self.columns(matrix);
                x.normalize() * normal[0] + y.normalize() * normal[1]
            });
        Vector([turned[0], turned[1], normal[2]]).normalize()
    }

    /// What one light adds, with how strongly in alpha.
    fn light(
        self,
        code: &Code<'a>,
        (place, form): (usize, LightForm),
        pixel: Vector<'a, 2>,
        surface: Surface<'a>,
        base: Vector<'a, 4>,
    ) -> Result<Vector<'a, 4>> {
        let (own, source) =
            (self.uniform::<4>(Key::LightColor(place)), self.uniform::<3>(Key::LightPlace(place)));
        let (mut color, mut reaches) = (own, Float::constant(self.builder, 1.0));
        let mut direction =
            Vector([source[0] * (1.0 - source[2]), source[1] * (1.0 - source[2]), source[2]]).normalize();
        if !form.is_directional {
            let uv = self.moved(Key::LightUv(place), pixel);
            let texel = self.texel(Slot::Light(place), uv);
            reaches = (uv[0].min(uv[1]).at_least(0.0) & uv[0].max(uv[1]).less(1.0)).select(1.0, 0.0);
            (color, direction) =
                (with_alpha(rgb(texel) * rgb(own), texel[3]), (source - surface.position).normalize());
        }

        let light =
            if self.material.is_some_and(|material| material.module().function_named("light").is_some()) {
                let mut code = Code { writer: self, invocation: code.invocation.clone() };
                let position = if form.is_directional { self.constant([0.0; 3]) } else { source };
                code.set("LIGHT_IS_DIRECTIONAL", &[self.builder.bool(form.is_directional)]);
                code.set("LIGHT_POSITION", &position.values());
                code.set("LIGHT_DIRECTION", &direction.values());
                code.set("LIGHT_COLOR", &color.values());
                code.set("LIGHT_ENERGY", &[own[3].value]);
                code.set("SHADOW_MODULATE", &self.constant([1.0; 4]).values());
                code.run(
                    "light",
                    &[("NORMAL", &surface.normal.values()), ("LIGHT", &self.constant([0.0; 4]).values())],
                )?;
                code.get("LIGHT", self.constant([0.0; 4]))
            } else {
                let incoming = if form.is_directional { rgb(color) } else { rgb(color) * own[3] };
                with_alpha(incoming * self.reflected(surface, direction, rgb(base)), color[3])
            };
        Ok(light.map(|part| reaches.greater(0.0).select(part, 0.0)))
    }

    /// Lambert's law, and a Blinn-Phong highlight where there is a specular map.
    fn reflected(
        self,
        surface: Surface<'a>,
        direction: Vector<'a, 3>,
        albedo: Vector<'a, 3>,
    ) -> Vector<'a, 3> {
        if !self.has_normals() {
            return albedo;
        }
        let facing = surface.normal.dot(direction).max(0.0);
        if !self.recipe.has_specular && !self.uses("SPECULAR_SHININESS") {
            return albedo * facing;
        }
        let halfway = (direction + self.constant([0.0, 0.0, 1.0])).normalize();
        let exponent = (15.0 * surface.shine[3] + 1.0).exp2() * 0.25;
        let lobe = surface.normal.dot(halfway).max(0.0).pow(exponent) * (exponent + 8.0) / (8.0 * PI);
        albedo * facing + rgb(surface.shine) * (lobe / (4.0 * surface.normal[2].max(0.0) * facing).max(0.75))
    }
}
