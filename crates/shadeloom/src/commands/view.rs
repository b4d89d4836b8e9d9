use std::process::ExitCode;

use clap::Parser;
use eframe::egui::{Context, ViewportBuilder};
use shadeloom_source::{Diagnostic, Result};

use super::arguments::{DeviceArguments, LookArguments, SceneArguments, ViewArguments};
use crate::viewer::Viewer;

/// Open a live window with an inspector, which reloads on every save
#[derive(Parser, Clone, Debug)]
#[command(after_help = "\
Examples:
  shadeloom view waves.gdshader --mesh torus
  shadeloom view water.tscn --paused --time 2.5
  shadeloom view blur.frag photo.jpg")]
pub struct ViewCommand {
    #[command(flatten)]
    pub(crate) scene: SceneArguments,

    #[command(flatten)]
    pub(crate) view: ViewArguments,

    /// Start with time stopped
    #[arg(long, help_heading = "Picture")]
    pub(crate) paused: bool,

    #[command(flatten)]
    pub(crate) look: LookArguments,

    #[command(flatten)]
    pub(crate) device: DeviceArguments,
}

impl ViewCommand {
    /// Must run on the main thread.
    pub(crate) fn run(self) -> Result<ExitCode> {
        let context = Context::default();

        let viewer = Viewer::new(&self, &context)?;
        let window = ViewportBuilder::default()
            .with_title(format!("{} - shadeloom", self.scene.input.display()))
            .with_inner_size([1200.0, 760.0])
            .with_min_inner_size([640.0, 400.0]);
        // Dithering would change the picture's levels.
        let options = eframe::NativeOptions { viewport: window, dithering: false, ..Default::default() };
        let quiet = shadeloom_gpu::silence_wayland();
        let start: eframe::AppCreator<'_> = Box::new(|_| {
            drop(quiet);
            Ok(Box::new(viewer))
        });
        eframe::run_native_ext("shadeloom", options, Some(context), start)
            .map_err(|cause| self.no_window(&cause))?;
        Ok(ExitCode::SUCCESS)
    }

    fn no_window(&self, cause: &eframe::Error) -> Diagnostic {
        let message = match cause {
            eframe::Error::WinitEventLoop(_) => "there is no display to open a window on".into(),
            eframe::Error::Wgpu(_) => {
                format!("a window needs a Vulkan, Metal or Direct3D 12 driver: {cause}")
            }
            _ => format!("cannot open a window: {cause}"),
        };
        let help =
            format!("`shadeloom render {}` draws to a file, with no window", self.scene.input.display());
        Diagnostic::error("no-display", message).with_help(help)
    }
}
