//! The debugger, as methods of a [`Session`].

use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::Frame;
use shadeloom_ir::Detail;
use shadeloom_probe::{Fault, Run, find_faults, trace_pixel, trace_vertex};
use shadeloom_source::with_deep_stack;

use crate::{Look, Options, Result, Session, View};

/// Each of these loads the files again with traces and draws on the CPU, leaving the session as it was.
/// Pixels count from the top left of `view.size`.
impl Session {
    /// Every assignment that made a pixel: a run for each surface seen there, lowest first, and for each
    /// that was discarded there. None where only the background shows.
    pub fn probe_pixel(&self, view: &View, pixel: [u32; 2]) -> Result<Vec<Run>> {
        self.debug(view, self.options().live_parameters, |renderer, frame| {
            trace_pixel(renderer, frame, pixel)
        })
    }

    /// Every assignment for a vertex: a run for each drawn mesh that has so many.
    pub fn probe_vertex(&self, view: &View, vertex: u32) -> Result<Vec<Run>> {
        self.debug(view, self.options().live_parameters, |renderer, frame| {
            trace_vertex(renderer, frame, vertex)
        })
    }

    /// Each place that first makes a NaN, an infinity or an undefined value, or reads an unset variable,
    /// and whose result reaches the picture.
    pub fn find_nan(&self, view: &View) -> Result<Vec<Fault>> {
        // A parameter compiled in as zero would fold away the NaN that it multiplies, which an engine keeps.
        self.debug(view, true, find_faults)
    }

    fn debug<T: Send>(
        &self,
        view: &View,
        live_parameters: bool,
        work: impl FnOnce(&mut CpuRenderer, &Frame) -> Result<T> + Send,
    ) -> Result<T> {
        let detail = Detail { traces: true, ..self.options().detail };
        let options = Options { detail, live_parameters, ..self.options().clone() };
        let mut traced =
            Self::load_with_look(self.path(), options, Look { show: None, ..self.look().clone() })?;
        self.settings().iter().try_for_each(|(name, value)| traced.set_value(name, value.clone()))?;
        with_deep_stack(|| {
            let mut renderer = CpuRenderer::new(None)?;
            let frame = traced.frame_on(&mut renderer, view)?;
            work(&mut renderer, &frame)
        })
    }
}
