//! The fixed options that an engine is sent, by the native commands and by the drop-in.

use crate::harness::{Finished, Sandbox};

/// Each command runs `ENGINE`, which stands for the keys of one engine.
const NATIVE: [&str; 3] = [
    "match ./mock --engine ENGINE --games 2 --nodes 1 --max-moves 1 --preflight off",
    "tune --engine ENGINE --param P --games 2 --nodes 1 --max-moves 1 --preflight off",
    "check --engine ENGINE --depth 1",
];
const DROP_IN: [&str; 2] = [
    "-engine cmd=./mock name=other -engine ENGINE -each nodes=1 -maxmoves 1 -rounds 1 -games 1",
    "-engine cmd=./mock name=other -engine ENGINE -each nodes=1 tc=inf proto=uci restart=auto -maxmoves 1 -games 1",
];

/// Returns how the command ended, and what the engine read.
fn run(command: &str, declarations: &str, options: &str) -> (Finished, String) {
    let sandbox = Sandbox::new();
    let arguments = match command.contains("proto=uci") {
        true => format!("arg=log=log 'arg=declare={declarations}'"),
        false => format!("'args=log=log declare={declarations}'"),
    };
    let finished = sandbox.run(&command.replace("ENGINE", &format!("cmd=./mock name=tested {arguments} {options}")));
    (finished, sandbox.read("log"))
}

#[test]
fn a_whole_number_is_sent_in_plain_digits_and_a_real_as_it_is() {
    let declarations = "Big,type,spin,default,0,min,0,max,9223372036854775807;Rate,type,spin,default,1,min,0.0,max,2.0";
    let options = "option.Hash=1e3 option.Inert=+7.0 option.Big=9007199254740993 option.Rate=0.50";
    for command in NATIVE.into_iter().chain(DROP_IN) {
        let (finished, log) = run(command, declarations, options);
        finished.exits(0);
        for sent in ["Hash value 1000\n", "Inert value 7\n", "Big value 9007199254740993\n", "Rate value 0.50\n"] {
            assert!(log.contains(sent), "{command}: {sent}");
        }
    }
}

#[test]
fn a_fraction_is_never_sent_as_a_hash_size() {
    const CAUSE: &str = "`Hash` takes a whole number, not `16.5`; give 16 or 17";
    let run = |command| run(command, "Other,type,button", "option.Hash=16.5");
    for command in NATIVE {
        run(command).0.exits(2).says(CAUSE);
    }
    for command in DROP_IN {
        let (finished, log) = run(command);
        assert!((finished.stdout + &finished.stderr).contains(CAUSE) && !log.contains("Hash"), "{command}: {log}");
    }
}

#[test]
fn pondering_is_turned_off_only_where_it_is_on_and_not_asked_for() {
    for command in NATIVE.into_iter().chain(DROP_IN) {
        for (default, options, expected) in
            [("true", "", Some("false")), ("false", "", None), ("true", "option.ponder=true", Some("true"))]
        {
            let (finished, log) = run(command, &format!("Ponder,type,check,default,{default}"), options);
            finished.exits(0);
            let mut sent: Vec<_> =
                log.lines().filter_map(|it| it.strip_prefix("setoption name Ponder value ")).collect();
            sent.dedup();
            assert_eq!(sent, expected.as_slice(), "{command} {options}");
        }
    }
}
