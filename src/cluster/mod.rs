//! Games on many machines, through a NATS server. `docs/cluster.md` is the manual.
//!
//! The `coordinator` is an executor that puts batches of pairs on a JetStream work queue, and each `worker` plays them
//! at ordinary tables. The server does the queueing and the redelivery. It holds nothing that the journal lacks, so
//! each session of a run has a queue of its own, which is rebuilt if it is lost.

mod access;
mod bundled;
pub mod coordinator;
mod link;
mod manifest;
pub mod protocol;
pub mod worker;

pub use access::{Access, Tls};
