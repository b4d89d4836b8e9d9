//! Tests through the command line and the library. One binary keeps the build quick.

mod support;
