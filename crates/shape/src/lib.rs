//! Exact normals, bounds, derivatives and baking of displaced surfaces.
