//! What can be said against a plan before its first game.

use std::path::Path;

use crate::journal::state::RunState;
use crate::plan::{ChessSetup, EngineSpec, Goal, InputRole, Plan, Program, named_path};
use crate::platform::is_same_file;
use crate::stats::Sprt;
use crate::trial::{InputWatch, hash_file};

/// Warns if the run is expected to need more openings than its book has. `games` is the budget.
pub fn short_book(plan: &Plan, games: Option<u64>, openings: u64) -> Option<String> {
    plan.chess()?.book.as_ref()?;
    let (needed, per_opening, length) = match &plan.goal {
        Goal::Tournament(goal) if !goal.tests.is_empty() => {
            let expected = goal.tests.iter().map(|test| test.longest_expected_games()).max()?;
            (expected.min(games.unwrap_or(u64::MAX)), goal.schedule.games_per_opening, "this test may need")
        }
        // The callers of the drop-in play in batches, and its tools do not warn of this.
        Goal::Tournament(_) if plan.chess()?.keeps_output => return None,
        Goal::Tournament(goal) => (games?, goal.schedule.games_per_opening, "each pairing plays"),
        Goal::Screen(goal) => match goal.tests.first().map(Sprt::longest_expected_games) {
            Some(expected) => (expected.min(games.unwrap_or(u64::MAX)), 2, "each patch may need"),
            None => (games?, 2, "this match plays"),
        },
        Goal::Data(_) => return None,
        Goal::Tune(tune) => (tune.games.and(games)?, 2, "this tune plays"),
    };
    let lasts = openings.saturating_mul(per_opening);
    (needed > lasts).then(|| {
        format!(
            "the book is too short: it lasts {lasts} games and {length} {needed}; \
             games that only repeat earlier ones are no evidence, so use a larger book"
        )
    })
}

/// Warns if a match of many patches ends so early that they do not cancel out.
pub fn unbalanced_match(state: &RunState) -> Option<String> {
    /// After this many cycles, an unfinished one moves a patch's Elo by less than a tenth of another's.
    const CYCLES_THAT_SUFFICE: u64 = 5;
    let (games, cycle) = (state.contest.budget()?, state.contest.screen()?.games_in_cycle());
    let is_unbalanced = state.plan.tests().is_empty() && games < CYCLES_THAT_SUFFICE * cycle && games % cycle != 0;
    is_unbalanced.then(|| {
        format!(
            "these patches cancel out in {cycle} games, so their Elo is mixed up in {games}; play a multiple of {cycle}"
        )
    })
}

/// Warns if a test's two engines are the same in every respect, as when a patch was not built.
pub fn test_of_nothing(plan: &Plan, watch: &InputWatch) -> Option<String> {
    let [one, other] = tested_on_equal_terms(plan, watch)?;
    let are_same = match (&one.program, &other.program) {
        (Program::Path(one), Program::Path(other)) => have_same_content(watch, one, other),
        (one, other) => one == other,
    };
    are_same.then(|| {
        format!(
            "`{}` and `{}` are the same program, with the same options and limit, so there is no difference to find; \
             was the patch built?",
            one.name, other.name
        )
    })
}

/// Warns if a test by nodes or depth has two commits that search alike, and so can differ only in speed.
pub fn equal_benches(plan: &Plan, watch: &InputWatch) -> Option<String> {
    let [one, other] = tested_on_equal_terms(plan, watch)?;
    let [nodes, other_nodes] = [one, other].map(|engine| Some(engine.commit.as_ref()?.bench?.nodes));
    let is_untimed = plan.chess()?.all_limits().any(|limit| !limit.is_timed());
    let nodes = nodes.filter(|_| nodes == other_nodes && is_untimed)?;
    Some(format!(
        "the benches of `{}` and `{}` are equal, at {nodes} nodes, so they probably search alike; \
         a test by nodes or depth cannot see a change of speed or of time management, so use --tc",
        one.name, other.name
    ))
}

/// Returns the two engines of a test, if nothing but their programs can differ.
fn tested_on_equal_terms<'a>(plan: &'a Plan, watch: &InputWatch) -> Option<[&'a EngineSpec; 2]> {
    let [one, other] = plan.engines() else { return None };
    (!plan.tournament()?.tests.is_empty() && have_same_conditions(plan.chess()?, watch)).then_some([one, other])
}

/// Two words are the same too if they name files with the same content.
fn have_same_conditions(setup: &ChessSetup, watch: &InputWatch) -> bool {
    let [one, other] = [0, 1].map(|index| setup.engine(index));
    let file = |index: usize, word: &str| {
        let mut inputs = watch.inputs().iter().filter(|input| input.role == InputRole::EngineFile(index));
        inputs.find(|input| input.name == named_path(word))?.path.as_deref()
    };
    let is_same_word = |(one, other): (&String, &String)| match file(0, one).zip(file(1, other)) {
        Some((one, other)) => have_same_content(watch, one, other),
        None => one == other,
    };
    let [words, other_words] = [one, other].map(words_of);
    let limits: Vec<_> = setup.all_limits().collect();
    limits.chunks(2).all(|stage| stage[0] == stage[1])
        && [one, other].iter().all(|engine| engine.cutechess.own_book.is_none())
        && words.len() == other_words.len()
        && words.into_iter().zip(other_words).all(is_same_word)
}

/// The arguments, the first lines, and the options' names and values in the order of the names.
fn words_of(engine: &EngineSpec) -> Vec<&String> {
    let mut settings: Vec<_> = engine.settings.iter().collect();
    settings.sort_by_key(|setting| &setting.name);
    let settings = settings.into_iter().flat_map(|setting| [&setting.name].into_iter().chain(&setting.value));
    engine.args.iter().chain(&engine.init_lines).chain(settings).collect()
}

fn have_same_content(watch: &InputWatch, one: &Path, other: &Path) -> bool {
    let length = |path: &Path| path.metadata().map(|file| file.len()).ok();
    let hash = |path| watch.sha256(path).map(String::from).or_else(|| hash_file(path).ok());
    is_same_file(one, other) || (length(one) == length(other) && hash(one).is_some_and(|it| Some(it) == hash(other)))
}
