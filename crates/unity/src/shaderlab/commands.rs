//! Render state commands. In each table, a word's place is its value in Unity's enum.

use super::scanner::{Parsed, Scanner};
use super::{Channels, Command, Commands, Face, Operand};

type Settings = Vec<(Command, Operand)>;

pub const CULL_MODES: &[&str] = &["Off", "Front", "Back"];
pub const COMPARISONS: &[&str] =
    &["Off", "Never", "Less", "Equal", "LEqual", "Greater", "NotEqual", "GEqual", "Always"];
pub const BLEND_FACTORS: &[&str] = &[
    "Zero",
    "One",
    "DstColor",
    "SrcColor",
    "OneMinusDstColor",
    "SrcAlpha",
    "OneMinusSrcColor",
    "DstAlpha",
    "OneMinusDstAlpha",
    "SrcAlphaSaturate",
    "OneMinusSrcAlpha",
];
#[rustfmt::skip]
pub const BLEND_OPERATIONS: &[&str] = &[
    "Add", "Sub", "RevSub", "Min", "Max", "LogicalClear", "LogicalSet", "LogicalCopy", "LogicalCopyInverted",
    "LogicalNoop", "LogicalInvert", "LogicalAnd", "LogicalNand", "LogicalOr", "LogicalNor", "LogicalXor",
    "LogicalEquiv", "LogicalAndReverse", "LogicalAndInverted", "LogicalOrReverse", "LogicalOrInverted",
    "Multiply", "Screen", "Overlay", "Darken", "Lighten", "ColorDodge", "ColorBurn", "HardLight", "SoftLight",
    "Difference", "Exclusion", "HSLHue", "HSLSaturation", "HSLColor", "HSLLuminosity",
];
pub const STENCIL_OPERATIONS: &[&str] =
    &["Keep", "Zero", "Replace", "IncrSat", "DecrSat", "Invert", "IncrWrap", "DecrWrap"];
const SWITCHES: &[&str] = &["Off", "On"];
const NUMBERS: &[&str] = &[];

pub const NAMES: [&str; 11] = [
    "Cull",
    "ZWrite",
    "ZTest",
    "ZClip",
    "AlphaToMask",
    "ColorMask",
    "Offset",
    "Blend",
    "BlendOp",
    "Stencil",
    "Tags",
];

impl Scanner<'_> {
    /// Reads the rest of the command whose lower-case name was just read. False if there is none such.
    pub fn command(&mut self, name: &str, commands: &mut Commands) -> Parsed<bool> {
        let single = |scanner: &mut Self, command, words| Ok(vec![(command, scanner.operand(words)?)]);
        let settings: Parsed<Vec<_>> = match name {
            "cull" => single(self, Command::Cull, CULL_MODES),
            "zwrite" => single(self, Command::ZWrite, SWITCHES),
            "ztest" => single(self, Command::ZTest, COMPARISONS),
            "zclip" => single(self, Command::ZClip, SWITCHES),
            "alphatomask" => single(self, Command::AlphaToMask, SWITCHES),
            "conservative" => single(self, Command::Conservative, SWITCHES),
            "colormask" => self.color_mask(),
            "offset" => self.offset(),
            "blend" => self.for_first_target(Self::blend),
            "blendop" => self.for_first_target(Self::blend_operation),
            "stencil" => self.stencil(),
            _ => return self.fixed_function_command(name),
        };
        commands.extend(settings?);
        Ok(true)
    }

    /// Unity ignores these in a pass that has a program.
    fn fixed_function_command(&mut self, name: &str) -> Parsed<bool> {
        match name {
            "material" | "fog" | "bindchannels" | "packagerequirements" => self.skip_block()?,
            "lighting" | "separatespecular" => drop(self.operand(SWITCHES)?),
            "colormaterial" => drop(self.word("a colour mode")?),
            "color" if self.is_at('(') => drop(self.vector()?),
            "color" => drop(self.operand(NUMBERS)?),
            "settexture" => {
                self.operand(NUMBERS)?;
                if self.is_at('{') {
                    self.skip_block()?;
                }
            }
            "alphatest" => {
                self.operand(COMPARISONS)?;
                if self.is_at_number() || self.is_at('[') {
                    self.operand(NUMBERS)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn operand(&mut self, words: &[&str]) -> Parsed<Operand> {
        if self.eat('[') {
            return Ok(Operand::Property(self.text_until(']')?.trim().to_owned()));
        }
        if words.is_empty() || self.is_at_number() {
            return self.number().map(Operand::Number);
        }
        let written = self.peek_word();
        let word = match written.to_lowercase().as_str() {
            "true" => "On",
            "false" | "disabled" => "Off",
            _ => written,
        };
        let Some(place) = words.iter().position(|known| known.eq_ignore_ascii_case(word)) else {
            let choices = format!("one of {}", words[..words.len().min(11)].join(", "));
            return Err(self.expected(&choices).suggesting(word, words.iter().copied()));
        };
        self.eat_keyword(written);
        Ok(Operand::Number(place as f32))
    }

    /// Only the first colour target is drawn, so a command that names another is dropped.
    fn for_first_target(&mut self, read: impl FnOnce(&mut Self) -> Parsed<Settings>) -> Parsed<Settings> {
        let is_first = !self.is_at_number() || self.number()? == 0.0;
        let settings = read(self)?;
        Ok(if is_first { settings } else { Settings::default() })
    }

    fn color_mask(&mut self) -> Parsed<Settings> {
        let letters = self.peek_word();
        let bits: Option<Vec<_>> = letters.to_lowercase().chars().map(|letter| "abgr".find(letter)).collect();
        let mask = match bits.filter(|bits| !bits.is_empty()) {
            Some(bits) => {
                self.eat_keyword(letters);
                Operand::Number(bits.iter().fold(0_u8, |mask, bit| mask | 1 << bit).into())
            }
            None if self.is_at_number() || self.is_at('[') => self.operand(NUMBERS)?,
            None => return Err(self.expected("`0` or some of the letters RGBA")),
        };
        self.for_first_target(|_| Ok(vec![(Command::ColorMask, mask)]))
    }

    fn offset(&mut self) -> Parsed<Settings> {
        let factor = self.operand(NUMBERS)?;
        self.expect(',')?;
        Ok(vec![(Command::OffsetFactor, factor), (Command::OffsetUnits, self.operand(NUMBERS)?)])
    }

    fn blend(&mut self) -> Parsed<Settings> {
        let factors = |scanner: &mut Self| -> Parsed<_> {
            Ok([scanner.operand(BLEND_FACTORS)?, scanner.operand(BLEND_FACTORS)?])
        };
        let color = if self.eat_keyword("off") { [1.0, 0.0].map(Operand::Number) } else { factors(self)? };
        let alpha = if self.eat(',') { factors(self)? } else { color.clone() };
        let commands = [Channels::Color, Channels::Alpha]
            .map(|channels| [Command::BlendSource(channels), Command::BlendDestination(channels)]);
        Ok(commands.into_iter().flatten().zip(color.into_iter().chain(alpha)).collect())
    }

    fn blend_operation(&mut self) -> Parsed<Settings> {
        let color = self.operand(BLEND_OPERATIONS)?;
        let alpha = if self.eat(',') { self.operand(BLEND_OPERATIONS)? } else { color.clone() };
        Ok(vec![
            (Command::BlendOperation(Channels::Color), color),
            (Command::BlendOperation(Channels::Alpha), alpha),
        ])
    }

    fn stencil(&mut self) -> Parsed<Settings> {
        self.expect('{')?;
        let mut settings = Vec::new();
        while !self.eat('}') {
            let written = self.word("a stencil setting or `}`")?;
            let name = written.to_lowercase();
            let (stem, faces) = match (name.strip_suffix("front"), name.strip_suffix("back")) {
                (Some(stem), _) => (stem, &[Face::Front][..]),
                (_, Some(stem)) => (stem, &[Face::Back][..]),
                _ => (name.as_str(), &[Face::Front, Face::Back][..]),
            };
            let (command, words): (fn(Face) -> Command, _) = match stem {
                "ref" => (|_| Command::StencilReference, NUMBERS),
                "readmask" => (|_| Command::StencilReadMask, NUMBERS),
                "writemask" => (|_| Command::StencilWriteMask, NUMBERS),
                "comp" => (Command::StencilTest, COMPARISONS),
                "pass" => (Command::StencilPass, STENCIL_OPERATIONS),
                "fail" => (Command::StencilFail, STENCIL_OPERATIONS),
                "zfail" => (Command::StencilDepthFail, STENCIL_OPERATIONS),
                _ => return Err(self.error(format!("`{written}` is not a stencil setting"))),
            };
            let operand = self.operand(words)?;
            settings.extend(faces.iter().map(|&face| (command(face), operand.clone())));
        }
        Ok(settings)
    }
}
