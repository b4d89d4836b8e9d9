//! What a sampler reads, and how.

use std::collections::HashMap;
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadeloom_assets::{Bitmap, layered_texture};
use shadeloom_frame::{Dimension, Filter, Sampler, Texture, Wrap};
use shadeloom_lang::tree::Scalar;
use shadeloom_scene::{Parameter, ParameterKind, Setting};
use shadeloom_source::{Diagnostic, find_file};

use crate::folder_of;
use crate::uniforms::parameter;

pub const FILTERS: [(&str, Sampler); 3] =
    [("nearest", Sampler::NEAREST), ("linear", Sampler::LINEAR), ("mipmap", Sampler::TRILINEAR)];
pub const WRAPS: [(&str, Wrap); 3] =
    [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Feed {
    #[default]
    Nothing,
    /// As `Nothing`, where the input asks for this, which is not at hand.
    Absent(String),
    File(PathBuf),
    /// The colours of the pass at this place in the plan.
    Pass(usize),
    Depth(usize),
}

impl Feed {
    /// The image that a comment in `shader` names.
    pub fn beside(shader: &Path, name: &str) -> Self {
        let absent = || Self::Absent(format!("the file {name}, which is not beside the shader"));
        find_file(folder_of(shader), name).map_or_else(absent, Self::File)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub feed: Feed,
    pub sampler: Sampler,
    /// Whether v = 0 is an image's bottom row.
    pub is_flipped: bool,
    /// Whether the feed is only the usual one, where the input does not say.
    pub is_guess: bool,
}

impl Channel {
    /// Bilinear. An image repeats, and a pass is clamped.
    pub fn new(feed: Feed) -> Self {
        let wrap = if matches!(feed, Feed::Pass(_) | Feed::Depth(_)) { Wrap::Clamp } else { Wrap::Repeat };
        let filter = if matches!(feed, Feed::Depth(_)) { Filter::Nearest } else { Filter::Linear };
        Self { feed, sampler: Sampler { wrap, filter, ..Sampler::LINEAR }, is_flipped: true, is_guess: false }
    }

    pub fn set_filter(&mut self, Sampler { filter, mipmaps, .. }: Sampler) {
        self.sampler = Sampler { filter, mipmaps, ..self.sampler };
    }

    /// The sampler `name`, then `name.filter`, `name.wrap` and `name.flip`.
    pub fn parameters(&self, name: &str, dimension: Dimension) -> [Parameter; 4] {
        let Sampler { filter, mipmaps, wrap, .. } = self.sampler;
        let choice = |option: &str, labels: [&str; 3], chosen: Option<usize>| {
            let kind = ParameterKind::Choice(labels.into_iter().map(str::to_owned).zip(0..).collect());
            parameter(
                format!("{name}.{option}"),
                "int",
                kind,
                Setting::Numbers(vec![chosen.unwrap_or(0) as f64]),
            )
        };
        let flip = ParameterKind::Numbers { scalar: Scalar::Bool, count: 1 };
        let mut all = [
            parameter(name.to_owned(), "sampler", ParameterKind::Texture(dimension), Setting::OwnTexture),
            choice(
                "filter",
                FILTERS.map(|(label, _)| label),
                FILTERS.iter().position(|(_, known)| (known.filter, known.mipmaps) == (filter, mipmaps)),
            ),
            choice("wrap", WRAPS.map(|(label, _)| label), WRAPS.iter().position(|&(_, known)| known == wrap)),
            parameter(
                format!("{name}.flip"),
                "bool",
                flip,
                Setting::Numbers(vec![u8::from(self.is_flipped).into()]),
            ),
        ];
        all.iter_mut().for_each(|parameter| parameter.group = Some("Textures".into()));
        all
    }

    /// Applies the values that have been set for its filter, wrap and flip.
    pub fn adjust(&mut self, number: impl Fn(&str) -> Option<f64>) {
        if let Some(&(_, filter)) = number("filter").and_then(|chosen| FILTERS.get(chosen as usize)) {
            self.set_filter(filter);
        }
        if let Some(&(_, wrap)) = number("wrap").and_then(|chosen| WRAPS.get(chosen as usize)) {
            self.sampler.wrap = wrap;
        }
        self.is_flipped = number("flip").map_or(self.is_flipped, |flip| flip != 0.0);
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Request {
    file: Option<PathBuf>,
    dimension: Dimension,
    is_flipped: bool,
    has_mipmaps: bool,
}

/// Each image, read once for each way it is used.
#[derive(Default)]
pub struct Textures(HashMap<Request, Arc<Texture>>);

impl Textures {
    /// Opaque black, as in a browser, unless the channel has a file.
    pub fn get(&mut self, channel: &Channel, dimension: Dimension) -> Result<Arc<Texture>, Diagnostic> {
        let file = if let Feed::File(path) = &channel.feed { Some(path.clone()) } else { None };
        let request = Request {
            file,
            dimension,
            is_flipped: channel.is_flipped,
            has_mipmaps: channel.sampler.mipmaps.is_some(),
        };
        if let Some(texture) = self.0.get(&request) {
            return Ok(texture.clone());
        }
        let texture = Arc::new(request.load()?);
        self.0.insert(request, texture.clone());
        Ok(texture)
    }
}

impl Request {
    fn load(&self) -> Result<Texture, Diagnostic> {
        let Some(path) = &self.file else { return Ok(Texture::solid(self.dimension, [0, 0, 0, 255])) };
        let bitmap = Bitmap::read(path)?;
        let layers = match self.dimension {
            Dimension::D2 => vec![if self.is_flipped { bitmap.flipped() } else { bitmap }],
            Dimension::Cube if face_path(path, 1).is_file() => cube_faces(path, &bitmap)?,
            layered => bitmap.into_layers(layered).map_err(|fault| fault.in_file(path))?,
        };
        Ok(layered_texture(self.dimension, layers, self.has_mipmaps))
    }
}

/// As Shadertoy names a cube map's files: `sky.jpg`, then `sky_1.jpg` to `sky_5.jpg`.
fn face_path(first: &Path, face: usize) -> PathBuf {
    let [stem, ending] =
        [first.file_stem(), first.extension()].map(|part| part.unwrap_or_default().display());
    first.with_file_name(format!("{stem}_{face}.{ending}"))
}

fn cube_faces(path: &Path, first: &Bitmap) -> Result<Vec<Bitmap>, Diagnostic> {
    let read = |face| if face == 0 { Ok(first.clone()) } else { Bitmap::read(&face_path(path, face)) };
    let faces = (0..6).map(read).collect::<Result<Vec<_>, _>>()?;
    let is_alike = |face: &Bitmap| {
        face.size() == [first.size()[0]; 2] && discriminant(face.texels()) == discriminant(first.texels())
    };
    if !faces.iter().all(is_alike) {
        return Err(Diagnostic::error(
            "bad-image",
            "the six faces of a cube map must be squares of one size",
        )
        .in_file(path));
    }
    Ok(faces)
}
