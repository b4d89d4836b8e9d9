use std::ops::RangeInclusive;
use std::process::ExitCode;

use clap::Args;
use glam::Vec3;
use serde_json::json;
use shadeloom_source::Result;

use super::arguments::{SceneArguments, TextFormat};
use super::{console, values};
use crate::{Certainty, Look, Session, SurfaceBounds};

/// Print the box that a displaced mesh stays in, as lines to paste into a scene
#[derive(Args)]
#[command(after_help = "\
Examples:
  shadeloom bounds water.tscn
  shadeloom bounds flag.gdshader --mesh plane --over 0..10 --format json")]
pub struct BoundsCommand {
    #[command(flatten)]
    scene: SceneArguments,

    /// The seconds to cover [default: 0..3600]
    #[arg(long, value_name = "FROM..TO", value_parser = values::time_range, allow_hyphen_values = true)]
    over: Option<RangeInclusive<f32>>,

    /// Cover this one moment instead
    #[arg(long, value_name = "SECONDS", value_parser = values::finite, conflicts_with = "over", allow_negative_numbers = true)]
    time: Option<f64>,

    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: TextFormat,
}

impl BoundsCommand {
    pub fn run(self) -> Result<ExitCode> {
        let session = self.scene.load(self.scene.options(), Look::default())?;
        let over =
            self.over.or(self.time.map(|time| time as f32..=time as f32)).unwrap_or(Session::ALL_TIMES);
        let found = session.bounds(over.clone())?;
        console::tell(&session.facts().notes);
        let describe = |found: &SurfaceBounds| match self.format {
            TextFormat::Text => for_pasting(found, &over),
            TextFormat::Json => as_json(found, &over),
        };
        let separator = if matches!(self.format, TextFormat::Text) { "\n\n" } else { "\n" };
        console::print(found.iter().map(describe).collect::<Vec<_>>().join(separator))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn for_pasting(found: &SurfaceBounds, over: &RangeInclusive<f32>) -> String {
    // Rounded outward to four digits of the box's size, so that the printed box still holds every vertex.
    let decimals = (3 - found.bounds.size().max_element().max(1e-3).log10().floor() as i32).max(1);
    let scale = 10f64.powi(decimals);
    let (low, high) =
        ((found.bounds.min.as_dvec3() * scale).floor(), (found.bounds.max.as_dvec3() * scale).ceil());
    let number = |steps: f64| (steps / scale + 0.0).to_string();
    let aabb: Vec<_> = low.to_array().into_iter().chain((high - low).to_array()).map(number).collect();
    let certainty = match found.certainty {
        Certainty::Guaranteed => "guaranteed by interval arithmetic",
        Certainty::Sampled => "sampled, since interval arithmetic finds no bound",
        Certainty::SampledFromCameras => "sampled from cameras all round, since the shape follows the camera",
    };
    let name = found.name.escape_debug();
    let mut lines =
        vec![format!("; {name}, {} to {} s: {certainty}. Paste either line.", over.start(), over.end())];
    if (found.bounds.size() - 1.1 * found.sampled.size()).max_element() > scale.recip() as f32 {
        let Vec3 { x, y, z } = found.sampled.size();
        lines
            .push(format!("; It may be loose: at the times tried, the size was {x:.3} by {y:.3} by {z:.3}."));
    }
    lines.push(format!("custom_aabb = AABB({})", aabb.join(", ")));
    lines.push(format!("extra_cull_margin = {:?}", (f64::from(found.margin()) * scale).ceil() / scale));
    lines.join("\n")
}

fn as_json(found: &SurfaceBounds, over: &RangeInclusive<f32>) -> String {
    let object = json!({
        "name": found.name,
        "from": over.start(),
        "to": over.end(),
        "min": found.bounds.min.to_array(),
        "max": found.bounds.max.to_array(),
        "extra_cull_margin": found.margin(),
        "guaranteed": found.certainty == Certainty::Guaranteed,
    });
    object.to_string()
}
