//! Encodes a batch's games as reports that each fit in a NATS message.

use anyhow::{Result, ensure};

use crate::cluster::protocol::{MAX_MESSAGE_BYTES, PlayedPair, WorkerReport, encode};

const CUT_MARKER: &str = "[cut to fit a message]\n";

/// Returns one report if that fits, or else several. A pair is never split, but the evidence of its faults is cut.
pub fn encode_reports(batch: u64, pairs: Vec<PlayedPair>) -> Result<Vec<Vec<u8>>> {
    let report = WorkerReport::Played { batch, pairs };
    let message = encode(&report);
    let (true, WorkerReport::Played { mut pairs, .. }) = (message.len() > MAX_MESSAGE_BYTES, report) else {
        return Ok(vec![message]);
    };
    if pairs.len() > 1 {
        let later = pairs.split_off(pairs.len() / 2);
        return Ok([encode_reports(batch, pairs)?, encode_reports(batch, later)?].concat());
    }
    let evidence = pairs.iter_mut().flat_map(|pair| &mut pair.games).filter_map(|game| game.evidence.as_mut());
    let longest = evidence.flat_map(|it| [&mut it.dialogue, &mut it.script, &mut it.stderr]).max_by_key(|it| it.len());
    let has_cut = longest.is_some_and(cut_out_the_middle);
    ensure!(has_cut, "the moves of one pair take {} bytes, more than a message holds; set --max-moves", message.len());
    encode_reports(batch, pairs)
}

/// Keeps the start, which sets the engine up, and the end, which shows the fault. Returns whether `text` shrank.
fn cut_out_the_middle(text: &mut String) -> bool {
    let before = text.len();
    let line_start = |at: usize| {
        let at = text.floor_char_boundary(at);
        text[..at].rfind('\n').map(|end| end + 1).filter(|start| at - start < before / 8).unwrap_or(at)
    };
    let middle = line_start(before / 4)..line_start(before - before / 4);
    text.replace_range(middle, CUT_MARKER);
    text.len() < before
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::uci::Evidence;
    use crate::chess::{GameResult, Termination};
    use crate::cluster::protocol::GameReport;

    #[test]
    fn large_evidence_is_cut_and_no_pair_is_split() {
        let script = format!("uci\n{}go\n", "position startpos é\u{1}\n".repeat(30_000));
        let evidence = Some(Evidence { dialogue: script.clone(), script, ..Evidence::default() });
        let (result, termination) = (GameResult::WhiteWins, Termination::Crash);
        let game = GameReport { result, termination, plies: Vec::new(), started: 0, millis: 0, fault: None, evidence };
        let pairs = [0, 1].map(|index| PlayedPair { index, games: vec![game.clone(); 2] });
        let messages = encode_reports(1, pairs.into()).unwrap();
        assert_eq!(messages.len(), 2);
        for message in messages {
            let WorkerReport::Played { pairs, .. } = serde_json::from_slice(&message).unwrap() else { panic!() };
            let script = &pairs[0].games[1].evidence.as_ref().unwrap().script;
            assert!(message.len() <= MAX_MESSAGE_BYTES);
            assert!(script.starts_with("uci\n") && script.contains(CUT_MARKER) && script.ends_with("go\n"));
        }
    }
}
