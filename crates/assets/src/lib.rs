//! Image files, mesh files and primitive meshes.
