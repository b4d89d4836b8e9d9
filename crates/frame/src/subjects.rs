//! Finding and redrawing the draws that show the user's shaders.

use crate::{Compare, Draw, Format, Frame, Pass, State, Step, Target};

impl Frame {
    fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.steps.iter().filter_map(|step| if let Step::Pass(pass) = step { Some(pass) } else { None })
    }

    /// The draws that have a subject, in order.
    pub fn subjects(&self) -> impl Iterator<Item = &Draw> {
        self.passes().flat_map(|pass| &pass.draws).filter(|draw| draw.subject.is_some())
    }

    pub fn subjects_mut(&mut self) -> impl Iterator<Item = &mut Draw> {
        let passes = self
            .steps
            .iter_mut()
            .filter_map(|step| if let Step::Pass(pass) = step { Some(pass) } else { None });
        passes.flat_map(|pass| &mut pass.draws).filter(|draw| draw.subject.is_some())
    }

    /// Adds a pass that makes the picture anew, on a transparent ground, from `draws`: subjects whose
    /// fragment programs output something else. The nearest surface wins, with no blending.
    pub fn redraw(&mut self, format: Format, draws: Vec<Draw>) {
        let far = self
            .passes()
            .filter(|pass| pass.size() == self.picture.shape().size)
            .find_map(|pass| pass.clear_depth);
        let nearer = match far {
            Some(0.0) => Compare::GreaterEqual,
            Some(_) => Compare::LessEqual,
            None => Compare::Always,
        };
        let opaque = |draw: Draw| {
            let State { front, cull, depth_test, .. } = draw.state;
            let is_tested = depth_test != Compare::Always;
            let depth_test = if is_tested { nearer } else { Compare::Always };
            Draw {
                state: State { front, cull, depth_test, depth_write: is_tested, ..State::default() },
                ..draw
            }
        };
        let size = self.picture.shape().size;
        self.picture = Target::new(size, format);
        self.steps.push(Step::Pass(Pass {
            label: "redraw",
            color: Some((&self.picture).into()),
            clear_color: Some([0.0; 4]),
            depth: far.map(|_| (&Target::new(size, Format::Depth)).into()),
            clear_depth: far,
            draws: draws.into_iter().map(opaque).collect(),
        }));
    }
}
