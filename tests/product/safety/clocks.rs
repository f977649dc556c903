//! Games on a clock: what their engines are sent, and the causes that are named when they go wrong.

use highlander::internal::usable_cores;

use crate::harness::{Running, Sandbox, mock};

#[test]
fn the_short_position_command_is_used_only_in_a_stage_of_short_searches() {
    let sandbox = Sandbox::new();
    let tune =
        "tune builtin --param EvalPawnMg --nodes 100 --games 4 --verify 2 --max-moves 20 --concurrency 1 --seed 1";
    sandbox.summary(&format!("{tune} --verify-tc 0.5+0.01 --timemargin 5000 --log uci.log"));
    let log = sandbox.read("uci.log");
    let sent: Vec<_> = log.lines().filter_map(|line| Some(line.split_once(" > ")?.1)).collect();
    let positions = |go: &str| {
        let searches = sent.windows(2).filter(|lines| lines[1].starts_with(go));
        searches.map(|lines| lines[0].split(" moves").next()).collect::<std::collections::HashSet<_>>().len()
    };
    assert!(positions("go nodes") > 1);
    assert_eq!(positions("go wtime"), 1);
}

fn match_against(slow: &str) -> String {
    format!("match {slow} {} --tc 0.1+0 --max-moves 5 --games 2 --preflight off", mock("b", ""))
}

#[test]
fn a_loss_on_time_is_put_down_to_nodestime() {
    let sandbox = Sandbox::new();
    let engine =
        mock("engine", "delays=400 declare=nodestime,type,spin,default,0,min,0,max,10000") + " option.nodestime=10000";
    sandbox.run(&match_against(&engine)).exits(0).says("with nodestime=10000");
    let tuned = sandbox.run(&format!("tune {engine} --param P --tc 0.1+0 --games 4 --preflight off")).exits(0);
    assert!(!tuned.says("with nodestime=10000").stdout.contains("narrow the ranges"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_loss_on_time_is_put_down_to_a_busy_machine() {
    let sandbox = Sandbox::new();
    let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap().matches("processor").count().max(usable_cores());
    let spin = || Running::of(sandbox.command("nice", "-n 19 sh -c").arg("while :; do :; done"));
    let _load: Vec<_> = (0..cpus + 3).map(|_| spin()).collect();
    sandbox.run(&match_against(&mock("a", "delays=400"))).exits(0).says("the machine is busy").says("--timemargin");
}

#[test]
fn an_engine_that_averages_depth_1_on_a_clock_is_named() {
    let sandbox = Sandbox::new();
    let engines = [mock("a", "depth=1"), mock("b", "")].join(" ");
    let played = |limit| sandbox.run(&format!("match {engines} {limit} --max-moves 10 --games 4")).exits(0);
    played("--tc 60+1").says("`a` averages depth 1");
    assert!(!played("--nodes 1").stderr.contains("averages depth"));
}
