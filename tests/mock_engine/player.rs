//! The mock's choice of move: the largest capture with a given probability, and otherwise a random move.

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, Role};

#[derive(Default)]
pub struct Game {
    position: Chess,
    /// The last `position` command is kept, so that only the new moves of the next one need playing.
    command: String,
    chess960: bool,
}

impl Game {
    pub fn set_position(&mut self, command: &str, chess960: bool) {
        let known =
            command.strip_prefix(&self.command).filter(|rest| !self.command.is_empty() && rest.starts_with(' '));
        let moves = known.unwrap_or_else(|| {
            let (start, moves) = command.split_once(" moves").unwrap_or((command, ""));
            let fen = start.strip_prefix("fen ").map_or_else(Fen::default, |fen| fen.parse().unwrap());
            self.position = fen.into_position(CastlingMode::from_chess960(chess960)).unwrap();
            moves
        });
        for text in moves.split_whitespace().filter(|&word| word != "moves") {
            self.position.play_unchecked(text.parse::<UciMove>().unwrap().to_move(&self.position).unwrap());
        }
        (self.command, self.chess960) = (command.to_owned(), chess960);
    }

    pub fn choose(&self, seed: u64, skill: i64) -> String {
        let hash = self.position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0;
        let random =
            (hash ^ seed ^ u64::from(self.position.fullmoves().get())).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24;
        let mut moves = self.position.legal_moves();
        if moves.is_empty() {
            return "(none)".to_owned();
        }
        let first = (random / 100) as usize % moves.len();
        moves.rotate_left(first);
        let is_greedy = ((random % 100) as i64) < skill;
        let gain = |it: &&Move| it.capture().map_or(0, value) + it.promotion().map_or(0, value);
        let chosen = moves.iter().max_by_key(gain).filter(|_| is_greedy).unwrap_or(&moves[0]);
        chosen.to_uci(CastlingMode::from_chess960(self.chess960)).to_string()
    }

    pub fn is_bishop_and_knight_ending(&self) -> bool {
        let board = self.position.board();
        let has_one_each = board.bishops().count() == 1 && board.knights().count() == 1;
        has_one_each && board.occupied().count() == 4 && board.white().count() != 2
    }

    /// The material balance in centipawns, for the side to move.
    pub fn material(&self) -> i64 {
        let count = |role| self.position.our(role).count() as i64 - self.position.their(role).count() as i64;
        Role::ALL.into_iter().map(|role| count(role) * value(role)).sum()
    }
}

fn value(role: Role) -> i64 {
    [100, 300, 300, 500, 900, 0][role as usize - 1]
}
