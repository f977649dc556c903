//! Books, Chess960 and adjudication.

use super::{ONE_GAME, engines, numbered_book};
use crate::harness::{Finished, Sandbox};
use crate::samples::syzygy::{Wdl, write_table};

fn play_from(sandbox: &Sandbox, fen: &str, [white, black]: [&str; 2], flags: &str) -> Finished {
    sandbox.write("book.epd", fen);
    sandbox.run(&format!("{} {ONE_GAME} -each nodes=1 -openings file=book.epd {flags}", engines(white, black))).exits(0)
}

#[test]
fn chess960_castling_is_king_takes_rook() {
    let sandbox = Sandbox::new();
    for (rank, played, written) in [
        ("6KR w H", "g1h1", "1. O-O {"),
        ("5K1R w H", "f1g1", "1. Kg1 {"),
        ("5K1R w H", "f1h1", "1. O-O {"),
        ("RK5r w A", "b1a1", "{White makes an illegal move: b1a1} 0-1"),
        ("rRK5 w B", "c1b1", "{White makes an illegal move: c1b1} 0-1"),
    ] {
        let (fen, white) = (format!("4k3/8/8/8/8/8/8/{rank} - 0 1"), format!("moves={played} log=a.log"));
        play_from(&sandbox, &fen, [&white, ""], "-variant fischerandom -maxmoves 1");
        assert!(sandbox.read("games.pgn").contains(written), "{}", sandbox.read("games.pgn"));
        assert_eq!((sandbox.tag("FEN"), sandbox.tag("Variant")), (vec![fen], vec!["Chess960".to_owned()]));
    }
    assert_eq!(sandbox.lines_of("a.log", "setoption"), ["setoption name UCI_Chess960 value true"; 5]);
}

#[test]
fn untidy_books_give_the_same_openings_as_clean_ones() {
    let sandbox = Sandbox::new();
    for (name, content, position) in [
        ("crlf.pgn", "[Result \"*\"]\r\n\r\n1. e4 e5 *\r\n", "startpos moves e2e4 e7e5"),
        ("bom.pgn", "\u{feff}\n\n[Result \"*\"]\n\n\n1. e4 e5 *", "startpos moves e2e4 e7e5"),
        ("bom.epd", "\u{feff}\r\n\r\n4k3/8/8/8/8/8/P7/4K3 w - - 3 15;", "fen 4k3/8/8/8/8/8/P7/4K3 w - - 3 15"),
    ] {
        sandbox.write(name, content);
        let engines = engines(&format!("log={name}.log"), "");
        sandbox.run(&format!("{engines} {ONE_GAME} -each nodes=1 -maxmoves 1 -strict -openings file={name}")).exits(0);
        assert_eq!(sandbox.lines_of(&format!("{name}.log"), "position"), [format!("position {position}")]);
    }
}

#[test]
fn an_unusable_book_is_refused_before_play() {
    let sandbox = Sandbox::new();
    let gzip = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xde\xad\xbe\xef".as_slice();
    for (content, place) in [(gzip, "x.epd"), (b"", "x.epd"), (b"4k3/8/8/8/8/8/8/4K3 w KQkq - 0 1", "x.epd, line 1")] {
        sandbox.write("x.epd", content);
        let finished = sandbox.run(&format!("{} -each nodes=1 -openings file=x.epd format=epd", engines("", "")));
        assert_eq!(finished.exits(1).prints(place).count(&["Started game"]), 0);
    }
}

#[test]
fn start_is_an_offset_into_one_seeded_permutation() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", numbered_book());
    let play = |start: u32, rounds: u32| {
        let book = format!("-openings file=book.epd order=random start={start} -srand 7 -rounds {rounds}");
        let finished = sandbox.run(&format!("{} {ONE_GAME} -each nodes=1 -maxmoves 1 {book}", engines("", "")));
        (sandbox.openings(), finished.exits(0).count(&["wraps round"]))
    };
    // These are the orders in which fastchess plays the openings with this seed.
    assert_eq!(play(1, 5), (vec![6, 8, 9, 1, 4], 0));
    assert_eq!(play(6, 5), (vec![3, 2, 5, 10, 7], 0));
    assert_eq!(play(11, 5), play(1, 5));
    assert_eq!(play(1, 12).1, 1);
}

#[test]
fn only_the_side_that_is_losing_resigns() {
    let sandbox = Sandbox::new();
    for (scores, rule, ending) in [
        (["score=mate:5", "score=mate:-5"], "-resign movecount=1 score=600", "1-0 {White wins by adjudication}"),
        (["score=cp:700", "score=cp:-700"], "-resign score=600 twosided=true", "1-0 {White wins by adjudication}"),
        (["score=cp:-700"; 2], "-resign movecount=1 score=600 twosided=true", "1/2-1/2 {Draw by adjudication}"),
        (["score=mate:5", "score=mate:-5"], "-draw movecount=1 score=10", "1/2-1/2 {Draw by adjudication}"),
    ] {
        let finished = play_from(&sandbox, "4k3/p7/8/8/8/8/P7/4K3 w - - 0 1", scores, &format!("{rule} -maxmoves 3"));
        assert_eq!(finished.endings(), [ending]);
        assert_eq!(sandbox.tag("PlyCount"), [if ending.starts_with("1-0") { "2" } else { "6" }], "{rule}");
    }
}

#[test]
fn a_draw_is_counted_from_the_last_pawn_move_and_by_the_move_number_of_the_fen() {
    let sandbox = Sandbox::new();
    let players = ["score=cp:0 moves=e1d1,a2a3,d1c1,c1b1", "score=cp:0 moves=e8d8,d8c8,c8b8,b8a8"];
    play_from(&sandbox, "4k3/8/8/8/8/8/P7/4K3 w - - 0 1", players, "-draw movenumber=0 movecount=2 score=10");
    assert_eq!(sandbox.tag("PlyCount"), ["6"]);
    let players = ["score=cp:0 moves=e1d1,d1c1,c1b1,b1a1", "score=cp:0 moves=e8d8,d8c8,c8b8,b8a8,a8a7"];
    play_from(&sandbox, "4k3/8/8/8/8/8/P7/4K3 b - - 0 30", players, "-draw movenumber=34 movecount=2 score=10");
    assert_eq!((sandbox.tag("PlyCount"), sandbox.tag("Termination")), (vec!["9".into()], vec!["adjudication".into()]));
}

#[test]
fn tablebases_give_the_verdicts_that_are_asked_for() {
    let sandbox = Sandbox::new();
    write_table(&sandbox, "KRvK", Wdl::Win, Wdl::Loss);
    write_table(&sandbox, "KQvK", Wdl::CursedWin, Wdl::BlessedLoss);
    for (piece, flags, ending) in [
        ('R', "", "1-0 {White wins by adjudication: SyzygyTB}"),
        ('R', "-tbadjudicate DRAW", "1/2-1/2 {Draw by adjudication}"),
        ('R', "-tbpieces 2", "1/2-1/2 {Draw by adjudication}"),
        ('Q', "", "1/2-1/2 {Draw by adjudication: SyzygyTB}"),
        ('Q', "-tbignore50", "1-0 {White wins by adjudication: SyzygyTB}"),
        ('Q', "-tbadjudicate WIN_LOSS", "1/2-1/2 {Draw by adjudication}"),
    ] {
        let (fen, flags) = (format!("7k/8/8/8/8/8/8/K{piece}6 w - - 0 1"), format!("-tb tables {flags} -maxmoves 1"));
        assert_eq!(play_from(&sandbox, &fen, ["moves=b1b3", ""], &flags).endings(), [ending], "{piece} {flags}");
    }
}
