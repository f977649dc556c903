//! The journal, from which all that is known of a run follows. `docs/runs.md` describes the format.
//!
//! The [`record`]s go to one file. Each trial's bulky [`Details`] go to another, which resuming does not read. The
//! [`state`] holds the sums that are kept from the records.

mod details;
mod format1;
mod line;
mod outcome;
mod reader;
pub mod record;
pub mod state;

pub use details::{Details, DetailsReader};
pub use line::Encoder;
pub use outcome::{ConnectFourGame, Evaluation, GameTermination, TrialOutcome};
pub use reader::Reader;
pub use record::{Extent, FileHash, Header, Joined, Machine, Record, Session, Status};

pub const RECORDS_FILE: &str = "journal.jsonl";
pub const DETAILS_FILE: &str = "moves.jsonl";

/// The number is raised when an older release could no longer read a journal, or would misjudge it. Every release
/// reads all earlier formats.
pub const NEWEST_FORMAT: u32 = 2;
