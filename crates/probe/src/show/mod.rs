//! Paints a variable instead of a shader's colour.
//!
//! The surfaces are first drawn again into floats. Those are read back for their range, and a last pass
//! turns them into colours.

mod capture;
mod paint;

use std::str::FromStr;
use std::sync::Arc;

pub use paint::Shown;
use rustc_hash::FxHashMap;
use shadeloom_frame::{Draw, Format, Frame, Id, Pass, Pipeline, Renderer, Step, Target};
use shadeloom_ir::Statement;
use shadeloom_source::{Diagnostic, Result};

/// `NAME` or `NAME@LINE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// As the source spells it. It may end in a swizzle.
    name: String,
    /// Where it is assigned. Without one, the last assignment that runs counts.
    line: Option<usize>,
}

impl FromStr for Variable {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (name, line) =
            text.split_once('@').map_or((text, None), |(name, line)| (name, Some(line.trim().parse())));
        let refusal = |_| Diagnostic::error("bad-option", format!("`{text}` is not NAME or NAME@LINE"));
        Ok(Self { name: name.trim().into(), line: line.transpose().map_err(refusal)? })
    }
}

/// Shows one variable, frame after frame.
pub struct Viewer {
    variable: Variable,
    /// For each pipeline, the one that outputs the variable, if it has it.
    captures: FxHashMap<Id, (Arc<Pipeline>, bool)>,
    painter: Arc<Pipeline>,
}

impl Viewer {
    pub fn new(variable: Variable) -> Self {
        Self { variable, captures: FxHashMap::default(), painter: Arc::new(paint::pipeline()) }
    }

    pub fn variable(&self) -> &Variable {
        &self.variable
    }

    /// Runs `frame` on `renderer`, which has no picture queued. Returns the work that is left to do.
    pub fn show(&mut self, renderer: &mut dyn Renderer, mut frame: Frame) -> Result<(Frame, Shown)> {
        let mut captures = FxHashMap::default();
        let mut capture = |draw: &Draw| {
            let (id, make) = (draw.pipeline.id(), || capture::pipeline(&draw.pipeline, &self.variable));
            let (pipeline, _) =
                captures.entry(id).or_insert_with(|| self.captures.remove(&id).unwrap_or_else(make));
            Draw { pipeline: pipeline.clone(), ..draw.clone() }
        };
        let draws = frame.subjects().map(&mut capture).collect();
        self.captures = captures;
        if !self.captures.values().any(|(_, has_it)| *has_it) {
            return Err(self.not_found(&frame).into());
        }
        let shape = *frame.picture.shape();
        frame.redraw(Format::Rgba32Float, draws);
        renderer.submit(&frame.steps, Some(&frame.picture))?;
        let mut shown = Shown::new(&self.variable.name);
        renderer.receive(&mut |values| {
            shown.include(values);
            Ok(())
        })?;
        let picture = Target::new(shape.size, shape.format);
        let draw = shown.draw(self.painter.clone(), frame.picture);
        Ok((Frame { steps: vec![Step::Pass(Pass::single("show", &picture, draw))], picture }, shown))
    }

    fn not_found(&self, frame: &Frame) -> Diagnostic {
        let Variable { name, line } = &self.variable;
        let anywhere = Variable { name: name.clone(), line: None };
        let (mut names, mut lines) = (Vec::new(), Vec::new());
        for program in
            frame.subjects().flat_map(|draw| draw.pipeline.vertex.iter().chain([&draw.pipeline.fragment]))
        {
            program.walk(|statement| {
                let Statement::Trace(trace) = statement else { return };
                names.push(&*trace.name);
                if !capture::components(program, trace, &anywhere).is_empty() {
                    lines.extend(program.location(trace.site).map(|place| place.line()));
                }
            });
        }
        lines.sort_unstable();
        lines.dedup();
        let error = |message| Diagnostic::error("unknown-variable", message);
        match line {
            Some(line) if !lines.is_empty() => {
                let lines: Vec<_> = lines.iter().map(usize::to_string).collect();
                error(format!("line {line} gives `{name}` no value"))
                    .with_help(format!("these lines do: {}", lines.join(", ")))
            }
            _ => error(format!("no code that runs gives `{name}` a value")).suggesting(name, names),
        }
    }
}
