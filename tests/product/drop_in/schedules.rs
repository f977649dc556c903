//! Who plays whom, with which colour and opening.

use super::{engines, numbered_book};
use crate::harness::Sandbox;

const THIRD: &str = "-engine cmd=./mock name=c";

/// Returns each game as White's name, Black's name and the opening's number.
fn schedule(program: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", numbered_book());
    let conditions = "-each nodes=1 -maxmoves 1 -openings file=book.epd -pgnout games.pgn";
    sandbox.run_as(program, &format!("{} {flags} {conditions}", engines("", ""))).exits(0);
    let games = sandbox.tag("White").into_iter().zip(sandbox.tag("Black")).zip(sandbox.openings());
    games.map(|((white, black), opening)| format!("{white}{black}{opening}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_schedules_of_fastchess() {
    for (flags, games) in [
        ("", "ab1 ba1 ab2 ba2"),
        ("-games 1 -rounds 3 -wait 1", "ab1 ba2 ab3"),
        ("-games 3", "ab1 ba1 ab2 ba2 ab3 ba3"),
        ("-noswap", "ab1 ab1 ab2 ab2"),
        ("-reverse -rounds 1", "ba1 ab1"),
        (&format!("{THIRD} -rounds 2 -games 2"), "ab1 ba1 ac2 ca2 bc1 cb1 ab2 ba2 ac1 ca1 bc2 cb2"),
        (&format!("{THIRD} -tournament gauntlet"), "ab1 ba1 ac2 ca2 ab1 ba1 ac2 ca2"),
        (&format!("{THIRD} {THIRD} -tournament gauntlet -seeds 2 -games 1 -rounds 1"), "ab1 ca1 ac_21 cb1 bc_21"),
    ] {
        assert_eq!(schedule("fastchess", flags), games, "{flags}");
    }
}

#[test]
fn the_schedules_of_cutechess() {
    for (flags, games) in [
        ("", "ab1"),
        ("-games 2 -rounds 2", "ab1 ba2 ab3 ba4"),
        ("-rounds 4 -repeat", "ab1 ba1 ab2 ba2"),
        ("-games 5 -repeat 4", "ab1 ba1 ab1 ba1 ab2"),
        ("-games 3 -rounds 2 -openings file=book.epd policy=round", "ab1 ba1 ab1 ba2 ab2 ba2"),
        (&format!("{THIRD} -rounds 2 -games 2 -repeat"), "ab1 ba1 ac1 ca1 bc1 cb1 ab2 ba2 ac2 ca2 bc2 cb2"),
    ] {
        assert_eq!(schedule("cutechess-cli", flags), games, "{flags}");
    }
}
