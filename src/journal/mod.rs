//! The journal: a run's one source of truth. `docs/runs.md` describes the format.
//!
//! Small records go to one file and the bulky score sheets to another, which resuming does not read.

mod line;
mod reader;
mod record;
mod sheets;
pub mod state;

pub use line::Encoder;
pub use reader::Reader;
pub use record::{Extent, FileHash, GameRecord, Header, Joined, Record, Session, Status};
pub use sheets::{SheetReader, encode_sheet};

pub const RECORDS_FILE: &str = "journal.jsonl";
pub const SHEETS_FILE: &str = "moves.jsonl";

/// Raised when an older release could no longer read the journal. Every release reads all earlier formats.
pub const FORMAT: u32 = 1;
