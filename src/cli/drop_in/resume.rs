//! Resuming a match that has a run's folder. Its earlier games were played and judged by the stored plan, so a
//! command line that asks for another plan is refused.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::output::Console;
use super::prepare::PreparedMatch;
use crate::chess::book::BookSource;
use crate::chess::uci::Setting;
use crate::chess::{Adjudication, TablebaseRule};
use crate::cli::launch::{Launch, Resources};
use crate::inspect::preflight::PONDER_OPTION;
use crate::journal::Record;
use crate::plan::{CutechessKeys, EngineSpec, Plan, Schedule, Subject};
use crate::run::folder::StoredRun;

pub fn resume(folder: &Path, prepared: &PreparedMatch, resources: Resources, console: &Console) -> Result<Launch> {
    let (mut plan, games) = (prepared.plan(), prepared.goal.games);
    let stored = StoredRun::open(folder).context("-out")?;
    if let (Subject::Chess(setup), Some(earlier)) = (&mut plan.subject, stored.state().plan.chess()) {
        // The first release judged every game as fastchess does, and its runs go on as they began.
        setup.follows_cutechess = earlier.follows_cutechess;
    }
    let plan = &plan;
    let (asked, earlier) = (fixed_parts(plan), fixed_parts(&stored.state().plan));
    let (asked, earlier) = asked.zip(earlier).with_context(|| format!("-out: {} holds no match", folder.display()))?;
    if let Some(((part, _), _)) = asked.iter().zip(&earlier).find(|(asked, earlier)| asked != earlier) {
        bail!(
            "-out: {} holds a run {part}; leave out that change, or start anew with -config stats=false and another -out",
            folder.display()
        );
    }
    let budget = stored.state().contest.budget();
    if games < budget {
        console.notice("The run's folder has more rounds than -rounds asks for, and all of them are played.");
    }
    // The other tools have no flag that forces a resume, so a changed engine or book only gets a warning.
    let mut launch = Launch::resume(stored, plan, resources, true)?;
    launch.extend(Vec::from_iter(games.filter(|_| games > budget).map(Record::Budget)))?;
    Ok(launch)
}

/// Lists what decides which games are played and how they are judged, each part with the words that describe a change
/// of it. Paths are left out, because files may move and are known by their hashes.
fn fixed_parts(plan: &Plan) -> Option<[(&'static str, Value); 7]> {
    let (goal, setup) = (plan.tournament()?, plan.chess()?);
    let engines = || setup.engines.iter();
    let conditions = engines().map(|it| {
        let CutechessKeys { own_book, is_trusted, has_scores_for_white, .. } = &it.cutechess;
        let own_book = own_book.as_ref().map(|book| (book.path.file_name(), book.moves));
        let cutechess = (own_book, *is_trusted && setup.follows_cutechess, has_scores_for_white);
        json!([it.args, it.init_lines, compared_settings(it), it.limit, it.margin, cutechess])
    });
    // How many openings fastchess reads follows from -rounds, which may be raised.
    let schedule = Schedule { consecutive_openings: None, ..goal.schedule };
    let book = setup.book.clone().map(|book| (book.name(), BookSource { path: None, ..book }));
    let tablebase = setup.adjudication.tablebase.clone().map(|rule| TablebaseRule { folders: Vec::new(), ..rule });
    let adjudication = Adjudication { tablebase, ..setup.adjudication.clone() };
    Some([
        ("of other engines", engines().map(|engine| engine.name.clone()).collect()),
        ("with other time controls, options or arguments for its engines", conditions.collect()),
        ("with another -sprt", json!(goal.tests)),
        ("that is scored for another -output format", json!(setup.flag_always_loses)),
        ("with another order or pairing of games", json!([json!(schedule), json!(goal.gauntlet_seeds)])),
        ("with other -openings, or another -srand or -variant", json!([json!(book), plan.seed, setup.chess960])),
        ("with other rules of adjudication", json!(adjudication)),
    ])
}

/// `Ponder=false` is sent unasked, and a plan that was stored without it is still the same plan.
fn compared_settings(engine: &EngineSpec) -> Vec<&Setting> {
    let is_unasked = |it: &Setting| it.name.eq_ignore_ascii_case(PONDER_OPTION) && it.value.as_deref() == Some("false");
    engine.settings.iter().filter(|setting| !is_unasked(setting)).collect()
}
