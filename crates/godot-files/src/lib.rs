//! Godot projects, resources, scene trees, meshes and textures.
