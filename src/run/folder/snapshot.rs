//! Reading a run's summary and its other refreshed files in place of its journal, which takes far longer.

use std::io::{self, Read};
use std::path::Path;

use super::exported::{EXPORTED_FILE, Exported};
use super::is_in_use;
use crate::journal::{DETAILS_FILE, RECORDS_FILE};
use crate::platform::open_beneath;
use crate::report::SUMMARY_FILE;
use crate::report::history::Row;

/// This is far above the summary of a run with the most parameters.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Returns the text of the summary and its row, if the refreshed files say where the run stands now. They do not if the
/// run was killed, if its journal was touched since, or if the first release wrote them.
pub fn current_summary(run: &Path) -> Option<(String, Row)> {
    let summary = read_own_file(run, SUMMARY_FILE)?;
    let row: Row = serde_json::from_str(&summary).ok()?;
    let is_current = if row.state.is_live() { is_in_use(run) } else { is_journal_untouched(run).ok()? };
    is_current.then_some((summary, row))
}

/// Returns a refreshed file, if it is as it was last written.
pub fn read_own_file(run: &Path, name: &str) -> Option<String> {
    let content = io::read_to_string(open_beneath(run, name.as_ref()).ok()?.take(MAX_FILE_BYTES)).ok()?;
    Exported::read(run)?.is_latest(name, content.as_bytes()).then_some(content)
}

/// Each refresh writes the record of the files after the journal.
fn is_journal_untouched(run: &Path) -> io::Result<bool> {
    let modified = |name| run.join(name).metadata()?.modified();
    Ok(modified(RECORDS_FILE)?.max(modified(DETAILS_FILE)?) <= modified(EXPORTED_FILE)?)
}
