//! Style boxes and nine-patch textures.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Vec2, Vec4, vec2};
use shadeloom_godot_files::{Node, Properties, Resource, Variant};
use shadeloom_source::{Diagnostic, Limit, Result};

use super::control::{Controls, sides};
use super::item::{Area, Maps, Shape};
use super::polygon::Triangles;
use super::sprite::{Picture, Sampling};

const TILES: Limit = Limit::new("tiles along one side of a nine-patch", 1 << 10);
const CORNERS: [&str; 4] = ["top_left", "top_right", "bottom_right", "bottom_left"];

fn margins(style: &Properties, prefix: &str) -> Result<[Vec2; 2], Diagnostic> {
    sides(|side, _| style.float(&format!("{prefix}_{side}"), 0.0))
}

fn panel_style(node: &Node, controls: &Controls<'_>) -> Result<Arc<Resource>> {
    let own = controls
        .themed(node, "styles", "panel")
        .map(|style| controls.files.resolve(style))
        .transpose()?
        .flatten();
    Ok(own.unwrap_or_else(|| {
        let plain = Properties::default()
            .with("bg_color", Variant::color(Vec4::splat(0.1).with_w(0.6)))
            .with("corner_detail", 5);
        let rounded =
            CORNERS.iter().fold(plain, |style, corner| style.with(&format!("corner_radius_{corner}"), 3));
        Arc::new(Resource::new("StyleBoxFlat", rounded))
    }))
}

/// What a `PanelContainer` keeps clear around its children.
pub fn panel_margins(node: &Node, controls: &Controls<'_>) -> Result<[Vec2; 2]> {
    let style = panel_style(node, controls)?;
    Ok(sides(|side, _| match style.float(&format!("content_margin_{side}"), -1.0)? {
        margin @ 0.0.. => Ok(margin),
        _ => Ok(style.float(&format!("border_width_{side}"), 0.0)?
            + style.float(&format!("texture_margin_{side}"), 0.0)?),
    })?)
}

pub fn panel(node: &Node, size: Vec2, sampling: Sampling, controls: &Controls<'_>) -> Result<Vec<Shape>> {
    let style = panel_style(node, controls)?;
    let [before, after] = margins(&style, "expand_margin")?;
    let area = Area::sized(size).grown(before, after);
    Ok(match &*style.class {
        "StyleBoxEmpty" => Vec::new(),
        "StyleBoxFlat" => vec![flat(&style, area)?],
        "StyleBoxTexture" => match Picture::read(&style, "texture", sampling, controls.files)? {
            Some(picture) => {
                vec![Shape {
                    color: style.color("modulate_color", Vec4::ONE)?,
                    ..nine_patch(&style, &picture, area, "texture")?
                }]
            }
            None => Vec::new(),
        },
        class => return Err(style.unsupported(&format!("a {class}")).into()),
    })
}

/// `owner` has the margins `PREFIX_margin_left` and so on.
pub fn nine_patch(owner: &Properties, picture: &Picture, place: Area, prefix: &str) -> Result<Shape> {
    let region =
        Some(Area::from(owner.vec4("region_rect", Vec4::ZERO)?)).filter(|region| region.size != Vec2::ZERO);
    let mut part = region.unwrap_or(Area::sized(picture.sprite.size));
    part.corner += picture.sprite.region.map_or(Vec2::ZERO, |[corner, _]| corner - picture.sprite.offset);
    let [before, after] = margins(owner, &format!("{prefix}_margin"))?;
    let along = |axis: usize, key: &str| {
        strips([place.size[axis], part.size[axis]], [before[axis], after[axis]], owner.int(key, 0)?)
    };
    let (columns, rows) = (along(0, "axis_stretch_horizontal")?, along(1, "axis_stretch_vertical")?);
    let (mut triangles, has_centre) = (Triangles::default(), owner.bool("draw_center", true)?);
    let is_inner = |place: usize, strips: &[_]| (1..strips.len() - 1).contains(&place);
    for (row, down) in rows.iter().enumerate() {
        for (_, across) in columns
            .iter()
            .enumerate()
            .filter(|&(column, _)| has_centre || !is_inner(column, &columns) || !is_inner(row, &rows))
        {
            let area = |whole: Area, which: usize| {
                Area::between(
                    whole.corner + vec2(across[which][0], down[which][0]),
                    whole.corner + vec2(across[which][1], down[which][1]),
                )
            };
            let (first, uvs) = (triangles.vertices.len() as u32, picture.uv(area(part, 1)).corners());
            triangles.vertices.extend(
                area(place, 0).corners().into_iter().zip(uvs).map(|(corner, uv)| (corner, uv, Vec4::ONE)),
            );
            triangles.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
    }
    Ok(triangles.into_shape(picture.maps.clone())?)
}

/// Along one axis, the start and end of each strip in the picture and in the texture. The middle is
/// stretched (mode 0), tiled (1), or tiled a whole number of times (2).
fn strips(
    [drawn, own]: [f32; 2],
    [before, after]: [f32; 2],
    mode: i64,
) -> Result<Vec<[[f32; 2]; 2]>, Diagnostic> {
    let (start, texels) = (before.min(drawn), own - before - after);
    let end = (drawn - after).max(start);
    let repeats = match mode {
        1 if texels > 0.0 => (end - start) / texels,
        2 if texels > 0.0 => ((end - start) / texels).round().max(1.0),
        _ => 1.0,
    };
    TILES.check(repeats as u64)?;
    let tile = |number: u32| {
        let (from, share) = (number as f32, (repeats - number as f32).min(1.0));
        [
            [from, from + share].map(|tiles| start + tiles / repeats * (end - start)),
            [before, before + share * texels],
        ]
    };
    let last = [[end, drawn], [own - (drawn - end), own]];
    Ok([[[0.0, start]; 2]].into_iter().chain((0..repeats.ceil() as u32).map(tile)).chain([last]).collect())
}

/// Builds a `StyleBoxFlat` from bands between rounded rectangles.
struct Rounded {
    /// The rectangle that has the corners `radii`.
    base: Area,
    radii: [f32; 4],
    detail: u32,
    skew: Vec2,
    /// Where the UVs run from 0 to 1.
    uv_area: Area,
    triangles: Triangles,
}

fn flat(style: &Properties, area: Area) -> Result<Shape> {
    let [mut before, mut after] = margins(style, "border_width")?;
    let fit = (area.size / (before + after)).min(Vec2::ONE);
    (before, after) = (before * fit, after * fit);
    let mut radii = [0.0; 4];
    for (radius, corner) in radii.iter_mut().zip(CORNERS) {
        *radius = style.float(&format!("corner_radius_{corner}"), 0.0)?;
    }
    let skew = style.vec2("skew", Vec2::ZERO)?;
    let is_smooth = (radii != [0.0; 4] || skew != Vec2::ZERO) && style.bool("anti_aliasing", true)?;
    let feather = Vec2::splat(if is_smooth { style.float("anti_aliasing_size", 1.0)? } else { 0.0 });
    let edges = [before, after].map(|width| Vec2::select(width.cmpgt(Vec2::ZERO), 0.5 * feather, Vec2::ZERO));
    let bare_edges = edges.map(|edge| 0.5 * feather - edge);
    let grown =
        |area: Area, [before, after]: [Vec2; 2], times: f32| area.grown(before * times, after * times);
    let fitted = |corner: usize| {
        let share = |other: usize, length: f32| (length / (radii[corner] + radii[other])).min(1.0);
        radii[corner] * share(corner ^ 1, area.size.x).min(share(3 - corner, area.size.y))
    };
    let (radii, detail) = ([0, 1, 2, 3].map(fitted), style.count("corner_detail", 8)?.clamp(1, 20));
    let mut rounded = Rounded {
        base: area,
        radii,
        detail,
        skew,
        uv_area: area.grown(feather, feather),
        triangles: Triangles::default(),
    };

    let (fill, has_fill) =
        (style.color("bg_color", Vec4::splat(0.6).with_w(1.0))?, style.bool("draw_center", true)?);
    if let reach @ 1.0.. = style.float("shadow_size", 0.0)? {
        let color = style.color("shadow_color", Vec4::W * 0.6)?;
        let core = Area { corner: area.corner + style.vec2("shadow_offset", Vec2::ZERO)?, ..area };
        rounded.base = core;
        rounded.bands(has_fill, &[(core, color), (grown(core, [Vec2::ONE; 2], reach), color.with_w(0.0))]);
    }
    rounded.base = grown(area, edges, -2.0);
    let inner = area.grown(-before, -after);
    let (has_border, is_blended) = (before + after != Vec2::ZERO, style.bool("border_blend", false)?);
    if has_fill {
        let fade = if has_border && is_blended { 0.0 } else { 1.0 };
        rounded.bands(
            true,
            &[(grown(inner, bare_edges, -fade), fill), (grown(inner, bare_edges, fade), fill.with_w(0.0))],
        );
    }
    if has_border {
        let border = style.color("border_color", Vec4::splat(0.8).with_w(1.0))?;
        let within = if has_fill { fill } else { border.with_w(0.0) };
        let mut steps = match is_blended {
            true => vec![(inner, within)],
            false => vec![(grown(inner, edges, -1.0), within), (grown(inner, edges, 1.0), border)],
        };
        steps.extend([(grown(area, edges, -1.0), border), (grown(area, edges, 1.0), border.with_w(0.0))]);
        rounded.bands(false, &steps);
    }
    Ok(rounded.triangles.into_shape(Maps::default())?)
}

impl Rounded {
    /// Joins each of `steps`, innermost first, to the next.
    fn bands(&mut self, is_filled: bool, steps: &[(Area, Vec4)]) {
        let (first, count) = (self.triangles.vertices.len() as u32, 4 * (self.detail + 1));
        steps.iter().for_each(|&(area, color)| self.outline(area, color));
        let indices = &mut self.triangles.indices;
        if is_filled {
            indices.extend((2..count).flat_map(|corner| [first, first + corner - 1, first + corner]));
        }
        for inner in (1..steps.len() as u32).map(|step| first + (step - 1) * count) {
            let pairs = (0..count).map(|corner| (inner + corner, inner + (corner + 1) % count));
            indices.extend(
                pairs.flat_map(|(here, next)| [here, next, here + count, here + count, next, next + count]),
            );
        }
    }

    fn outline(&mut self, area: Area, color: Vec4) {
        let middle = self.base.corner + 0.5 * self.base.size;
        for (corner, share) in [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].into_iter().enumerate() {
            let (point, inwards) = (area.corner + share * area.size, 1.0 - 2.0 * share);
            let inset = (point - (self.base.corner + share * self.base.size)) * inwards;
            let radius = (self.radii[corner] - inset.min_element()).min(area.size.min_element()).max(0.0);
            for step in 0..=self.detail {
                let angle = PI + (corner as f32 + step as f32 / self.detail as f32) * FRAC_PI_2;
                let upright = point + radius * (inwards + Vec2::from_angle(angle));
                let position = upright - self.skew * vec2(upright.y - middle.y, upright.x - middle.x);
                self.triangles.vertices.push((
                    position,
                    (position - self.uv_area.corner) / self.uv_area.size,
                    color,
                ));
            }
        }
    }
}
