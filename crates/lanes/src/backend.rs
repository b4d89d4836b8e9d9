use std::fmt;

use shadeloom_source::{Diagnostic, Result};

const VARIABLE: &str = "SHADELOOM_CPU";

/// A way of running kernels. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    Avx512,
    Avx2,
    Interpreter,
}

impl Backend {
    const FASTEST_FIRST: [Self; 3] = [Self::Avx512, Self::Avx2, Self::Interpreter];

    /// The one that `SHADELOOM_CPU` names, or else the fastest that this processor runs.
    pub fn chosen() -> Result<Self> {
        match std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => Self::named(&name.to_string_lossy()),
            None => Ok(Self::available().next().unwrap_or(Self::Interpreter)),
        }
    }

    /// Those that this processor and build can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::FASTEST_FIRST.into_iter().filter(|backend| backend.is_available())
    }

    fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Interpreter => "interpreter",
        }
    }

    fn named(name: &str) -> Result<Self> {
        let known = Self::FASTEST_FIRST.into_iter().find(|backend| backend.name().eq_ignore_ascii_case(name));
        let unknown = || {
            Diagnostic::error("cpu-backend", format!("{VARIABLE} is `{name}`, which names no back end"))
                .with_help("use `avx512`, `avx2` or `interpreter`")
        };
        known.ok_or_else(unknown)?.checked()
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if self.is_available() {
            return Ok(self);
        }
        let message = format!("the `{}` back end cannot run on this processor or in this build", self.name());
        Err(Diagnostic::error("cpu-backend", message).with_help(format!("unset {VARIABLE}")).into())
    }

    fn is_available(self) -> bool {
        #[cfg(all(feature = "jit", target_arch = "x86_64"))]
        if crate::jit::Isa::of(self).is_some() {
            return true;
        }
        self == Self::Interpreter
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Avx512 => "AVX-512 JIT",
            Self::Avx2 => "AVX2 JIT",
            Self::Interpreter => "interpreter",
        })
    }
}
