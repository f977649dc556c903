//! The same scored games, written plainly and in the styles of Lichess.

use std::io::Write;
use std::sync::LazyLock;

use flate2::Compression;
use flate2::write::GzEncoder;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::{fen, position, random_game, wrap};

const SET_UP: &str = "r3k2r/ppp2ppp/2n2n2/8/8/2N2N2/PPP2PPP/R3K2R b KQkq - 3 12";

static GAMES: LazyLock<Vec<Game>> = LazyLock::new(|| (0..60).map(Game::numbered).collect());

struct Game {
    number: usize,
    moves: Vec<(Chess, SanPlus)>,
}

impl Game {
    fn numbered(number: usize) -> Self {
        let start = if number % 10 == 3 { position(SET_UP) } else { Chess::new() };
        Self { number, moves: random_game(start, 60, number as u64) }
    }

    fn result(&self) -> &str {
        ["1-0", "0-1", "1/2-1/2"][self.number % 3]
    }

    /// The score after a ply, in pawns for White. Some games and moves have none, and some scores are mates.
    fn eval(&self, ply: usize) -> String {
        match self.moves.get(ply + 1).filter(|_| self.number % 7 != 6 && ply % 19 != 18) {
            None => String::new(),
            Some(_) if ply % 23 == 22 => "[%eval #-3]".to_owned(),
            Some((after, _)) => format!("[%eval {:?}]", f64::from(centipawns_for_white(after)) / 100.0),
        }
    }

    fn tags(&self) -> String {
        let (start, result) = (&self.moves[0].0, self.result());
        let variant = match *start == Chess::new() {
            true => "[Variant \"Standard\"]\n".to_owned(),
            false => format!("[Variant \"From Position\"]\n[FEN \"{}\"]\n[SetUp \"1\"]\n", fen(start)),
        };
        let termination = if self.number % 5 == 4 { "Time forfeit" } else { "Normal" };
        format!(
            "[Event \"Rated blitz game\"]\n[Round \"-\"]\n[White \"?\"]\n[Black \"?\"]\n[Result \"{result}\"]\n{variant}\
             [Opening \"Grünfeld Defence: Réti's line\"]\n[TimeControl \"180+2\"]\n[Termination \"{termination}\"]\n"
        )
    }

    /// `annotate` is given a ply's number, its move number and its eval, and returns what follows the move.
    fn pgn(&self, width: usize, annotate: impl Fn(usize, &str, &str) -> String) -> String {
        let written = self.moves.iter().enumerate().map(|(ply, (position, san))| {
            let number = format!("{}{}", position.fullmoves(), position.turn().fold_wb(".", "..."));
            format!("{number} {san}{} ", annotate(ply, &number, &self.eval(ply)))
        });
        format!("{}\n{}\n\n\n", self.tags(), wrap(&(written.collect::<String>() + self.result()), width))
    }
}

fn centipawns_for_white(position: &Chess) -> i32 {
    let board = position.board();
    170 * (board.white().count() as i32 - board.black().count() as i32) + 13
}

/// The games with nothing but their evals.
pub fn plain_pgn() -> String {
    GAMES.iter().map(|game| game.pgn(usize::MAX, |_, _, eval| format!(" {{{eval}}}"))).collect()
}

/// The games with clocks and glyphs, in short lines, so that a line may end between `%eval` and its number.
pub fn gzipped_database() -> Vec<u8> {
    let annotate = |ply, _: &str, eval: &str| {
        format!("{} {{ {eval} [%clkc {}] }}", ["", " $6", "", " $2", " $4"][ply % 5], 18_000 - 97 * ply)
    };
    let text: String = GAMES.iter().map(|game| game.pgn(76, annotate)).collect();
    assert!(text.contains("[%eval\n"));
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

/// The games on one line each, with suffixes, several comments on a move, and variations that have evals of their own.
pub fn zstd_user_export() -> Vec<u8> {
    let annotate = |ply, number: &str, eval: &str| {
        let comment = format!("{{ {eval} [%clk 0:02:{:02}] }}", 59 - ply % 60);
        let variation = format!("({number} Kh1 {{ [%eval 9.99] }} ({number} a4 $1) Kh8)");
        match ply % 6 {
            1 => format!("?! {{ (0.31 → -0.42) A slip; Kh1 was better. }} {comment} {variation}"),
            3 => format!(" {comment} {{ D70 Grünfeld Defence }}"),
            5 => format!("?? {comment}"),
            _ => format!(" {comment}"),
        }
    };
    let text: String = GAMES.iter().map(|game| game.pgn(usize::MAX, annotate)).collect();
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

/// Positions of the games, each with the result for White, the score for the side to move and the game's name.
pub fn labelled_epd() -> String {
    let line = |game: &Game, position: &Chess| {
        let fields = fen(position).split(' ').take(4).collect::<Vec<_>>().join(" ");
        let score = position.turn().fold_wb(1, -1) * centipawns_for_white(position);
        format!("{fields} c9 \"{}\"; ce {score}; id \"game{}\";\n", game.result(), game.number)
    };
    let lines = GAMES.iter().flat_map(|game| {
        game.moves.iter().filter(|(position, _)| !position.is_check()).map(move |(position, _)| line(game, position))
    });
    lines.collect()
}
