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
    /// The length and the CRC-32 that the journal records for the file of `data`.
    pub data_file: (u64, u32),
    pub encoder: Encoder,
}

/// Reads the journal in bounded memory, and shows `on_counted` each pair in scheduled order. It changes nothing and
/// takes no lock, so it works on a live run too.
pub fn replay(folder: &Path, mut on_counted: impl FnMut(&RunState, Counted) -> Result<()>) -> Result<Replayed> {
    let (mut reader, header) = Reader::open(folder)?;
    let mut state = RunState::new(&header);
    let (mut details_length, mut data_file) = (0, (0, 0));
    let mut apply = |record: Record, reader: &Reader| {
        if let Record::Game { sheet: details, .. } | Record::Evaluation { output: details, .. } = &record {
            details_length = details.end.max(details_length);
        }
        let counted = state.apply(record).map_err(|cause| reader.damage(cause))?;
        counted.map_or(Ok(()), |counted| on_counted(&state, counted))
    };
    while let Some(record) = reader.next_record()? {
        match record {
            Record::Data(games) => {
                data_file = (games.bytes, games.crc);
                games.into_records().try_for_each(|record| apply(record, &reader))?;
            }
            _ => apply(record, &reader)?,
        }
    }
    let (records_length, encoder) = reader.finish();
    Ok(Replayed { state, header, records_length, details_length, data_file, encoder })
}
