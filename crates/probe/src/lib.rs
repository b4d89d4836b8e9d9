//! Traces a pixel or a vertex, and finds where NaNs start.
