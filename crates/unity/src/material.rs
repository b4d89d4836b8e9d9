//! The values of a shader's properties, and of the uniforms that a script would set.

use rustc_hash::FxHashMap;
use shadeloom_lang::hlsl;
use shadeloom_lang::tree::{GlobalId, Module, Scalar, Storage};
use shadeloom_scene::{Parameter, ParameterKind, Setting};

use crate::shaderlab::{
    Attribute, BLEND_FACTORS, BLEND_OPERATIONS, COMPARISONS, CULL_MODES, Property, PropertyKind,
    STENCIL_OPERATIONS,
};

#[derive(Default)]
pub struct Material {
    pub parameters: Vec<Parameter>,
    places: FxHashMap<String, usize>,
    /// For each property that switches keywords: its name, and the keyword of each of its values.
    switches: Vec<(String, Vec<Option<String>>)>,
}

impl Material {
    pub fn new(properties: &[Property]) -> Self {
        let (mut material, mut group) = (Self::default(), None);
        for property in properties {
            group = property.attribute("Header").map(|header| header.arguments.join(", ")).or(group);
            let (kind, default) = kind_and_default(property);
            material.add(Parameter {
                name: property.name.clone(),
                type_name: property.type_name.clone(),
                kind,
                value: default.clone(),
                default,
                group: group.clone(),
                documentation: Some(property.label.clone()).filter(|label| !label.is_empty()),
            });
            material.switches.extend(keywords(property).map(|keywords| (property.name.clone(), keywords)));
        }
        material
    }

    fn add(&mut self, parameter: Parameter) {
        if !self.places.contains_key(&parameter.name) {
            self.places.insert(parameter.name.clone(), self.parameters.len());
            self.parameters.push(parameter);
        }
    }

    /// Offers the uniforms of `module` that are neither properties nor given by the engine.
    pub fn add_script_values(&mut self, module: &Module, is_given: impl Fn(&str) -> bool) {
        for (global, id) in module.globals.iter().zip(0..) {
            let is_users = !module.sources[global.span.source as usize].is_built_in();
            let is_value =
                matches!(global.storage, Storage::Uniform(_)) && !hlsl::is_sampler_state(&global.ty);
            if is_users && is_value && !is_given(&global.name) {
                let mut parameter = shadeloom_lower::parameter(module, GlobalId(id));
                if let Some(numbers) = implied_value(&global.name) {
                    parameter.kind = ParameterKind::Numbers { scalar: Scalar::Float, count: 4 };
                    parameter.default = Setting::Numbers(numbers.into());
                }
                let (type_name, value) = (hlsl::type_name(&global.ty), parameter.default.clone());
                self.add(Parameter { type_name, value, group: Some("Set by scripts".into()), ..parameter });
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.places.get(name).map(|&place| &self.parameters[place])
    }

    pub fn set(&mut self, name: &str, value: &Setting) {
        if let Some(&place) = self.places.get(name) {
            self.parameters[place].value = value.clone();
        }
    }

    /// Empty for a texture, and for a name that has no value.
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.get(name)
            .map(|parameter| parameter.value.numbers())
            .or(implied_value(name).map(Vec::from))
            .unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<f32> {
        self.numbers(name).first().map(|&number| number as f32)
    }

    /// The keywords that the properties' values turn on.
    pub fn keywords(&self) -> Vec<String> {
        let chosen = |(name, keywords): &(String, Vec<Option<String>>)| {
            let value = self.number(name)?;
            let is_toggle = keywords.contains(&None);
            keywords.get(if is_toggle { usize::from(value != 0.0) } else { value as usize })?.clone()
        };
        self.switches.iter().filter_map(chosen).collect()
    }
}

/// A texture's tiling and offset, and how its colours are decoded.
fn implied_value(name: &str) -> Option<[f64; 4]> {
    (name.ends_with("_ST") || name.ends_with("_HDR")).then_some([1.0, 1.0, 0.0, 0.0])
}

fn kind_and_default(property: &Property) -> (ParameterKind, Setting) {
    let numbers = |scalar, count| ParameterKind::Numbers { scalar, count };
    let one = |kind, default: f32| (drawer(property).unwrap_or(kind), Setting::Numbers(vec![default.into()]));
    match property.kind {
        PropertyKind::Float(default) => one(numbers(Scalar::Float, 1), default),
        PropertyKind::Integer(default) => one(numbers(Scalar::Int, 1), default),
        PropertyKind::Range { min, max, default } => {
            let scalar = if property.attribute("IntRange").is_some() { Scalar::Int } else { Scalar::Float };
            let (min, max) = (min.min(max).into(), min.max(max).into());
            one(ParameterKind::Range { scalar, min, max, step: None }, default)
        }
        PropertyKind::Color(color) => (ParameterKind::Color { has_alpha: true }, Setting::Color(color)),
        PropertyKind::Vector(vector) => {
            (numbers(Scalar::Float, 4), Setting::Numbers(vector.map(f64::from).into()))
        }
        PropertyKind::Texture { dimension, .. } => (ParameterKind::Texture(dimension), Setting::OwnTexture),
    }
}

/// The kind that an attribute gives a number.
fn drawer(property: &Property) -> Option<ParameterKind> {
    let counted = |labels: &[&str]| labels.iter().map(ToString::to_string).zip(0..).collect();
    property.attributes.iter().find_map(|Attribute { name, arguments }| {
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        Some(ParameterKind::Choice(match (name.trim_start_matches("Material"), &arguments[..]) {
            ("Toggle" | "ToggleOff" | "ToggleUI", _) => {
                return Some(ParameterKind::Numbers { scalar: Scalar::Bool, count: 1 });
            }
            ("KeywordEnum", labels) => counted(labels),
            ("Enum", [engine_enum]) => counted(match engine_enum.rsplit('.').next()? {
                "CullMode" => CULL_MODES,
                "CompareFunction" => COMPARISONS,
                "BlendMode" => BLEND_FACTORS,
                "BlendOp" => BLEND_OPERATIONS,
                "StencilOp" => STENCIL_OPERATIONS,
                _ => return None,
            }),
            ("Enum", pairs) => {
                let pair = |[label, value]: &[&str; 2]| Some((label.to_string(), value.parse().ok()?));
                pairs.as_chunks().0.iter().map(pair).collect::<Option<_>>()?
            }
            _ => return None,
        }))
    })
}

/// The keyword, if any, for each value of a toggle or keyword enum.
fn keywords(property: &Property) -> Option<Vec<Option<String>>> {
    let suffixed = |suffix: &str| format!("{}_{}", property.name, suffix.replace(' ', "_")).to_uppercase();
    property.attributes.iter().find_map(|Attribute { name, arguments }| {
        let given_or = |suffix| Some(arguments.first().cloned().unwrap_or_else(|| suffixed(suffix)));
        match name.trim_start_matches("Material") {
            "Toggle" => Some(vec![None, given_or("ON")]),
            "ToggleOff" => Some(vec![given_or("OFF"), None]),
            "KeywordEnum" => Some(arguments.iter().map(|label| Some(suffixed(label))).collect()),
            _ => None,
        }
    })
}
