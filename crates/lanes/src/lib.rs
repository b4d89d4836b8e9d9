//! Runs IR across SIMD lanes, by JIT or by interpreter.
