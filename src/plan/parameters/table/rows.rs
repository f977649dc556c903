//! Splits a table into rows and cells, whichever delimiter it has.

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord};

use super::number::is_numeric;
use crate::plan::parameters::MAX_PARAMETERS;

/// The delimiters are listed from the least likely to the most likely, since the later wins a tie.
const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];
/// This leaves room for titles and headers beside the most parameters allowed.
const MAX_ROWS: usize = 4 * MAX_PARAMETERS;

pub struct TableRow {
    pub line: u64,
    /// The cells are trimmed, and empty ones at the end are dropped.
    pub cells: Vec<String>,
}

/// Returns the rows that are neither empty nor comments, and the delimiter that yields the most numeric cells.
pub fn split(text: &str) -> Result<(Vec<TableRow>, u8)> {
    let fit = |&delimiter: &u8| {
        let numbers = |row: &TableRow| row.cells.iter().filter(|cell| is_numeric(cell)).count().min(5);
        // A decimal comma cuts a row in the wrong places, and leaves the true delimiter in its cells.
        let is_clean = |row: &TableRow| !row.cells.iter().skip(1).any(|cell| cell.contains([';', '\t', '|']));
        rows(text, delimiter).take(50).filter(is_clean).map(|row| numbers(&row)).sum::<usize>()
    };
    // Spaces also pad the other delimiters, so they delimit only where nothing else does.
    let best = DELIMITERS.into_iter().max_by_key(fit).filter(|best| fit(best) > 0);
    let delimiter = best.unwrap_or(b' ');
    let mut rows: Vec<_> = rows(text, delimiter).take(MAX_ROWS).collect();
    ensure!(rows.len() < MAX_ROWS, "the table is over the limit of {MAX_PARAMETERS} parameters: tune them in groups");
    let margin = rows.iter().filter_map(|row| row.cells.iter().position(|cell| !cell.is_empty())).min().unwrap_or(0);
    for row in &mut rows {
        row.cells.drain(..margin);
    }
    Ok((rows, delimiter))
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = TableRow> {
    let reader =
        ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    // Rows of any length from valid UTF-8 in memory leave the reader no way to fail.
    reader.into_records().flatten().filter_map(move |record| row(&record, text, delimiter))
}

fn row(record: &StringRecord, text: &str, delimiter: u8) -> Option<TableRow> {
    let cells = record.iter().map(|cell| cell.trim_matches(|edge: char| edge.is_whitespace() || edge == '\u{feff}'));
    let mut cells: Vec<_> = cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).map(str::to_owned).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
    if ["#", "//", "```"].iter().any(|comment| cells[0].starts_with(comment)) {
        return None;
    }
    // A record's position lies before the blank lines that the reader skipped to reach it.
    let position = record.position()?;
    let blank_lines = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
    Some(TableRow { line: position.line() + blank_lines as u64, cells })
}
