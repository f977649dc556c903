//! Rebuilding a run's state from its journal.

use std::path::Path;

use anyhow::Result;

use super::{Counted, RunState};
use crate::journal::{Encoder, Header, Reader, Record};

pub struct Replayed {
    pub state: RunState,
    pub header: Header,
    /// These two say where the intact part of each of the journal's files ends.
    pub records_length: u64,
    pub details_length: u64,
    pub encoder: Encoder,
}

/// Reads the journal in bounded memory, and shows `on_counted` each pair in scheduled order. It changes nothing and
/// takes no lock, so it works on a live run too.
pub fn replay(folder: &Path, mut on_counted: impl FnMut(&RunState, Counted) -> Result<()>) -> Result<Replayed> {
    let (mut reader, header) = Reader::open(folder)?;
    let mut state = RunState::new(&header);
    let mut details_length = 0;
    while let Some(record) = reader.next_record()? {
        if let Record::Game { sheet: details, .. } | Record::Evaluation { output: details, .. } = &record {
            details_length = details.end;
        }
        if let Some(counted) = state.apply(record).map_err(|cause| reader.damage(cause))? {
            on_counted(&state, counted)?;
        }
    }
    let (records_length, encoder) = reader.finish();
    Ok(Replayed { state, header, records_length, details_length, encoder })
}
