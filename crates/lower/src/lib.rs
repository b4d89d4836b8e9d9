//! Turns a checked shader into IR.
