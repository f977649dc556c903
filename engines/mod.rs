//! The bundled players. They know nothing of the manager.

pub mod chess;
pub mod connect_four;
