//! What the results of a gauntlet, of two engines and of a large tournament say.

use super::{pgn, prints_and_shows, two_mocks};
use crate::harness::{SHORT_GAMES, Sandbox, mock};

#[test]
fn a_gauntlet_is_about_its_first_engine() {
    let sandbox = Sandbox::new();
    let engines = [mock("mine", "seed=1 skill=60"), mock("strong", "seed=2"), mock("weak", "seed=3 skill=30")];
    let flags = format!("{SHORT_GAMES} --gauntlet --games 40 --seed 5 --out run");
    let summary = sandbox.summary(&format!("match {} {flags}", engines.join(" ")));
    let (gauntlet, mine) = (&summary["gauntlet"][0], &summary["engines"][0]);
    let elo = |against: &serde_json::Value| {
        let [wins, draws, losses] = ["wins", "draws", "losses"].map(|key| against[key].as_f64().unwrap());
        400.0 * ((wins + draws / 2.0) / (losses + draws / 2.0)).log10()
    };
    let (strong, weak) = (elo(&gauntlet["opponents"][0]), elo(&gauntlet["opponents"][1]));
    assert!(strong < 0.0 && weak > 0.0, "{gauntlet}");
    let figures = [strong, weak, elo(mine)].map(|elo| format!("{elo:.2} ±"));
    for source in ["run", "run/games.pgn"] {
        let text = prints_and_shows(&sandbox, source, &["mine scores", &figures[0], &figures[1], &figures[2]]);
        assert!(text.lines().next().unwrap().contains(&figures[2]) && !text.contains("leads"), "{text}");
    }
}

#[test]
fn two_engines_have_one_difference_and_keep_their_order() {
    let sandbox = Sandbox::new();
    let engines = format!("{} {}", mock("new", "skill=50"), mock("old", ""));
    let summary = sandbox.summary(&format!("match {engines} {SHORT_GAMES} --games 60 --seed 1 --out run"));
    let elo = format!("{:.2}", summary["elo"].as_f64().unwrap());
    for source in ["run", "run/games.pgn"] {
        let text = prints_and_shows(&sandbox, source, &["new is weaker than old", &elo]);
        for (output, [first, second]) in
            [(text, ["\nnew ", "\nold "]), (sandbox.read("shown/report.html"), ["<td>new<", "<td>old<"])]
        {
            assert_eq!(output.matches(&elo).count(), output.matches(&elo[1..]).count(), "{output}");
            assert!(output.find(first).unwrap() < output.find(second).unwrap(), "{output}");
        }
    }
}

#[test]
fn the_verdict_of_a_test_and_of_a_match_names_the_faults() {
    let sandbox = Sandbox::new();
    let engines = format!("{} {} {SHORT_GAMES} --seed 5", mock("new", "fault=exit at=9"), mock("old", "skill=0"));
    for (command, verdict) in [("sprt --bounds=-200,-150", "Passed"), ("match --games 40", "new is stronger")] {
        let run = &command[..4];
        let summary = sandbox.summary(&format!("{command} {engines} --out {run}"));
        let (faults, games) = (&summary["engines"][0]["faults"], &summary["games"]);
        let faults = format!("Faults ended {faults} of {games} games: new ({faults} crash).");
        let text = prints_and_shows(&sandbox, run, &[&faults]);
        assert!(text.starts_with(verdict) && text.lines().next().unwrap().ends_with(&faults), "{text}");
    }
}

#[test]
fn the_time_of_all_stages_does_not_stand_beside_the_games_of_one() {
    let sandbox = Sandbox::new();
    let engines = two_mocks().replace("--nodes 1", "--stages nodes=1,nodes=2");
    let summary = sandbox.summary(&format!("sprt {engines} --bounds 0,150 --out run"));
    let page = sandbox.read("run/report.html");
    assert!(page.contains(&format!("<dt>Games</dt><dd>{}<", summary["stages"][1]["games"])), "{page}");
    assert!(page.contains(&format!("all stages together have {} games", summary["games"])), "{page}");
    assert!(!page.contains("<dt>Time</dt>"), "{page}");
}

#[test]
fn a_thousand_players_are_cut_to_what_a_person_can_read() {
    let sandbox = Sandbox::new();
    let games: Vec<_> = (0..500).map(|it| format!("{it} white{it} black{it} e4 1/2-1/2")).collect();
    sandbox.write("games.pgn", pgn(&games.iter().map(String::as_str).collect::<Vec<_>>()));
    let text = prints_and_shows(&sandbox, "games.pgn", &["of 1000; standings.csv has them all", "and 494 more"]);
    assert!(text.len() < 5_000 && sandbox.read("shown/report.html").len() < 100_000, "{text}");
    assert_eq!(sandbox.json("shown/summary.json")["engines"].as_array().unwrap().len(), 1000);
    assert_eq!(sandbox.csv("shown/standings.csv").len(), 1000);
}
