//! How containers share their area among their children. Godot's work in whole pixels.

use glam::{Vec2, vec2};
use shadeloom_godot_files::{Family, Node};
use shadeloom_source::{Diagnostic, Result};

use super::control::{Controls, sides};
use super::item::Area;
use super::style;

/// Bits of a control's size flags.
const FILL: i64 = 1;
const EXPAND: i64 = 2;
const CENTRE: i64 = 4;
const END: i64 = 8;

pub enum Container {
    /// Every child gets all that the margins leave.
    Margins([Vec2; 2]),
    Centre {
        is_about_corner: bool,
    },
    /// `alignment` is the share of any spare length that goes before the children.
    Line {
        axis: usize,
        gap: f32,
        alignment: f32,
    },
    Grid {
        columns: usize,
        gaps: Vec2,
    },
    Aspect {
        ratio: f32,
        mode: i64,
        alignment: Vec2,
    },
}

struct Child {
    /// Among all the node's children.
    place: usize,
    least: Vec2,
    flags: [i64; 2],
    weight: f32,
}

/// A column or row, or a child in a line.
#[derive(Clone, Copy, Default)]
struct Track {
    length: f32,
    /// Zero if it does not expand.
    weight: f32,
}

/// The area of each of a node's children that it places. Empty if it is no container.
pub fn slots(node: &Node, size: Vec2, controls: &Controls<'_>) -> Result<Vec<Option<Area>>> {
    let Some(container) = Container::of(node, controls)? else { return Ok(Vec::new()) };
    let children = children(node, size, controls)?;
    let mut slots = vec![None; node.children.len()];
    for (child, area) in children.iter().zip(container.areas(&children, size)) {
        slots[child.place] = Some(child.fitted(area));
    }
    Ok(slots)
}

pub fn least_size(node: &Node, controls: &Controls<'_>) -> Result<Vec2> {
    let Some(container) = Container::of(node, controls)? else { return Ok(Vec2::ZERO) };
    let children = children(node, Vec2::ZERO, controls)?;
    let largest = children.iter().fold(Vec2::ZERO, |largest, child| largest.max(child.least));
    let total = |tracks: Vec<Track>, gap: f32| {
        (tracks.iter().map(|track| track.length + gap).sum::<f32>() - gap).max(0.0)
    };
    Ok(match container {
        Container::Margins([before, after]) => largest + before + after,
        Container::Centre { is_about_corner: true } => Vec2::ZERO,
        Container::Centre { .. } | Container::Aspect { .. } => largest,
        Container::Line { axis, gap, .. } => {
            with_part(largest, axis, total(line_tracks(&children, axis), gap))
        }
        Container::Grid { columns, gaps } => {
            Vec2::from([0, 1].map(|axis| total(grid_tracks(&children, columns, axis), gaps[axis])))
        }
    })
}

fn with_part(mut vector: Vec2, axis: usize, part: f32) -> Vec2 {
    vector[axis] = part;
    vector
}

fn children(node: &Node, offered: Vec2, controls: &Controls<'_>) -> Result<Vec<Child>> {
    let mut children = Vec::new();
    for (place, child) in
        node.children.iter().enumerate().filter(|(_, child)| child.family() == Family::Control)
    {
        if child.bool("visible", true)? && !child.bool("top_level", false)? {
            children.push(Child {
                place,
                least: controls.within(child).least_size(child, offered)?,
                flags: [child.int("size_flags_horizontal", FILL)?, child.int("size_flags_vertical", FILL)?],
                weight: child.float("size_flags_stretch_ratio", 1.0)?,
            });
        }
    }
    Ok(children)
}

impl Container {
    pub fn of(node: &Node, controls: &Controls<'_>) -> Result<Option<Self>> {
        let share = |key: &str, default| node.choice(key, default, &[0.0, 0.5, 1.0]);
        let line = |is_vertical: bool| -> Result<_, Diagnostic> {
            Ok(Self::Line {
                axis: is_vertical.into(),
                gap: controls.constant(node, "separation", 4.0)?,
                alignment: share("alignment", 0)?,
            })
        };
        Ok(Some(match &*node.class {
            "MarginContainer" => {
                Self::Margins(sides(|side, _| controls.constant(node, &format!("margin_{side}"), 0.0))?)
            }
            "PanelContainer" => Self::Margins(style::panel_margins(node, controls)?),
            "CenterContainer" => Self::Centre { is_about_corner: node.bool("use_top_left", false)? },
            "HBoxContainer" => line(false)?,
            "VBoxContainer" => line(true)?,
            "BoxContainer" => line(node.bool("vertical", false)?)?,
            "GridContainer" => Self::Grid {
                columns: node.count("columns", 1)?.max(1) as usize,
                gaps: vec2(
                    controls.constant(node, "h_separation", 4.0)?,
                    controls.constant(node, "v_separation", 4.0)?,
                ),
            },
            "AspectRatioContainer" => Self::Aspect {
                ratio: node.float("ratio", 1.0)?,
                mode: node.int("stretch_mode", 2)?,
                alignment: vec2(share("alignment_horizontal", 1)?, share("alignment_vertical", 1)?),
            },
            _ => return Ok(None),
        }))
    }

    fn areas(&self, children: &[Child], size: Vec2) -> Vec<Area> {
        let each = |area: &dyn Fn(&Child) -> Area| children.iter().map(area).collect();
        match *self {
            Self::Margins([before, after]) => each(&|_| Area::new(before, (size - before - after).trunc())),
            Self::Centre { is_about_corner } => {
                let around = if is_about_corner { Vec2::ZERO } else { size };
                each(&|child| Area::new((0.5 * (around - child.least)).floor(), child.least))
            }
            Self::Aspect { ratio, mode, alignment } => {
                let fits = size / vec2(ratio, 1.0);
                let scale =
                    [fits.x, fits.y, fits.min_element(), fits.max_element()][mode.clamp(0, 3) as usize];
                each(&|child| {
                    let own = (vec2(ratio, 1.0) * scale).max(child.least);
                    Area::new((size - own) * alignment, own)
                })
            }
            Self::Line { axis, gap, alignment } => {
                let spans = line_spans(line_tracks(children, axis), size[axis].trunc(), gap, alignment);
                let area = |(start, length)| {
                    Area::new(with_part(Vec2::ZERO, axis, start), with_part(size.trunc(), axis, length))
                };
                spans.into_iter().map(area).collect()
            }
            Self::Grid { columns, gaps } => {
                let [across, down] = [0, 1].map(|axis| {
                    grid_spans(grid_tracks(children, columns, axis), size[axis].trunc(), gaps[axis])
                });
                let cells = (0..children.len()).map(|place| (across[place % columns], down[place / columns]));
                cells.map(|((x, width), (y, height))| Area::new(vec2(x, y), vec2(width, height))).collect()
            }
        }
    }
}

impl Child {
    fn fitted(&self, mut area: Area) -> Area {
        for axis in (0..2).filter(|&axis| self.flags[axis] & FILL == 0) {
            let spare = area.size[axis] - self.least[axis];
            area.corner[axis] += match self.flags[axis] {
                flags if flags & END != 0 => spare,
                flags if flags & CENTRE != 0 => (0.5 * spare).floor(),
                _ => 0.0,
            };
            area.size[axis] = 0.0;
        }
        Area { size: area.size.max(self.least), ..area }
    }

    fn track(&self, axis: usize, weight: f32) -> Track {
        Track {
            length: self.least[axis].trunc(),
            weight: if self.flags[axis] & EXPAND == 0 { 0.0 } else { weight },
        }
    }
}

fn line_tracks(children: &[Child], axis: usize) -> Vec<Track> {
    children.iter().map(|child| child.track(axis, child.weight)).collect()
}

fn grid_tracks(children: &[Child], columns: usize, axis: usize) -> Vec<Track> {
    let count = if axis == 0 { columns.min(children.len()) } else { children.len().div_ceil(columns) };
    let mut tracks = vec![Track::default(); count];
    for (place, child) in children.iter().enumerate() {
        let (track, own) =
            (&mut tracks[if axis == 0 { place % columns } else { place / columns }], child.track(axis, 1.0));
        *track = Track { length: track.length.max(own.length), weight: track.weight.max(own.weight) };
    }
    tracks
}

/// Tracks that expand share the `room` that the others leave, by their weights. The result is not rounded.
fn lengths(tracks: &mut [Track], room: f32) -> Vec<f32> {
    loop {
        let spare =
            room - tracks.iter().filter(|track| track.weight <= 0.0).map(|track| track.length).sum::<f32>();
        let weights: f32 = tracks.iter().map(|track| track.weight.max(0.0)).sum();
        let length =
            |track: &Track| if track.weight > 0.0 { spare * track.weight / weights } else { track.length };
        let starved = tracks.iter_mut().filter(|track| length(track) < track.length);
        if starved.map(|track| track.weight = 0.0).count() == 0 {
            return tracks.iter().map(length).collect();
        }
    }
}

/// The start and length of each track in a line. Fractions of a pixel are carried along it.
fn line_spans(mut tracks: Vec<Track>, whole: f32, gap: f32, alignment: f32) -> Vec<(f32, f32)> {
    let room = whole - gap * (tracks.len() as f32 - 1.0);
    let (mut lengths, mut carried) = (lengths(&mut tracks, room), 0.0f32);
    for length in &mut lengths {
        carried += length.fract();
        (*length, carried) = (length.trunc() + carried.trunc(), carried.fract());
    }
    let spare = (room - lengths.iter().sum::<f32>()).max(0.0);
    if let Some((length, _)) = lengths.last_mut().zip(tracks.last()).filter(|(_, track)| track.weight > 0.0) {
        *length += spare;
    }
    let is_filled = tracks.iter().any(|track| track.weight > 0.0);
    spans(lengths, if is_filled { 0.0 } else { (spare * alignment).floor() }, gap)
}

/// As for a line, but odd pixels go to the first tracks that expand.
fn grid_spans(mut tracks: Vec<Track>, whole: f32, gap: f32) -> Vec<(f32, f32)> {
    let room = whole - gap * (tracks.len() as f32 - 1.0);
    let mut lengths: Vec<_> = lengths(&mut tracks, room).into_iter().map(f32::trunc).collect();
    let odd_pixels = (room - lengths.iter().sum::<f32>()) as usize;
    let expanding = lengths.iter_mut().zip(&tracks).filter(|(_, track)| track.weight > 0.0);
    expanding.take(odd_pixels).for_each(|(length, _)| *length += 1.0);
    spans(lengths, 0.0, gap)
}

fn spans(lengths: Vec<f32>, first: f32, gap: f32) -> Vec<(f32, f32)> {
    let next = |edge: &mut f32, length| Some((std::mem::replace(edge, *edge + length + gap), length));
    lengths.into_iter().scan(first, next).collect()
}
