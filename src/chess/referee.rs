//! The rules of chess: which moves are legal, and when a game is over.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shakmaty::attacks::queen_attacks;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Bitboard, CastlingMode, Chess, Color, EnPassantMode, Move, Position, PositionError, Role};

use super::game::{Ending, Termination};

#[derive(Clone)]
pub struct Referee {
    position: Chess,
    mode: CastlingMode,
    /// The hash of every position so far, the current one last.
    history: Vec<u64>,
    /// The `position` command for the game so far.
    command: Vec<u8>,
    /// The position before the last capture or pawn move, and that move's offset in `command`.
    last_zeroing: Option<(Chess, usize)>,
}

/// Which of a game's moves the `position` command lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum History {
    #[default]
    Full,
    /// The moves from the last capture or pawn move on. No earlier position can repeat.
    Recent,
}

impl Referee {
    pub fn new(start: Chess, mode: CastlingMode) -> Self {
        let mut command = b"position ".to_vec();
        if mode.is_standard() && start == Chess::default() && start.fullmoves().get() == 1 && start.halfmoves() == 0 {
            command.extend_from_slice(b"startpos");
        } else {
            command.extend_from_slice(b"fen ");
            append_fen(&start, mode, &mut command);
        }
        Self { history: vec![hash(&start)], position: start, mode, command, last_zeroing: None }
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    pub fn fen(&self) -> String {
        Fen::from_position(&self.position, EnPassantMode::Legal).to_string()
    }

    pub fn position_command(&self) -> &[u8] {
        &self.command
    }

    /// The `position` command with the moves that `history` asks for. A shortened one is written to `buffer`.
    pub fn command_with<'a>(&'a self, history: History, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let (History::Recent, Some((start, offset))) = (history, &self.last_zeroing) else { return &self.command };
        buffer.clear();
        buffer.extend_from_slice(b"position fen ");
        append_fen(start, self.mode, buffer);
        buffer.extend_from_slice(b" moves ");
        buffer.extend_from_slice(&self.command[*offset..]);
        buffer
    }

    pub fn plies(&self) -> usize {
        self.history.len() - 1
    }

    /// Plays a move that is known to be legal, and returns it in this game's notation.
    pub fn play(&mut self, legal: Move) -> UciMove {
        let written = legal.to_uci(self.mode);
        self.command.extend_from_slice(if self.plies() == 0 { b" moves " } else { b" " });
        if legal.is_zeroing() {
            self.last_zeroing = Some((self.position.clone(), self.command.len()));
        }
        written.append_ascii_to(&mut self.command);
        self.position.play_unchecked(legal);
        self.history.push(hash(&self.position));
        written
    }

    /// Returns the move if it is legal. Castling is king-takes-rook in Chess960, and only there.
    pub fn legal_move(&self, proposed: UciMove) -> Option<Move> {
        proposed.to_move(&self.position).ok().filter(|legal| legal.to_uci(self.mode) == proposed)
    }

    /// Castling as the king taking its rook, or as the king going more than a step to its square, in either variant.
    pub fn castling_in_any_notation(&self, proposed: UciMove) -> Option<Move> {
        let is_leap = matches!(proposed, UciMove::Normal { from, to, .. } if from.distance(to) > 1);
        let is_meant = |castling: &Move| {
            castling.to_uci(CastlingMode::Chess960) == proposed
                || (is_leap && castling.to_uci(CastlingMode::Standard) == proposed)
        };
        self.position.legal_moves().into_iter().filter(|legal| legal.is_castle()).find(is_meant)
    }

    pub fn would_repeat(&self, legal: Move) -> bool {
        let mut next = self.position.clone();
        next.play_unchecked(legal);
        self.history.contains(&hash(&next))
    }

    /// Mate comes before every draw, and the draws that end a game at once before the two that a player claims.
    pub fn ending(&self) -> Option<Ending> {
        let can_move = self.has_free_pawn() || !self.position.legal_moves().is_empty();
        if !can_move && self.position.is_check() {
            return Some(Ending::loss(self.position.turn(), Termination::Checkmate));
        }
        let draw = if self.position.is_insufficient_material() {
            Termination::InsufficientMaterial
        } else if !can_move {
            Termination::Stalemate
        } else if self.position.halfmoves() >= 100 {
            Termination::FiftyMoves
        } else if self.occurrences() >= 3 {
            Termination::Repetition
        } else {
            return None;
        };
        Some(Ending::draw(draw))
    }

    /// Whether a pawn that cannot be pinned can step forward. That is usual, and spares generating every move.
    fn has_free_pawn(&self) -> bool {
        let (board, turn) = (self.position.board(), self.position.turn());
        let lines = board.king_of(turn).map_or(Bitboard::FULL, |king| queen_attacks(king, Bitboard::EMPTY));
        let steps = (self.position.our(Role::Pawn) & !lines).shift(turn.fold_wb(8, -8));
        (steps & !board.occupied()).any() && !self.position.is_check()
    }

    /// A side that runs out of time loses only if its opponent could still mate.
    pub fn flag_fall(&self, flagged: Color) -> Ending {
        if self.position.has_insufficient_material(!flagged) {
            Ending::draw(Termination::TimeForfeit)
        } else {
            Ending::loss(flagged, Termination::TimeForfeit)
        }
    }

    fn occurrences(&self) -> usize {
        let reversible = self.history.iter().rev().take(self.position.halfmoves() as usize + 1);
        reversible.step_by(2).filter(|&hash| Some(hash) == self.history.last()).count()
    }

    /// A hash of all the game's positions in their order, by which identical games are recognised.
    pub fn game_hash(&self) -> u64 {
        self.history.iter().fold(0, |sum: u64, hash| sum.rotate_left(7).wrapping_mul(31) ^ hash)
    }
}

/// Reads a FEN that a referee wrote, allowing the oddities that a book may have. An error names `source`.
pub fn read_position(fen: &str, mode: CastlingMode, source: &str) -> Result<Chess> {
    let position = fen.parse::<Fen>()?.into_position(mode).or_else(PositionError::ignore_too_much_material);
    position.or_else(PositionError::ignore_impossible_check).with_context(|| format!("{source} has a bad FEN"))
}

/// Writes a position for an engine. In Chess960, UCI has castling rights by file.
pub(super) fn append_fen(position: &Chess, mode: CastlingMode, command: &mut Vec<u8>) {
    match mode {
        CastlingMode::Standard => Fen::from_position(position, EnPassantMode::Legal).append_ascii_to(command),
        CastlingMode::Chess960 => command.extend(shredder_fen(position).bytes()),
    }
}

/// The FEN with its castling rights by file, as in `HFhf`.
pub(super) fn shredder_fen(position: &Chess) -> String {
    let fen = Fen::from_position(position, EnPassantMode::Legal).to_string();
    let rooks = position.castles().castling_rights();
    if rooks.is_empty() {
        return fen;
    }
    let files = |color: Color| (rooks & color.backrank()).into_iter().rev().map(|rook| rook.file());
    let white = files(Color::White).map(|file| file.upper_char());
    let rights: String = white.chain(files(Color::Black).map(|file| file.char())).collect();
    let mut fields: Vec<&str> = fen.split(' ').collect();
    fields[2] = &rights;
    fields.join(" ")
}

/// An en-passant square makes a position different only if the capture is legal.
fn hash(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::GameResult;

    fn referee(fen: &str, mode: CastlingMode, moves: &str) -> Referee {
        let mut referee = Referee::new(fen.parse::<Fen>().unwrap().into_position(mode).unwrap(), mode);
        for text in moves.split_whitespace() {
            assert_eq!(referee.ending(), None, "before {text}");
            referee.play(referee.legal_move(text.parse().unwrap()).unwrap());
        }
        referee
    }

    fn ending(fen: &str, moves: &str) -> Option<Termination> {
        referee(fen, CastlingMode::Standard, moves).ending().map(|ending| ending.termination)
    }

    #[test]
    fn mate_and_stalemate_come_before_the_fifty_move_rule() {
        let fen = "7k/8/6K1/8/8/8/8/5Q2 w - - 99 80";
        assert_eq!(ending(fen, "f1f8"), Some(Termination::Checkmate));
        assert_eq!(ending(fen, "f1f7"), Some(Termination::Stalemate));
        assert_eq!(ending(fen, "f1f2"), Some(Termination::FiftyMoves));
    }

    #[test]
    fn only_material_that_cannot_mate_is_insufficient() {
        assert_eq!(ending("4k3/8/8/8/8/8/3r4/2B1K3 w - - 0 1", "c1d2"), Some(Termination::InsufficientMaterial));
        assert_eq!(ending("4kb2/8/8/8/8/8/8/2B1K3 w - - 0 1", ""), Some(Termination::InsufficientMaterial));
        assert_eq!(ending("2b1k3/8/8/8/8/8/8/2B1K3 w - - 0 1", ""), None);
        assert_eq!(ending("4k3/8/8/8/8/8/8/1N2K1N1 w - - 0 1", ""), None);
    }

    #[test]
    fn repetition_compares_castling_and_only_legal_en_passant() {
        let shuffle = "e8d8 e1d1 d8e8 d1e1 e8d8 e1d1 d8e8 d1e1";
        let after_push = |fen| ending(fen, &format!("a2a4 {shuffle}"));
        assert_eq!(after_push("4k3/8/8/8/8/8/P7/4K3 w - - 0 1"), Some(Termination::Repetition));
        assert_eq!(after_push("4k3/8/8/8/1p6/8/P7/4K3 w - - 0 1"), None);
        assert_eq!(after_push("4k3/8/8/8/8/8/P7/4K2R w K - 0 1"), None);
    }

    #[test]
    fn the_recent_moves_begin_with_the_last_capture_or_pawn_move() {
        let recent = |moves| {
            let game = referee("4k3/8/8/8/8/8/P7/4K3 w - - 7 30", CastlingMode::Standard, moves);
            String::from_utf8(game.command_with(History::Recent, &mut Vec::new()).to_vec()).unwrap()
        };
        assert_eq!(recent("e1d1 e8d8"), "position fen 4k3/8/8/8/8/8/P7/4K3 w - - 7 30 moves e1d1 e8d8");
        assert_eq!(recent("e1d1 e8d8 a2a4 d8e8"), "position fen 3k4/8/8/8/8/8/P7/3K4 w - - 9 31 moves a2a4 d8e8");
    }

    #[test]
    fn a_time_forfeit_loses_only_against_mating_material() {
        let result = |fen| referee(fen, CastlingMode::Standard, "").flag_fall(Color::White).result;
        assert_eq!(result("4k3/8/8/8/8/8/8/3QK3 w - - 0 1"), GameResult::Draw);
        assert_eq!(result("1n2k3/8/8/8/8/8/P7/4K3 w - - 0 1"), GameResult::BlackWins);
    }

    #[test]
    fn castling_is_king_takes_rook_in_chess960_alone() {
        let castles = |fen, mode, text: &str| {
            referee(fen, mode, "").legal_move(text.parse().unwrap()).map(|legal| legal.is_castle())
        };
        let (standard, chess960) = (CastlingMode::Standard, CastlingMode::Chess960);
        assert_eq!(castles("4k3/8/8/8/8/8/8/6KR w H - 0 1", chess960, "g1h1"), Some(true));
        assert_eq!(castles("4k3/8/8/8/8/8/8/5K1R w H - 0 1", chess960, "f1g1"), Some(false));
        assert_eq!(castles("4k3/8/8/8/8/8/8/5K1R w H - 0 1", chess960, "f1h1"), Some(true));
        assert_eq!(castles("4k3/8/8/8/8/8/8/RK5r w A - 0 1", chess960, "b1a1"), None);
        assert_eq!(castles("4k3/8/8/8/8/8/8/rRK5 w B - 0 1", chess960, "c1b1"), None);
        assert_eq!(castles("4k3/8/8/8/8/8/8/4K2R w K - 0 1", standard, "e1g1"), Some(true));
        assert_eq!(castles("4k3/8/8/8/8/8/8/4K2R w K - 0 1", standard, "e1h1"), None);
        assert_eq!(castles("4k3/8/8/8/8/8/8/4K2R w K - 0 1", chess960, "e1g1"), None);
    }
}
