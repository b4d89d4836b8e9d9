//! Parsers for the values of options. A failure here is wrong usage.

use glam::Vec3;
use shadeloom_scene::Orbit;

pub fn finite(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| (*number as f32).is_finite())
        .ok_or_else(|| "expected a number".into())
}

pub fn frame_rate(text: &str) -> Result<f64, String> {
    finite(text)
        .ok()
        .filter(|fps| (0.01..=10_000.0).contains(fps))
        .ok_or_else(|| "expected 0.01 to 10000".into())
}

/// `WxH`, or one number for a square.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse()) {
        [Ok(width @ 1..), Ok(height @ 1..)] => Ok([width, height]),
        _ => Err("expected a width and height such as 1280x720".into()),
    }
}

fn numbers(text: &str) -> Option<Vec<f32>> {
    text.split(',').map(|part| finite(part).ok().map(|number| number as f32)).collect()
}

pub fn point(text: &str) -> Result<[f32; 2], String> {
    numbers(text).and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| "expected X,Y".into())
}

pub fn time_range(text: &str) -> Result<std::ops::RangeInclusive<f32>, String> {
    match text.split_once("..").map(|(from, to)| (finite(from), finite(to))) {
        Some((Ok(from), Ok(to))) if from <= to => Ok(from as f32..=to as f32),
        _ => Err("expected seconds such as 0..10".into()),
    }
}

pub fn shard(text: &str) -> Result<[usize; 2], String> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(index @ 1..), Ok(count))) if index <= count => Ok([index, count]),
        _ => Err("expected I/N with I from 1 to N, such as 2/4".into()),
    }
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or_else(|| "expected NAME=VALUE".into())
}

pub fn definition(text: &str) -> Result<(String, String), String> {
    assignment(text).or_else(|_| Ok((text.into(), "1".into())))
}

/// `YYYY-MM-DD` or `YYYY-MM-DDTHH:MM:SS`, as [`View::date`](shadeloom_scene::View) holds it.
pub fn date(text: &str) -> Result<[f32; 4], String> {
    let parts: Option<Vec<u16>> =
        text.split(['-', 'T', ' ', ':']).map(|part| part.parse::<u16>().ok()).collect();
    let mut parts = parts.filter(|parts| matches!(parts.len(), 3 | 5 | 6)).unwrap_or_default();
    parts.resize(6, 0);
    match parts[..] {
        [year, month @ 1..=12, day @ 1..=31, hour @ ..24, minute @ ..60, second @ ..60] => Ok([
            year.into(),
            month.into(),
            day.into(),
            f32::from(hour) * 3600.0 + f32::from(minute * 60 + second),
        ]),
        _ => Err("expected a date such as 2030-12-31 or 2030-12-31T18:30:00".into()),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Camera {
    Node(String),
    Orbit { yaw: f32, pitch: f32, distance: Option<f32>, target: Option<Vec3> },
}

pub fn camera(text: &str) -> Result<Camera, String> {
    let Some(numbers) = numbers(text).filter(|numbers| numbers.len() > 1) else {
        return Ok(Camera::Node(text.into()));
    };
    let (distance, target) = match numbers[2..] {
        [] => (None, None),
        [distance] if distance > 0.0 => (Some(distance), None),
        [distance, x, y, z] if distance > 0.0 => (Some(distance), Some(Vec3::new(x, y, z))),
        _ => {
            return Err(
                "expected a node's name, or YAW,PITCH[,DISTANCE[,X,Y,Z]] with a distance above 0".into()
            );
        }
    };
    Ok(Camera::Orbit { yaw: numbers[0], pitch: numbers[1], distance, target })
}

impl Camera {
    /// The orbit asked for, with what it leaves out taken from the scene's `own`.
    pub fn orbit(&self, own: Orbit) -> Option<Orbit> {
        let &Self::Orbit { yaw, pitch, distance, target } = self else { return None };
        Some(Orbit {
            yaw,
            pitch,
            distance: distance.unwrap_or(own.distance),
            target: target.unwrap_or(own.target),
        })
    }
}
