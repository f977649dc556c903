//! `git:` engines, from real repositories that are built by real `make` and `cargo`.

mod bench;
mod builds;
mod cache;
mod project_file;
mod record;
pub mod repository;
mod resuming;
mod sources;
