//! What plays is what was recorded, though files change in the middle of a run.

use crate::harness::{Finished, SHORT_GAMES, Sandbox, mock, wait_until};

/// Makes the change once the run has stored a game.
fn change_during(sandbox: &Sandbox, arguments: &str, change: impl FnOnce()) -> Finished {
    let manager = sandbox.start(&format!("{arguments} --out run"));
    wait_until("a game is stored", || sandbox.journalled_games("run") > 0);
    change();
    manager.wait()
}

/// The engine `patch` gets a new process for each game, and the match lasts a few seconds.
fn match_with(keys: &str) -> String {
    let base = mock("base", "skill=50 delays=50,0");
    format!("match --engine cmd=./patch restart=on {keys} {base} {SHORT_GAMES} --games 60 --concurrency 1 --seed 1")
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_is_rebuilt_goes_on_as_the_original() {
    let sandbox = Sandbox::new();
    sandbox.copy_mock("patch");
    sandbox.summary(&format!("{} --out undisturbed", match_with("")));
    change_during(&sandbox, &match_with(""), || _ = sandbox.shell("rm patch; cp /bin/false patch").exits(0))
        .exits(0)
        .says("goes on with the original");
    assert_eq!(sandbox.read("run/games.csv"), sandbox.read("undisturbed/games.csv"));
    sandbox.run("resume run --games 62").exits(2).says("patch has changed");
}

#[cfg(unix)]
#[test]
fn a_script_that_changes_stops_the_run_until_it_is_put_back() {
    let sandbox = Sandbox::new();
    sandbox.write_wrapper("patch", "");
    sandbox.write_wrapper("new", "skill=0");
    sandbox.summary(&format!("{} --out undisturbed", match_with("")));
    change_during(&sandbox, &match_with(""), || sandbox.rename("new", "patch")).exits(1).says("patch has changed");
    sandbox.write_wrapper("patch", "");
    sandbox.summary("resume run");
    assert_eq!(sandbox.read("run/games.csv"), sandbox.read("undisturbed/games.csv"));
}

#[test]
fn a_file_that_an_engine_is_given_is_watched_in_play_and_by_resume() {
    for keys in ["args=net.bin", "args=--net=net.bin", "'option.Net File=net.bin'"] {
        let sandbox = Sandbox::new();
        sandbox.copy_mock("patch");
        sandbox.write("net.bin", "1");
        let arguments = match_with(keys).replace("restart=on", "");
        change_during(&sandbox, &arguments, || sandbox.write("net.bin", "2")).exits(1).says("net.bin has changed");
        sandbox.run("resume run").exits(2).says("net.bin has changed");
        sandbox.run("resume run --force").exits(0).says("net.bin` has changed");
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_saved_again_or_that_the_engine_writes_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_script("patch", "echo started >> \"$2\"\nexec ./mock");
    sandbox.shell("echo 1 > net.bin; echo earlier > notes").exits(0);
    let save_again = "for file in patch net.bin; do cp $file copy; mv copy $file; done";
    change_during(&sandbox, &match_with("'args=net.bin notes'"), || _ = sandbox.shell(save_again).exits(0)).exits(0);
    sandbox.summary("resume run --games 62");
}

#[test]
fn an_objective_that_is_edited_stops_its_tune() {
    let sandbox = Sandbox::new();
    sandbox.write("f.py", "old");
    let tune = "tune --objective './mock f.py objective=noise delays=20' --param x=1.0 --evaluations 100000";
    change_during(&sandbox, tune, || sandbox.write("f.py", "new")).exits(1).says("f.py has changed");
}

#[cfg(unix)]
#[test]
fn no_value_of_an_edited_objective_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("f.sh", "sleep 0.02; echo $$\n");
    sandbox.write("new", "echo -1\n");
    let tune = "tune --objective 'sh f.sh' --param x=1.0 --evaluations 100000";
    change_during(&sandbox, tune, || sandbox.rename("new", "f.sh")).exits(1).says("f.sh has changed");
    assert!(!sandbox.column("run/evaluations.csv", "value").contains(&"-1.0".to_owned()));
}

#[cfg(unix)]
#[test]
fn the_drop_in_watches_its_engines_without_a_folder() {
    let sandbox = Sandbox::new();
    sandbox
        .write_script("patch", "echo >> starts\n[ $(wc -l < starts) = 4 ] && echo '# rebuilt' >> patch\nexec ./mock");
    let flags = "-engine cmd=./patch restart=on -engine cmd=./mock -each nodes=1 -maxmoves 5 -rounds 10";
    sandbox.run(flags).exits(1).prints("patch has changed");
}

#[cfg(target_os = "linux")]
#[test]
fn the_original_is_told_its_old_path_so_that_it_finds_its_files() {
    let sandbox = Sandbox::new();
    sandbox.shell("cp -L /bin/sh patch").exits(0);
    let keys = r#"'args=-c "echo $0 >> paths; exec ./mock"'"#;
    change_during(&sandbox, &match_with(keys), || sandbox.remove("patch")).exits(0).says("goes on with the original");
    assert!(sandbox.read("paths").lines().all(|path| path.ends_with("/patch")));
}
