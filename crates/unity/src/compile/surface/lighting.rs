use shadeloom_ir::{Value, Vector};
use shadeloom_lang::tree::{FunctionId, Type};
use shadeloom_lower::Invocation;

use super::vertex::Point;
use super::{Driver, extended};
use crate::compile::record::{Record, floats};
use crate::compile::{Result, function};
use crate::pragmas::Named;

const FORMS: &str = "(SurfaceOutput s, half3 lightDir, [half3 viewDir,] half atten) or (SurfaceOutput s, [half3 viewDir,] UnityGI gi)";

impl<'a> Driver<'a> {
    /// The colour that the lighting model gives, ambient light included.
    pub fn light(
        &self,
        invocation: &mut Invocation<'_>,
        point: &Point<'a>,
        output: &Record<'a>,
    ) -> Result<Vector<'a, 4>> {
        let builder = &self.stages.builders.fragment;
        let model = function(self.module, &self.surface.lighting)?;
        let types = self.parameter_types(model);
        let helper = self.helper("shadeloom_Surroundings");
        let place =
            self.call(invocation, helper, &[&point.position.values(), &point.screen_position.values()])?.0;
        let place = Record::new(builder, &self.module[helper].result, &place);

        let to_light = self.stages.inputs.vector::<3>(builder, "_WorldSpaceLightPos0");
        let to_eye =
            if self.surface.has("halfasview") { (point.to_eye + to_light).normalize() } else { point.to_eye };
        let (surface, to_light, to_eye) = (&output.values[..], &to_light.values()[..], &to_eye.values()[..]);
        let is_for_output = types.first() == Some(&self.parameter_type(self.function, 1));
        let takes_gi =
            matches!(types.last(), Some(Type::Struct(definition)) if &*definition.name == "UnityGI");
        let last = if takes_gi {
            self.arriving_light(invocation, output, &place)?
        } else {
            place.vector::<2>("atten").values().into()
        };
        let arguments: &[&[Value]] = match (types.len(), takes_gi) {
            _ if !is_for_output => return Err(self.mismatch(model)),
            (2, true) => &[surface, &last],
            (3, true) => &[surface, to_eye, &last],
            (3, false) => &[surface, to_light, &last],
            (4, false) => &[surface, to_light, to_eye, &last],
            _ => return Err(self.wrong_form(model, FORMS)),
        };
        let direct = floats(builder, &self.call(invocation, model, arguments)?.0);
        if takes_gi || self.surface.has("noambient") {
            return Ok(direct);
        }
        let ambient = self
            .call(invocation, self.helper("shadeloom_Ambient"), &[&output.vector::<3>("Normal").values()])?
            .0;
        Ok(direct + extended(output.vector("Albedo") * floats(builder, &ambient), 0.0))
    }

    /// The `UnityGI` that the model's `_GI` function makes.
    fn arriving_light(
        &self,
        invocation: &mut Invocation<'_>,
        output: &Record<'a>,
        place: &Record<'a>,
    ) -> Result<Vec<Value>> {
        let lighting = &self.surface.lighting;
        let id = function(self.module, &Named { name: format!("{}_GI", lighting.name), ..lighting.clone() })?;
        if self.module[id].parameters.len() != 3 {
            return Err(self.wrong_form(id, "(SurfaceOutput s, UnityGIInput data, inout UnityGI gi)"));
        }
        let light = place.get("light").unwrap_or_default();
        Ok(self.call(invocation, id, &[&output.values, &place.values, light])?.1.remove(2))
    }

    fn helper(&self, name: &str) -> FunctionId {
        self.module.function_named(name).expect("Surface.cginc defines it")
    }

    fn mismatch(&self, model: FunctionId) -> shadeloom_source::Diagnostic {
        let wanted = self
            .parameter_types(model)
            .first()
            .map_or("SurfaceOutput".into(), |ty| shadeloom_lang::hlsl::type_name(ty));
        self.wrong_form(
            self.function,
            &format!("(Input IN, inout {wanted} o), as `{}` does", self.module[model].name),
        )
    }
}
