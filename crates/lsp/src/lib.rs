//! The language server.

pub mod uri;
