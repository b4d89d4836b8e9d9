//! Runs game-engine shaders without the engine.
