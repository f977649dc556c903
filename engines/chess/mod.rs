//! The bundled UCI chess engine.
