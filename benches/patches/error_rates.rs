//! How often a patch or a union gets a verdict that its true gain does not deserve, in the default test of [0, 5].

use std::fmt;

use highlander::internal::{Counted, PatchKind, Preset, Verdict};
use rayon::prelude::*;

use crate::simulation::{PatchedEngine, elo_per_nelo, plan, play, start};

/// Four patches lie on each bound, where errors are likeliest.
const AT_BOUNDS: [f64; 8] = [0.0, 5.0, 0.0, 5.0, 0.0, 5.0, 0.0, 5.0];
/// A mean gain within this of a bound counts as lying on it.
const TOLERANCE: f64 = 0.01;

/// The verdicts of one run, each with the true gain that it is judged by.
struct Verdicts {
    patches: Vec<(Verdict, f64)>,
    union: Option<(Verdict, f64)>,
    /// The patches that were failed for faults.
    blamed: Vec<usize>,
}

/// How many of some verdicts were wrong.
struct Rate {
    wrong: usize,
    all: usize,
}

pub fn all_rows(runs: u64) {
    let with_gains = |gains: &[f64]| PatchedEngine { gains: gains.to_vec(), ..PatchedEngine::default() };
    let beside = |gain: f64| with_gains(&[&AT_BOUNDS[..], &[gain]].concat());
    let crashing = |share| PatchedEngine { crashes: vec![(vec![8], share)], ..beside(0.0) };
    let couples = |gains: [f64; 2], interaction: f64, count: usize| PatchedEngine {
        interactions: (0..count).map(|couple| ([2 * couple, 2 * couple + 1], interaction)).collect(),
        ..with_gains(&gains.repeat(count))
    };
    // While both of a couple are open, the first gains 0 among the others and the second 5.
    let interacting = couples([5.0, 10.0], -10.0, 4);
    let unreliable = PatchedEngine { crashes: vec![(Vec::new(), 0.002)], ..with_gains(&AT_BOUNDS) };
    println!("\n| Patches | False passes | False failures | False confirmations | Unions wrongly failed | Blamed |");
    println!("|---|---:|---:|---:|---:|---:|");
    for (name, kind, engine) in [
        ("All neutral", PatchKind::Options, with_gains(&[0.0; 8])),
        ("On the bounds", PatchKind::Options, with_gains(&AT_BOUNDS)),
        ("Beside one of -100 Elo", PatchKind::Options, beside(-100.0 / elo_per_nelo())),
        ("Beside one that always crashes", PatchKind::Options, crashing(1.0)),
        ("Beside one that crashes in 2% of its games", PatchKind::Options, crashing(0.02)),
        ("On a base that crashes in 0.2%", PatchKind::Options, unreliable),
        ("Interacting", PatchKind::Options, interacting.clone()),
        ("Interacting branches", PatchKind::Branch, interacting),
        // These two put the unions on the bounds.
        ("Couples that are worth 0 together", PatchKind::Options, couples([-5.0, -5.0], 10.0, 4)),
        ("A couple that is worth 5 together", PatchKind::Options, couples([-5.0, -5.0], 15.0, 1)),
    ] {
        let all = verdicts_of_runs(&engine, kind, runs);
        let patches = || all.iter().flat_map(|run| run.patches.iter().take(AT_BOUNDS.len()).copied());
        let unions = || all.iter().filter_map(|run| run.union);
        let blamed = |is_culprit: bool| {
            all.iter().flat_map(|run| &run.blamed).filter(|&&patch| (patch >= AT_BOUNDS.len()) == is_culprit).count()
        };
        let rates =
            [false_passes(patches()), false_failures(patches()), false_passes(unions()), false_failures(unions())];
        let rates = rates.map(|rate| rate.to_string()).join(" | ");
        println!("| {name} | {rates} | {} rightly, {} wrongly |", blamed(true), blamed(false));
    }
}

pub fn bad_unions(runs: u64) {
    println!("\n| Gains alone | Together | Runs | Both passed | Confirmed together |\n|---|---:|---:|---:|---:|");
    for (one, other, together) in [(10.0, 10.0, -5.0), (40.0, 10.0, -5.0), (20.0, 20.0, -20.0), (10.0, 10.0, -1.0)] {
        let interactions = vec![([0, 1], together - one - other)];
        let engine = PatchedEngine { gains: vec![one, other], interactions, ..PatchedEngine::default() };
        let all = verdicts_of_runs(&engine, PatchKind::Options, runs);
        let both: Vec<_> = all.iter().filter(|run| run.patches.iter().all(|it| it.0 == Verdict::H1)).collect();
        let confirmed = both.iter().filter(|run| run.union.is_some_and(|union| union.0 == Verdict::H1)).count();
        println!("| {one} and {other} | {together} | {runs} | {} | {confirmed} |", both.len());
    }
}

fn verdicts_of_runs(engine: &PatchedEngine, kind: PatchKind, runs: u64) -> Vec<Verdicts> {
    (1..=runs).into_par_iter().map(|seed| verdicts(&PatchedEngine { seed, ..engine.clone() }, kind)).collect()
}

/// A patch is judged by its mean gain among the others, over the pairs that led to its verdict.
fn verdicts(engine: &PatchedEngine, kind: PatchKind) -> Verdicts {
    let patches = engine.gains.len();
    let (mut sums, mut is_decided) = (vec![(0.0, 0.0); patches], vec![false; patches]);
    let add_pair = |Counted { pair, decisions, .. }: &Counted| {
        let seats = [0, 1].map(|seat| pair.patches_of(seat).unwrap_or_default());
        for patch in (0..patches).filter(|it| !is_decided[*it] && seats[0].contains(it) != seats[1].contains(it)) {
            let gain = seats.iter().map(|seat| gain_beside(engine, patch, seat)).sum::<f64>() / 2.0;
            sums[patch] = (sums[patch].0 + gain, sums[patch].1 + 1.0);
        }
        let decided = decisions.iter().map(|decision| decision.patches()).filter(|patches| patches.len() == 1);
        decided.for_each(|patches| is_decided[patches[0]] = true);
    };
    let state = play(start(plan(patches, kind, patches, Preset::default().sprt())), engine, u64::MAX, add_pair);
    assert_eq!(state.failure, None);
    let screen = state.contest.screen().expect("the plan is a screen's");
    let union = Some(screen.union()).filter(|union| !union.is_empty());
    Verdicts {
        patches: sums.iter().enumerate().map(|(patch, (sum, pairs))| (screen.verdict_of(patch), sum / pairs)).collect(),
        union: state.contest.outcome().zip(union.map(|union| engine.strength(&union))),
        blamed: (0..patches).filter(|&patch| screen.patches().tests()[patch].is_blamed).collect(),
    }
}

/// What a patch gains for a player that has these others.
fn gain_beside(engine: &PatchedEngine, patch: usize, others: &[usize]) -> f64 {
    let acts = |both: &[usize; 2]| both.contains(&patch) && both.iter().all(|it| *it == patch || others.contains(it));
    engine.gains[patch] + engine.interactions.iter().filter(|(both, _)| acts(both)).map(|(_, gain)| gain).sum::<f64>()
}

fn false_passes(verdicts: impl Iterator<Item = (Verdict, f64)>) -> Rate {
    Rate::of(verdicts.filter(|&(_, gain)| gain <= Preset::default().sprt().elo0 + TOLERANCE), Verdict::H0)
}

fn false_failures(verdicts: impl Iterator<Item = (Verdict, f64)>) -> Rate {
    Rate::of(verdicts.filter(|&(_, gain)| gain >= Preset::default().sprt().elo1 - TOLERANCE), Verdict::H1)
}

impl Rate {
    fn of(verdicts: impl Iterator<Item = (Verdict, f64)>, right: Verdict) -> Self {
        let are_wrong: Vec<_> = verdicts.map(|(verdict, _)| verdict != right).collect();
        Self { wrong: are_wrong.iter().filter(|&&is_wrong| is_wrong).count(), all: are_wrong.len() }
    }
}

/// A rate of few verdicts is shown as the two counts, and any other with its 95% interval.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self { wrong, all }, percent) = (self, 100.0 * self.wrong as f64 / self.all as f64);
        match all {
            ..1000 => write!(f, "{wrong} of {all}"),
            _ => write!(f, "{percent:.1}% ± {:.1} of {all}", 1.96 * (percent * (100.0 - percent) / *all as f64).sqrt()),
        }
    }
}
