use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::arguments::{SceneArguments, TextFormat, ViewArguments};
use super::console;
use crate::{Assignment, Fault, Look, Number, Result, Run};

/// List the values behind a pixel or a vertex, or find where a NaN starts
#[derive(Args, Clone, Debug)]
#[command(after_help = "\
Examples:
  shadeloom probe water.tscn --pixel 200,150 --time 2.5
  shadeloom probe waves.gdshader --mesh torus --vertex 40 --format json
  shadeloom probe clouds.frag --find-nan

Values are those of the picture that `render --device cpu` draws with the same options.")]
pub struct Probe {
    #[command(flatten)]
    question: Question,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: TextFormat,

    /// Accepted so that a render command's options can be reused: values always come from the CPU
    #[arg(long, hide = true, value_parser = ["auto", "cpu"])]
    device: Option<String>,

    #[command(flatten)]
    scene: SceneArguments,

    #[command(flatten)]
    view: ViewArguments,
}

#[derive(Args, Clone, Debug)]
#[group(required = true, multiple = false)]
struct Question {
    /// List every assignment for this pixel, counted from 0,0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pixel: Option<[u32; 2]>,

    /// List every assignment for this vertex, counted from 0
    #[arg(long, value_name = "N")]
    vertex: Option<u32>,

    /// Find each NaN, infinity, undefined result or unset variable that reaches the picture; exit 1 if any does
    #[arg(long)]
    find_nan: bool,
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let parts =
        text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    parts.ok_or("expected two whole numbers, such as 120,45")
}

impl Probe {
    pub fn run(self) -> Result<ExitCode> {
        let session = self.scene.load(self.scene.options(), Look::default())?;
        let view = self.view.view(&self.scene, &session)?;
        console::tell(&session.facts().notes);
        let runs = match self.question {
            Question { pixel: Some(pixel), .. } => session.probe_pixel(&view, pixel)?,
            Question { vertex: Some(vertex), .. } => session.probe_vertex(&view, vertex)?,
            _ => return self.report(&session.find_nan(&view)?),
        };
        if runs.is_empty() {
            console::remark("No shader of yours draws this pixel.");
        }
        for run in &runs {
            match self.format {
                TextFormat::Text => console::print(run)?,
                TextFormat::Json => {
                    run.assignments.iter().try_for_each(|one| console::print(assignment_json(run, one)))?
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn report(&self, faults: &[Fault]) -> Result<ExitCode> {
        if faults.is_empty() {
            console::remark("No NaN, infinity, undefined result or unset variable reaches the picture.");
            return Ok(ExitCode::SUCCESS);
        }
        for fault in faults {
            match self.format {
                TextFormat::Text => console::print(format_args!("{}\n", fault.diagnostic()))?,
                TextFormat::Json => console::print(fault_json(fault))?,
            }
        }
        Ok(ExitCode::FAILURE)
    }
}

fn assignment_json(run: &Run, assignment: &Assignment) -> Value {
    json!({
        "file": assignment.location.path().to_string_lossy(),
        "line": assignment.location.line(),
        "function": *assignment.function,
        "name": *assignment.name,
        "type": *assignment.type_name,
        "value": numbers_json(&assignment.value),
        "subject": run.subject,
        "discarded": run.discarded,
    })
}

fn fault_json(fault: &Fault) -> Value {
    let (place, diagnostic) = (fault.location.as_ref(), fault.diagnostic());
    json!({
        "file": place.map(|place| place.path().to_string_lossy()),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
        "severity": diagnostic.severity().name(),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "operands": numbers_json(&fault.operands),
        "pixels": fault.pixels,
        "pixel": fault.pixel,
        "vertices": fault.vertices,
        "vertex": fault.vertex,
        "subject": fault.subject,
    })
}

/// JSON has no NaN or infinity, so those are strings.
fn numbers_json(numbers: &[Number]) -> Vec<Value> {
    let one = |number: &Number| match *number {
        Number::Uint(value) => value.into(),
        Number::Unset => Value::Null,
        _ => number.to_string().parse().unwrap_or_else(|_| number.to_string().into()),
    };
    numbers.iter().map(one).collect()
}
