//! The check of a book before play: all of a small book, and an evenly spaced sample of a large one.

use anyhow::{Result, bail};

use super::index::{BookText, OpeningSpan};
use super::opening::RulesHint;

/// A book of up to this many openings is checked whole.
const MAX_CHECKED_WHOLE: usize = 2_000;
/// Of a larger book, this many openings are checked, evenly spaced.
const SAMPLE_SIZE: usize = 500;
/// Both ends of a large book are checked too, since titles and truncated lines are found there.
const CHECKED_AT_EACH_END: usize = 20;
const LISTED_BAD_LINES: usize = 5;

#[derive(Clone)]
pub struct SampleCheck {
    /// The openings that were shown to be usable. There is at least one.
    pub usable: Vec<OpeningSpan>,
    pub chess960: bool,
    pub warnings: Vec<String>,
}

impl SampleCheck {
    /// Checks a sample of `spans`, which are in the file's order and not empty, and removes those found unusable.
    pub fn run(book_text: &BookText, spans: &mut Vec<OpeningSpan>, force_chess960: bool) -> Result<Self> {
        let parsed: Vec<_> = sample(spans).map(|span| (span, book_text.parse(span))).collect();
        let checked = parsed.len();
        let rules: Vec<_> =
            parsed.iter().filter_map(|(span, parsed)| Some((*span, parsed.as_ref().ok()?.rules))).collect();
        let mut warnings = Vec::new();
        let chess960 = force_chess960 || needs_chess960(&rules, &book_text.file, &mut warnings);

        if let Some((span, _)) = parsed.iter().find(|(_, parsed)| parsed.as_ref().is_ok_and(|it| it.has_unread_moves)) {
            let place = format!("{}, line {}", book_text.file, span.line);
            warnings.push(format!("{place}: moves after a position are played only if the word `moves` comes first"));
        }
        let (mut usable, mut bad) = (Vec::new(), Vec::new());
        for (span, parsed) in parsed {
            match parsed.and_then(|parsed| parsed.into_opening(chess960)) {
                Ok(_) => usable.push(span),
                Err(reason) => bad.push((span, reason)),
            }
        }
        let mut bad_lines = bad.iter().map(|(span, reason)| book_text.describe_bad(*span, reason));
        if usable.is_empty()
            && let Some(first) = bad_lines.next()
        {
            bail!("{first}; none of the {checked} openings checked is usable: {}", book_text.advice());
        }
        warnings.extend(bad_lines.take(LISTED_BAD_LINES).map(|line| format!("skipping {line}")));
        if bad.len() > LISTED_BAD_LINES {
            warnings.push(format!("{}: {} of the {checked} openings checked are skipped", book_text.file, bad.len()));
        }
        spans.retain(|span| bad.binary_search_by_key(span, |(bad_span, _)| *bad_span).is_err());
        Ok(Self { usable, chess960, warnings })
    }
}

fn sample(spans: &[OpeningSpan]) -> impl Iterator<Item = OpeningSpan> {
    let count = spans.len();
    let ends = if count <= MAX_CHECKED_WHOLE { count } else { CHECKED_AT_EACH_END };
    let (head, rest) = spans.split_at(ends);
    let (middle, tail) = rest.split_at(rest.len().saturating_sub(ends));
    // An odd step samples both kinds of line in a book that alternates between two.
    head.iter().chain(middle.iter().step_by((count / SAMPLE_SIZE) | 1)).chain(tail).copied()
}

/// A stray standard FEN with stale castling rights reads as X-FEN, and must not change the rules of a whole run.
/// So X-FEN decides only where it makes up a tenth of the openings that have castling rights.
fn needs_chess960(rules: &[(OpeningSpan, RulesHint)], file: &str, warnings: &mut Vec<String>) -> bool {
    let with_hint = |wanted: RulesHint| rules.iter().filter(move |(_, rules)| *rules == wanted).map(|(span, _)| span);
    if with_hint(RulesHint::Chess960).next().is_some() {
        return true;
    }
    let Some(OpeningSpan { line, .. }) = with_hint(RulesHint::Chess960Implied).next() else { return false };
    let (implied, standard) = (with_hint(RulesHint::Chess960Implied).count(), with_hint(RulesHint::Standard).count());
    let is_common = 10 * implied >= implied + standard;
    if is_common && implied < standard {
        warnings.push(format!("playing Chess960, as the castling rights in {file}, line {line} need it"));
    }
    is_common
}
