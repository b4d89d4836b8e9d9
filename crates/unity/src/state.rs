//! ShaderLab's commands as the state of a draw.

use shadeloom_frame::{
    Blend, BlendFactor, BlendOperation, BlendPart, Compare, Cull, State, Stencil, StencilOperation, Winding,
};
use shadeloom_source::Diagnostic;

use crate::material::Material;
use crate::pragmas::{Surface, Transparency};
use crate::shaderlab::{
    BLEND_FACTORS, BLEND_OPERATIONS, Channels, Command, Commands, Face, Operand, unsupported,
};

// In the order of Unity's enums.
const CULL_MODES: [Cull; 3] = [Cull::None, Cull::Front, Cull::Back];
const COMPARISONS: [Compare; 9] = {
    use Compare::*;
    [Always, Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always]
};
#[rustfmt::skip]
const FACTORS: [BlendFactor; 11] = {
    use BlendFactor::*;
    [
        Zero, One, Destination, Source, OneMinusDestination, SourceAlpha, OneMinusSource, DestinationAlpha,
        OneMinusDestinationAlpha, SourceAlphaSaturated, OneMinusSourceAlpha,
    ]
};
const OPERATIONS: [BlendOperation; 5] = {
    use BlendOperation::*;
    [Add, Subtract, ReverseSubtract, Min, Max]
};
const STENCIL_OPERATIONS: [StencilOperation; 8] = {
    use StencilOperation::*;
    [Keep, Zero, Replace, IncrementClamp, DecrementClamp, Invert, IncrementWrap, DecrementWrap]
};
const REPLACE: BlendPart = BlendPart::add(BlendFactor::One, BlendFactor::Zero);

/// A pass's commands, with the material's values for the properties that they name.
#[derive(Clone, Copy)]
pub struct PassState<'a> {
    pub commands: &'a Commands,
    pub material: &'a Material,
}

/// The commands that a surface shader's options stand for.
pub fn of_surface(surface: &Surface) -> Commands {
    let [source, destination] = match surface.transparency() {
        Transparency::Opaque => return Commands::new(),
        Transparency::Fade => ["SrcAlpha", "OneMinusSrcAlpha"],
        Transparency::Premultiplied => ["One", "OneMinusSrcAlpha"],
        Transparency::Additive => ["One", "One"],
    }
    .map(|factor| BLEND_FACTORS.iter().take_while(|&&other| other != factor).count() as f32);
    let blend = [Channels::Color, Channels::Alpha].into_iter().flat_map(|channels| {
        [(Command::BlendSource(channels), source), (Command::BlendDestination(channels), destination)]
    });
    let rest = [(Command::ZWrite, 0.0), (Command::ColorMask, f32::from(0b1110_u8))];
    blend.chain(rest).map(|(command, number)| (command, Operand::Number(number))).collect()
}

/// Whether any value of the properties could make the pass blend.
pub fn can_blend(commands: &Commands) -> bool {
    let differs =
        |command, default| commands.get(&command).is_some_and(|operand| *operand != Operand::Number(default));
    [Channels::Color, Channels::Alpha].into_iter().any(|channels| {
        differs(Command::BlendSource(channels), 1.0)
            || differs(Command::BlendDestination(channels), 0.0)
            || differs(Command::BlendOperation(channels), 0.0)
    })
}

pub fn can_use_stencil(commands: &Commands) -> bool {
    commands.keys().any(|command| {
        matches!(command, Command::StencilTest(_) | Command::StencilPass(_) | Command::StencilDepthFail(_))
    })
}

impl PassState<'_> {
    pub fn number(&self, command: Command, default: f32) -> f32 {
        match self.commands.get(&command) {
            Some(Operand::Number(number)) => *number,
            Some(Operand::Property(name)) => self.material.number(name).unwrap_or_else(|| scene_value(name)),
            None => default,
        }
    }

    fn choice<T: Copy>(&self, command: Command, default: u8, choices: &[T]) -> Result<T, Diagnostic> {
        let number = self.number(command, default.into());
        choices.get(number as usize).copied().ok_or_else(|| {
            match (command, BLEND_OPERATIONS.get(number as usize)) {
                (Command::BlendOperation(_), Some(name)) => unsupported(format!("`BlendOp {name}` is")),
                _ => Diagnostic::error(
                    "bad-value",
                    format!("{number} is not a value that {command:?} can have"),
                ),
            }
        })
    }

    /// One state, or one for each face where their stencil settings differ.
    pub fn states(&self) -> Result<Vec<State>, Diagnostic> {
        if self.number(Command::Conservative, 0.0) != 0.0 {
            return Err(unsupported("conservative rasterisation is"));
        }
        let (color, alpha) = (self.blend_part(Channels::Color)?, self.blend_part(Channels::Alpha)?);
        let mask = self.number(Command::ColorMask, 15.0) as u32;
        let state = State {
            front: Winding::Clockwise,
            cull: self.choice(Command::Cull, 2, &CULL_MODES)?,
            depth_test: self.choice(Command::ZTest, 4, &COMPARISONS)?,
            depth_write: self.number(Command::ZWrite, 1.0) != 0.0,
            depth_clamp: self.number(Command::ZClip, 1.0) == 0.0,
            blend: ([color, alpha] != [REPLACE; 2]).then_some(Blend { color, alpha }),
            color_write: [8, 4, 2, 1].map(|bit| mask & bit != 0),
            ..State::default()
        };
        let (front, back) = (self.stencil(Face::Front)?, self.stencil(Face::Back)?);
        let with = |cull, stencil| State { cull, stencil, ..state };
        Ok(match state.cull {
            Cull::None if front != back => vec![with(Cull::Front, back), with(Cull::Back, front)],
            Cull::Front => vec![with(Cull::Front, back)],
            cull => vec![with(cull, front)],
        })
    }

    fn blend_part(&self, channels: Channels) -> Result<BlendPart, Diagnostic> {
        Ok(BlendPart {
            source: self.choice(Command::BlendSource(channels), 1, &FACTORS)?,
            destination: self.choice(Command::BlendDestination(channels), 0, &FACTORS)?,
            operation: self.choice(Command::BlendOperation(channels), 0, &OPERATIONS)?,
        })
    }

    fn stencil(&self, face: Face) -> Result<Option<Stencil>, Diagnostic> {
        let stencil = Stencil {
            reference: self.number(Command::StencilReference, 0.0) as u8,
            test: self.choice(Command::StencilTest(face), 8, &COMPARISONS)?,
            read_mask: self.number(Command::StencilReadMask, 255.0) as u8,
            write_mask: self.number(Command::StencilWriteMask, 255.0) as u8,
            on_pass: self.choice(Command::StencilPass(face), 0, &STENCIL_OPERATIONS)?,
            on_fail: self.choice(Command::StencilFail(face), 0, &STENCIL_OPERATIONS)?,
            on_depth_fail: self.choice(Command::StencilDepthFail(face), 0, &STENCIL_OPERATIONS)?,
        };
        let is_disabled = self.number(Command::StencilTest(face), 8.0) == 0.0;
        let is_idle = stencil.test == Compare::Always
            && [stencil.on_pass, stencil.on_depth_fail] == [StencilOperation::Keep; 2];
        Ok((!is_disabled && !is_idle).then_some(stencil))
    }
}

/// For a command that names something other than a property.
fn scene_value(name: &str) -> f32 {
    if name == "unity_GUIZTestMode" { 4.0 } else { 0.0 }
}
