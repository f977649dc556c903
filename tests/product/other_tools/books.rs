//! Books and tablebases as other tools make them.

use std::collections::BTreeSet;

use super::saved_forms;
use crate::harness::{Finished, Sandbox};
use crate::samples::polyglot;
use crate::samples::syzygy::{Wdl, write_table};

const AFTER_E4_E5: &str = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
const AFTER_D4_D5: &str = "rnbqkbnr/ppp1pppp/8/3p4/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 0 2";

fn play(sandbox: &Sandbox, flags: &str) -> Finished {
    let _ = std::fs::remove_dir_all(sandbox.path("run"));
    sandbox.run(&format!("match ./mock ./mock --nodes 1 --max-moves 2 --games 4 --preflight off --out run {flags}"))
}

fn openings(sandbox: &Sandbox) -> BTreeSet<String> {
    sandbox.column("run/games.csv", "opening").into_iter().collect()
}

#[test]
fn books_of_every_format_give_their_openings_however_they_are_saved() {
    let (sandbox, expected) = (Sandbox::new(), BTreeSet::from([AFTER_E4_E5, AFTER_D4_D5].map(String::from)));
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    let epd = format!("{start} moves e2e4 e7e5\n{AFTER_D4_D5},0.25\n");
    let pgn = "[Event \"a\"]\n\n1. e4 {+0.25/9, fine} 1. e5 *\n\n[Event \"b\"]\n\n1. d4 d5 *\n";
    for (name, text) in [("book.epd", &*epd), ("book.pgn", pgn)] {
        for (form, text) in saved_forms(text) {
            sandbox.write(name, text);
            play(&sandbox, &format!("--book {name}")).exits(0);
            assert_eq!(openings(&sandbox), expected, "{name} with {form}");
        }
    }
    sandbox.write("book.bin", polyglot::book(&["e2e4 e7e5 g1f3", "e2e4 e7e5 b1c3", "d2d4 d7d5"]));
    play(&sandbox, "--book book.bin --book-plies 2").exits(0);
    sandbox.summary("resume run --games 8");
    assert_eq!(openings(&sandbox), expected);
    sandbox.write("book.bin", &epd);
    play(&sandbox, "--book book.bin").exits(0);
    sandbox.write("book.bin", [0; 17]);
    play(&sandbox, "--book book.bin").exits(2).says("no Polyglot book");
}

#[test]
fn tablebases_need_one_sound_table_and_damaged_ones_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", "4k3/8/8/8/8/8/8/3QK3 w - -");
    let dtz = [&[0xd7, 0x66, 0x0c, 0xa5][..], &[0; 76]].concat();
    sandbox.write("dtz/KQvK.rtbz", &dtz);
    play(&sandbox, "--syzygy dtz").exits(2).says(".rtbw");

    write_table(&sandbox, "KQvK", Wdl::Win, Wdl::Loss);
    sandbox.write("tables/KQvK.rtbz", &dtz[..50]);
    sandbox.write("tables/KRvK.rtbw", [0; 80]);
    let finished = play(&sandbox, "--book book.epd --syzygy tables --syzygy dtz").exits(0);
    finished.says("KQvK.rtbz (it is cut short)").says("KRvK.rtbw (it does not begin").says("no Syzygy tables in");
    assert_eq!(sandbox.column("run/games.csv", "termination"), ["tablebase"; 4]);

    std::fs::create_dir(sandbox.path("empty")).unwrap();
    let folders = std::env::join_paths(["tables", "empty"]).unwrap().into_string().unwrap();
    let line = &format!("-engine cmd=./mock -engine cmd=./mock -each nodes=1 -openings file=book.epd -tb {folders}");
    sandbox.run(line).exits(0).prints("SyzygyTB");

    sandbox.write("tables/KQvK.rtbw", [&[0x71, 0xe8, 0x23, 0x5d][..], &[0xff; 76]].concat());
    play(&sandbox, "--book book.epd --syzygy tables").exits(0).says("KQvK.rtbw is damaged");
}
