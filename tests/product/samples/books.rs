//! Zipped opening books.

use std::io::{Cursor, Write};

use shakmaty::{Chess, Position};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{fen, position, random_game, wrap};

/// The number of openings in each book.
pub const OPENINGS: usize = 960;

/// The file name and content of a PGN book, a Chess960 book, and books of early, middlegame and endgame positions.
pub fn zipped() -> [(String, Vec<u8>); 5] {
    let endgame = position("6k1/pp3pp1/4n2p/8/8/2B3P1/PP3P1P/6K1 w - - 0 40");
    [
        ("eight-moves.pgn", (0..OPENINGS as u64).map(eight_moves).collect()),
        ("chess960.epd", (0..OPENINGS as u32).map(chess960_start).collect()),
        ("two-moves.epd", positions_after(&Chess::new(), 4)),
        ("middlegames.epd", positions_after(&Chess::new(), 16)),
        ("endgames.epd", positions_after(&endgame, 7)),
    ]
    .map(|(name, text): (_, String)| (format!("{name}.zip"), zip(name, &text)))
}

/// The games have Windows line ends, and a result although they stop in the opening.
fn eight_moves(number: u64) -> String {
    let mut games = (0..).map(|attempt| random_game(Chess::new(), 17, attempt * OPENINGS as u64 + number));
    let game = games.find(|game| game.len() == 17).unwrap();
    let written = game[..16]
        .iter()
        .map(|(position, san)| position.turn().fold_wb(format!("{}. {san} ", position.fullmoves()), format!("{san} ")));
    let moves = wrap(&(written.collect::<String>() + "1/2-1/2"), 74);
    format!("[Event \"?\"]\n[Round \"1\"]\n[Result \"1/2-1/2\"]\n[Eco \"A00\"]\n\n{moves}\n\n").replace('\n', "\r\n")
}

/// The castling rights are `KQkq`, so only the places of the king and the rooks show that the book is of Chess960.
fn chess960_start(number: u32) -> String {
    cozy_chess::Board::chess960_startpos(number).to_string() + "\n"
}

fn positions_after(start: &Chess, plies: usize) -> String {
    let ends = (0..).filter_map(|seed| Some(random_game(start.clone(), plies + 1, seed).get(plies)?.0.clone()));
    ends.filter(|end| !end.is_game_over()).take(OPENINGS).map(|end| fen(&end) + "\n").collect()
}

fn zip(name: &str, text: &str) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated)).unwrap();
    archive.write_all(text.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}
