//! The check of a book before play: all of a small book, and a spread of a large one.

use anyhow::{Result, bail};

use super::index::{Contents, Entry};
use super::opening::Rules;

/// A book of up to this many openings is checked whole.
const CHECKED_WHOLE: usize = 2_000;
/// Of a larger book, this many openings are checked, evenly spaced.
const SPREAD: usize = 500;
/// So are this many at each end, where titles and cut-off lines are found.
const ENDS: usize = 20;
const LISTED_BAD_LINES: usize = 5;

pub struct Sample {
    pub usable: Vec<Entry>,
    /// In the file's order.
    pub bad: Vec<Entry>,
    pub chess960: bool,
    pub warnings: Vec<String>,
}

impl Sample {
    /// Checks a sample of `entries`, of which there is at least one.
    pub fn check(contents: &Contents, entries: &[Entry], force_chess960: bool) -> Result<Self> {
        let parsed: Vec<_> = choose(entries).map(|entry| (entry, contents.parse(entry))).collect();
        let checked = parsed.len();
        let rules: Vec<_> =
            parsed.iter().filter_map(|(entry, parsed)| Some((*entry, parsed.as_ref().ok()?.rules))).collect();
        let mut warnings = Vec::new();
        let chess960 = force_chess960 || calls_for_chess960(&rules, &contents.file, &mut warnings);

        let (mut usable, mut bad) = (Vec::new(), Vec::new());
        for (entry, parsed) in parsed {
            match parsed.and_then(|parsed| parsed.into_opening(chess960)) {
                Ok(_) => usable.push(entry),
                Err(reason) => bad.push((entry, reason)),
            }
        }
        let mut bad_lines = bad.iter().map(|(entry, reason)| contents.bad_line(*entry, reason));
        if usable.is_empty()
            && let Some(first) = bad_lines.next()
        {
            bail!("{first}; none of the {checked} openings checked is usable: {}", contents.advice());
        }
        warnings.extend(bad_lines.take(LISTED_BAD_LINES).map(|line| format!("skipping {line}")));
        if bad.len() > LISTED_BAD_LINES {
            warnings.push(format!("{}: {} of the {checked} openings checked are skipped", contents.file, bad.len()));
        }
        Ok(Self { usable, bad: bad.into_iter().map(|(entry, _)| entry).collect(), chess960, warnings })
    }
}

fn choose(entries: &[Entry]) -> impl Iterator<Item = Entry> {
    let count = entries.len();
    let ends = if count <= CHECKED_WHOLE { count } else { ENDS };
    let (head, rest) = entries.split_at(ends);
    let (middle, tail) = rest.split_at(rest.len().saturating_sub(ends));
    // An odd step does not fall in with a book that alternates between two kinds of line.
    head.iter().chain(middle.iter().step_by((count / SPREAD) | 1)).chain(tail).copied()
}

/// A stray standard FEN with stale castling rights reads as X-FEN, and must not change the rules of a whole run.
/// So X-FEN decides only where it makes up a tenth of the openings that have castling rights.
fn calls_for_chess960(rules: &[(Entry, Rules)], file: &str, warnings: &mut Vec<String>) -> bool {
    let following = |wanted: Rules| rules.iter().filter(move |(_, rules)| *rules == wanted).map(|(entry, _)| entry);
    if following(Rules::Chess960).next().is_some() {
        return true;
    }
    let (implied, standard) = (following(Rules::Chess960Implied).count(), following(Rules::Standard).count());
    match following(Rules::Chess960Implied).next() {
        Some(first) if 10 * implied >= implied + standard => {
            if implied < standard {
                let line = first.line;
                warnings.push(format!("playing Chess960, as the castling rights in {file}, line {line} need it"));
            }
            true
        }
        _ => false,
    }
}
