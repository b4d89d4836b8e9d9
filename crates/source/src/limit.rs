use crate::Diagnostic;

/// A bound on input, set well above real use. `docs/limits.md` lists them all.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted, in the plural: "vertices in a mesh".
    pub what: &'static str,
    pub most: u64,
}

impl Limit {
    pub const fn new(what: &'static str, most: u64) -> Self {
        Self { what, most }
    }

    /// Refuses a count that is past the limit.
    pub fn check(&self, count: impl TryInto<u64>) -> Result<(), Diagnostic> {
        match count.try_into() {
            Ok(count) if count <= self.most => Ok(()),
            _ => Err(self.refusal()),
        }
    }

    pub fn refusal(&self) -> Diagnostic {
        Diagnostic::error("limit", format!("past the limit of {} {}", self.most, self.what))
    }
}
