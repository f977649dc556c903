//! Viriformat, the Viridithas engine's binary form of scored games, which the bullet trainer reads.
//!
//! A game is a header of 32 bytes with its first position and its result, four bytes for each move and its score, and
//! four zero bytes. Numbers are little-endian.

use std::io::{self, BufRead, Read};
use std::num::NonZeroU32;

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::uci::UciMove;
use shakmaty::{
    Bitboard, CastlingMode, Chess, Color, EnPassantMode, Move, Position, PositionError, Role, Setup, Square,
};

use super::ScoredGame;
use crate::chess::GameResult;

pub const HEADER_BYTES: usize = 32;
/// The header begins with the occupied squares, and its other fields begin at these bytes.
const PIECES: usize = 8;
const TURN_AND_EN_PASSANT: usize = 24;
const HALFMOVES: usize = 25;
const FULLMOVES: usize = 26;
const RESULT: usize = 30;

/// A piece takes four bits: its role from 0 to 5 or this, and `BLACK_PIECE`.
const ROOK_THAT_MAY_CASTLE: u8 = 6;
const BLACK_PIECE: u8 = 8;
const BLACK_TO_MOVE: u8 = 128;
const NO_EN_PASSANT: u8 = 64;
const RESULTS: [GameResult; 3] = [GameResult::BlackWins, GameResult::Draw, GameResult::WhiteWins];

/// A move has its two squares in the low twelve bits, then the role to which it promotes, and then one of these.
const EN_PASSANT: u16 = 1 << 14;
const CASTLING: u16 = 2 << 14;
const PROMOTION: u16 = 3 << 14;
const END_OF_GAME: [u8; 4] = [0; 4];
/// The fifty-move rule ends every game sooner.
const MAX_PLIES: usize = 20_000;

pub fn write_game(game: &ScoredGame, out: &mut Vec<u8>) -> Result<()> {
    let setup = game.start.to_setup(EnPassantMode::Legal);
    ensure!(setup.board.occupied().count() <= 32, "viriformat holds no position of over 32 pieces; use another book");
    let mut header = [0; HEADER_BYTES];
    header[..PIECES].copy_from_slice(&setup.board.occupied().0.to_le_bytes());
    for (index, (square, piece)) in setup.board.iter().enumerate() {
        let role = if setup.castling_rights.contains(square) { ROOK_THAT_MAY_CASTLE } else { piece.role as u8 - 1 };
        header[PIECES + index / 2] |= (role | piece.color.fold_wb(0, BLACK_PIECE)) << (index % 2 * 4);
    }
    header[TURN_AND_EN_PASSANT] =
        setup.turn.fold_wb(0, BLACK_TO_MOVE) | setup.ep_square.map_or(NO_EN_PASSANT, u8::from);
    header[HALFMOVES] = setup.halfmoves.try_into().unwrap_or(u8::MAX);
    let fullmoves = u16::try_from(setup.fullmoves.get()).unwrap_or(u16::MAX);
    header[FULLMOVES..][..2].copy_from_slice(&fullmoves.to_le_bytes());
    header[RESULT] = (2.0 * game.result.for_white().points()) as u8;
    out.extend(header);
    for &(played, score) in &game.moves {
        out.extend(pack_move(played).to_le_bytes().into_iter().chain(score.to_le_bytes()));
    }
    out.extend(END_OF_GAME);
    Ok(())
}

/// Castling is written as the king taking its rook.
fn pack_move(played: Move) -> u16 {
    let kind = match played {
        Move::Normal { promotion: Some(role), .. } => PROMOTION | (role as u16 - Role::Knight as u16) << 12,
        Move::EnPassant { .. } => EN_PASSANT,
        Move::Castle { .. } => CASTLING,
        _ => 0,
    };
    played.from().map_or(0, u16::from) | u16::from(played.to()) << 6 | kind
}

/// The format has no signature, but no text begins with the bytes of a legal position and a result.
pub fn is_start_of_game(bytes: &[u8]) -> bool {
    bytes.first_chunk().is_some_and(|header| parse_header(header).is_ok())
}

/// Returns the bytes of the next game, or what is left of them. They are empty at the end of the file.
pub fn read_game(reader: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    reader.take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
    for _ in 0..=MAX_PLIES {
        let mut entry = END_OF_GAME;
        match reader.read_exact(&mut entry) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
            read => bytes.extend(read.map(|()| entry)?),
        }
        if entry == END_OF_GAME {
            break;
        }
    }
    Ok(bytes)
}

pub fn parse_game(bytes: &[u8]) -> Result<ScoredGame> {
    let whole = bytes.strip_suffix(&END_OF_GAME).and_then(<[u8]>::split_first_chunk);
    let (header, entries) = whole.context("it has no end")?;
    let (start, result) = parse_header(header)?;
    let (mut position, mut moves) = (start.clone(), Vec::with_capacity(entries.len() / 4));
    for &[move_low, move_high, score_low, score_high] in entries.as_chunks().0 {
        let written = unpack_move(u16::from_le_bytes([move_low, move_high]));
        let illegal = || anyhow!("{written} is not legal at move {}", position.fullmoves());
        let played = written.to_move(&position).map_err(|_| illegal())?;
        moves.push((played, i16::from_le_bytes([score_low, score_high])));
        position.play_unchecked(played);
    }
    Ok(ScoredGame { start, moves, result })
}

fn unpack_move(packed: u16) -> UciMove {
    let square = |shift: u16| Square::ALL[usize::from(packed >> shift & 63)];
    let promotion = (packed & PROMOTION == PROMOTION).then(|| Role::ALL[1 + usize::from(packed >> 12 & 3)]);
    UciMove::Normal { from: square(0), to: square(6), promotion }
}

fn parse_header(header: &[u8; HEADER_BYTES]) -> Result<(Chess, GameResult)> {
    let result = *RESULTS.get(usize::from(header[RESULT])).context("it has no result")?;
    let occupied = Bitboard(u64::from_le_bytes(std::array::from_fn(|index| header[index])));
    ensure!(occupied.count() <= 32, "its position has over 32 pieces");
    let fullmoves = u16::from_le_bytes([header[FULLMOVES], header[FULLMOVES + 1]]);
    let mut setup = Setup {
        turn: Color::from_white(header[TURN_AND_EN_PASSANT] & BLACK_TO_MOVE == 0),
        ep_square: Square::try_from(header[TURN_AND_EN_PASSANT] & !BLACK_TO_MOVE).ok(),
        halfmoves: header[HALFMOVES].into(),
        fullmoves: NonZeroU32::new(fullmoves.into()).unwrap_or(NonZeroU32::MIN),
        ..Setup::empty()
    };
    for (index, square) in occupied.into_iter().enumerate() {
        let code = header[PIECES + index / 2] >> (index % 2 * 4);
        let role = match code & (BLACK_PIECE - 1) {
            ROOK_THAT_MAY_CASTLE => {
                setup.castling_rights.add(square);
                Role::Rook
            }
            role => *Role::ALL.get(usize::from(role)).context("its position has an unknown piece")?,
        };
        setup.board.set_piece_at(square, role.of(Color::from_white(code & BLACK_PIECE == 0)));
    }
    let mode = CastlingMode::detect(&setup);
    let position = setup.position(mode).or_else(PositionError::ignore_invalid_ep_square);
    Ok((position.map_err(|error| anyhow!("its first position is not legal ({error})"))?, result))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::chess::book::{Book, BookSource};

    /// Long random games from the starts of Chess960 have every kind of move.
    fn random_games() -> impl Iterator<Item = ScoredGame> {
        let book = Book::open(&BookSource::chess960_starts(), 1).unwrap().with_random_plies(150, 1);
        (0..200).map(move |number| {
            let line = book.draw(number).unwrap().opening;
            let (mut start, skipped) = (line.start, number as usize % 20);
            line.moves.iter().take(skipped).for_each(|&played| start.play_unchecked(played));
            let moves = line.moves.into_iter().skip(skipped).zip((-70..).map(|score| score * 400)).collect();
            ScoredGame { start, moves, result: RESULTS[number as usize % 3] }
        })
    }

    fn bytes_of(game: &ScoredGame) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_game(game, &mut bytes).map(|()| bytes).unwrap()
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn the_viriformat_crate_reads_and_writes_the_same() {
        let mut kinds = std::collections::HashSet::new();
        for game in random_games() {
            let bytes = bytes_of(&game);
            let theirs = viriformat::dataformat::Game::deserialise_from(&mut &bytes[..], Vec::new()).unwrap();
            let (mut board, mut position) = (theirs.initial_position(), game.start.clone());
            let mut rewritten = viriformat::dataformat::Game::new(&board);
            for (&(played, score), &(their_move, their_score)) in game.moves.iter().zip(&theirs.moves) {
                assert!(board.legal_moves().contains(&their_move), "{played} in {board}");
                assert!(board.make_move_simple(their_move));
                position.play_unchecked(played);
                assert!(board.to_string().starts_with(&format!("{} {}", position.board(), position.turn().char())));
                assert_eq!(their_score.get(), score);
                rewritten.add_move(their_move, score);
                kinds.insert(pack_move(played) >> 12);
            }
            let (mut their_bytes, (_, _, result, _)) = (Vec::new(), theirs.initial_position.unpack());
            rewritten.serialise_into(&mut their_bytes).unwrap();
            their_bytes[RESULT] = result;
            assert!(their_bytes == bytes, "{}", game.start.board());
            assert_eq!(format!("{:?}", theirs.outcome()), format!("{:?}", game.result.for_white()));
            assert_eq!(bytes_of(&parse_game(&read_game(&mut &bytes[..]).unwrap()).unwrap()), bytes);
        }
        assert_eq!(kinds.len(), 7, "a plain move, en passant, castling and four promotions");
    }

    #[test]
    fn a_game_that_is_cut_short_is_refused() {
        let bytes = bytes_of(&random_games().next().unwrap());
        for length in 0..bytes.len() {
            assert!(parse_game(&read_game(&mut &bytes[..length]).unwrap()).is_err(), "{length}");
        }
    }

    #[test]
    fn no_damage_causes_a_panic() {
        let bytes = bytes_of(&random_games().next().unwrap());
        let config = ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() };
        proptest!(config, |(place in 0..60usize, byte: u8)| {
            let mut damaged = bytes.clone();
            damaged[place] = byte;
            if let Ok(game) = parse_game(&damaged) {
                prop_assert!(game.quiet_positions().count() <= game.moves.len());
            }
        });
    }
}
