//! What every fuzz target does with its input: any error is fine, and a panic or a hang is not.

use std::sync::LazyLock;

use shadeloom::{Device, Options, Session, View};

static FOLDER: LazyLock<tempfile::TempDir> =
    LazyLock::new(|| tempfile::tempdir().expect("a folder can be made"));

/// Takes a file through its parser, checker and lowering to the JIT, and shows its diagnostics.
pub fn check_and_draw(name: &str, bytes: &[u8]) {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).expect("the input can be written");
    // The preview lights cost most of a run, and are the same for every input.
    let options = Options { no_environment: true, no_sun: true, ..Options::default() };
    let draw = || {
        let mut session = Session::load(&path, options)?;
        session.use_device(Device::Cpu, None)?;
        session.render(&View::new([8, 8]).at(1.25))
    };
    if let Err(error) = draw() {
        assert!(!error.to_string().is_empty());
    }
}
