//! Writing pictures and animations. Every file appears whole or not at all.

mod animation;
mod file;
mod gif;
mod numbered;
mod png;
mod png_rows;
mod still;
mod video;

pub use animation::{Destination, Timeline};
pub use file::{Outputs, keep_unless_ours, remove_unfinished_files, unwritable};
pub use png::{encode_png, is_our_png};
pub use still::{save_image, save_still};
