//! Why a game in a PGN file ended, from its `Termination` tag, its last comment and its last position.

use crate::chess::{Fault, GameResult, Side, Termination};

/// The phrases that fastchess and cutechess-cli write. The first match wins, so the more exact ones come first.
const PHRASES: [(&str, Termination); 16] = [
    ("stall", Termination::Stall),
    ("disconnect", Termination::Crash),
    ("abandon", Termination::Crash),
    ("illegal", Termination::IllegalMove),
    ("infraction", Termination::IllegalMove),
    ("time forfeit", Termination::TimeForfeit),
    ("on time", Termination::TimeForfeit),
    ("timeout", Termination::TimeForfeit),
    ("syzygy", Termination::Tablebase),
    ("maximal game length", Termination::MaxMoves),
    ("adjudicat", Termination::Adjudication),
    ("stalemate", Termination::Stalemate),
    (" mates", Termination::Checkmate),
    ("repetition", Termination::Repetition),
    ("fifty", Termination::FiftyMoves),
    ("insufficient", Termination::InsufficientMaterial),
];

/// A game that its players resigned or agreed to draw counts as adjudicated.
pub fn termination(tag: &str, last_comment: &str, on_the_board: Option<Termination>) -> Termination {
    let text = format!("{tag} {last_comment}").to_ascii_lowercase();
    let stated = PHRASES.iter().find(|(phrase, _)| text.contains(phrase)).map(|&(_, termination)| termination);
    stated.or(on_the_board).unwrap_or(Termination::Adjudication)
}

/// The loser is at fault. A time forfeit can also end in a draw, and then the side to move is at fault.
pub fn fault(termination: Termination, result: GameResult, to_move: Side) -> Option<Fault> {
    use Termination::{Crash, IllegalMove, Stall, TimeForfeit};
    let side = match result {
        GameResult::WhiteWins => Side::Black,
        GameResult::BlackWins => Side::White,
        GameResult::Draw => to_move,
    };
    matches!(termination, Crash | IllegalMove | Stall | TimeForfeit).then(|| Fault { side, detail: String::new() })
}
