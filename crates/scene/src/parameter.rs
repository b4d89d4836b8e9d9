use std::fmt;
use std::path::PathBuf;

use shadeloom_frame::Dimension;
use shadeloom_lang::tree::Scalar;
use shadeloom_source::Diagnostic;

/// Something that the user can set: a uniform, or a Unity property.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// As the source spells it: `vec3`, `Range`.
    pub type_name: String,
    pub kind: ParameterKind,
    pub value: Setting,
    /// What the shader gives it when nothing else does.
    pub default: Setting,
    pub group: Option<String>,
    pub documentation: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    /// A scalar, vector, matrix (column by column) or array of them, flattened.
    Numbers {
        scalar: Scalar,
        count: usize,
    },
    Range {
        scalar: Scalar,
        min: f64,
        max: f64,
        step: Option<f64>,
    },
    /// Labels and their values.
    Choice(Vec<(String, i32)>),
    Color {
        has_alpha: bool,
    },
    Texture(Dimension),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// As the shader reads them. A bool is 0 or 1.
    Numbers(Vec<f64>),
    /// sRGB, as a colour picker shows it. The engine converts it as it would its own colours.
    Color([f32; 4]),
    Image(PathBuf),
    /// The texture that the input itself gives, or the engine's default.
    OwnTexture,
}

impl Parameter {
    /// Reads a value as `--set` writes it.
    pub fn parse(&self, text: &str) -> Result<Setting, Diagnostic> {
        if let ParameterKind::Texture(_) = self.kind {
            return Ok(Setting::Image(text.into()));
        }
        let text = text.trim();
        let value = if let Some(value) = self.labelled(text) {
            Some(Setting::Numbers(vec![value.into()]))
        } else if let Some(digits) = text.strip_prefix('#') {
            parse_hex_color(digits).map(Setting::Color)
        } else {
            text.split(',').map(parse_number).collect::<Option<_>>().map(Setting::Numbers)
        };
        self.accept(value.ok_or_else(|| self.refusal(&text))?)
    }

    fn labelled(&self, text: &str) -> Option<i32> {
        let ParameterKind::Choice(labels) = &self.kind else { return None };
        let exact = labels.iter().find(|(label, _)| label == text);
        exact
            .or_else(|| labels.iter().find(|(label, _)| label.to_lowercase() == text.to_lowercase()))
            .map(|found| found.1)
    }

    /// Gives `value` in the form that a scene takes for this parameter, or says why it does not fit.
    ///
    /// A colour comes out as `Color`. Other numeric kinds come out as the right count of `Numbers`, or as
    /// `Color` if one was given for three or four floats. One number fills a vector.
    pub fn accept(&self, value: Setting) -> Result<Setting, Diagnostic> {
        use {ParameterKind as Kind, Setting::*};
        let accepted = match (&self.kind, &value) {
            (Kind::Texture(_), Image(_) | OwnTexture) => Some(value.clone()),
            (Kind::Color { .. } | Kind::Numbers { scalar: Scalar::Float, count: 3 | 4 }, Color(_)) => {
                Some(value.clone())
            }
            (Kind::Color { .. }, Numbers(numbers)) => match numbers[..] {
                [gray] => Some([gray, gray, gray, 1.0]),
                [r, g, b] => Some([r, g, b, 1.0]),
                [r, g, b, a] => Some([r, g, b, a]),
                _ => None,
            }
            .map(|color| Color(color.map(|part| part as f32))),
            (&Kind::Numbers { scalar, count }, Numbers(numbers)) => fit(numbers, scalar, count),
            (&Kind::Range { scalar, .. }, Numbers(numbers)) => fit(numbers, scalar, 1),
            (Kind::Choice(_), Numbers(numbers)) => fit(numbers, Scalar::Int, 1),
            _ => None,
        };
        accepted.ok_or_else(|| self.refusal(&value))
    }

    fn refusal(&self, given: &dyn fmt::Display) -> Diagnostic {
        let one = |scalar: &Scalar| match scalar {
            Scalar::Bool => "`true` or `false`",
            Scalar::Int => "a whole number",
            Scalar::Uint => "a whole number from 0 up",
            Scalar::Float => "a number",
        };
        let wanted = match &self.kind {
            ParameterKind::Numbers { scalar, count: 1 } | ParameterKind::Range { scalar, .. } => {
                one(scalar).into()
            }
            ParameterKind::Numbers { scalar, count } => {
                format!("{count} values with commas between, each {}", one(scalar))
            }
            ParameterKind::Choice(labels) => {
                let labels: Vec<_> = labels.iter().map(|(label, _)| format!("`{label}`")).collect();
                format!("a whole number or one of {}", labels.join(", "))
            }
            ParameterKind::Color { .. } => "a colour such as `#ff8000` or `1,0.5,0`".into(),
            ParameterKind::Texture(_) => "an image file".into(),
        };
        Diagnostic::error("bad-value", format!("`{}` takes {wanted}, not `{given}`", self.name))
    }
}

fn fit(numbers: &[f64], scalar: Scalar, count: usize) -> Option<Setting> {
    let is_fitting = |&number: &f64| match scalar {
        Scalar::Bool => number == 0.0 || number == 1.0,
        Scalar::Int => f64::from(number as i32) == number,
        Scalar::Uint => f64::from(number as u32) == number,
        Scalar::Float => (number as f32).is_finite(),
    };
    let numbers = if numbers.len() == 1 && count <= 4 { numbers.repeat(count) } else { numbers.to_vec() };
    (numbers.len() == count && numbers.iter().all(is_fitting)).then_some(Setting::Numbers(numbers))
}

fn parse_number(text: &str) -> Option<f64> {
    match text.trim().to_lowercase().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        digits => digits.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

fn parse_hex_color(text: &str) -> Option<[f32; 4]> {
    let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let levels: Vec<u32> = match digits.len() {
        3 | 4 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return None,
    };
    Some([0, 1, 2, 3].map(|channel| levels.get(channel).map_or(1.0, |&level| level as f32 / 255.0)))
}

/// As `--set` writes it.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shortest = |&number: &f64| {
            if number.fract() == 0.0 { number.to_string() } else { (number as f32).to_string() }
        };
        match self {
            Self::Numbers(numbers) => {
                f.write_str(&numbers.iter().map(shortest).collect::<Vec<_>>().join(","))
            }
            Self::Color(color) => f.write_str(&color.map(|part| part.to_string()).join(",")),
            Self::Image(path) => write!(f, "{}", path.display()),
            Self::OwnTexture => f.write_str("(its own)"),
        }
    }
}

impl Setting {
    /// Its numbers, a colour's left unconverted. A texture has none.
    pub fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Numbers(numbers) => numbers.clone(),
            Self::Color(color) => color.map(f64::from).into(),
            Self::Image(_) | Self::OwnTexture => Vec::new(),
        }
    }
}
