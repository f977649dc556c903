//! The `report` command, which prints results and writes a report's files, for one run or for pooled PGN files. For a
//! folder of runs it writes an index.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::flags::parse_anchor;
use super::{Exit, terminal};
use crate::journal::{self, Status};
use crate::plan::{Anchor, Stage};
use crate::platform::{canonical_path, expand_wildcards, is_same_file};
use crate::report::history::{self, INDEX_FILE, ListedRun};
use crate::report::import::{Source, import};
use crate::report::{PAGE_FILE, State, Summary, index_page, text};
use crate::run::folder::draft::WriteError;
use crate::run::folder::{
    self, ReportFolder, current_summary, is_in_use, new_folder, prepare_index_folder, resume_command, write_index,
};
use crate::run::history::{History, is_run};
use crate::stats::Verdict;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander report results/sprt-20261225-101500           where a run stands, even while it plays
  highlander report results/sprt-20261225-101500 --commit  its result, for a commit message
  highlander report results                                an index page of all runs
  highlander report games.pgn more.pgn.zst --out report    from fastchess or cutechess-cli")]
pub struct Args {
    /// A run's folder, or a folder of runs; or PGN files and runs, whose games are pooled for each limit
    #[arg(required = true, value_name = "RUN_OR_PGN")]
    sources: Vec<PathBuf>,
    /// Where the files go [default: the folder that is named, or a new one under results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the summary as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
    /// Print a run's result as a block for a commit message, and nothing else, on stdout
    #[arg(long, conflicts_with_all = ["json", "anchor"])]
    commit: bool,
    /// Give every engine a rating, with this one's fixed
    #[arg(long, value_name = "NAME=ELO", value_parser = parse_anchor)]
    anchor: Option<Anchor>,
    /// Print only the results, warnings and errors
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(mut args: Args) -> Result<Exit> {
    args.sources = expand_wildcards(&args.sources);
    let page = match args.sources.as_slice() {
        [run] if is_run(run) => report_run(run, &args)?.join(PAGE_FILE),
        _ if args.commit => bail!("--commit takes the folder of one run"),
        [root] if root.is_dir() => report_index(root, &args)?.join(INDEX_FILE),
        _ => report_games(&args)?.join(PAGE_FILE),
    };
    if !args.quiet {
        terminal::note(&format!("Report: {}", page.display()));
    }
    Ok(Exit::Done)
}

/// Returns the folder that holds the report.
fn report_run(run: &Path, args: &Args) -> Result<PathBuf> {
    let (plan, anchor) = (journal::Reader::open(run)?.1.plan, args.anchor.as_ref());
    if let Some(anchor) = anchor {
        ensure!(plan.tournament().is_some(), "{} has no ratings; leave out --anchor", plan.description());
        anchor.check_name(&plan.players(Stage::of_tournament(0)))?;
    }
    let out = args.out.as_deref().filter(|out| !is_same_file(out, run));
    let is_new = out.is_some_and(|out| !out.exists());
    let (state, warnings) = match out {
        Some(out) => ReportFolder::write_run(out, run, anchor).inspect_err(|_| remove_if_new(out, is_new))?,
        None if is_in_use(run) => (folder::observe(run, anchor, |_, _| Ok(()))?, Vec::new()),
        None => match folder::refresh(run, anchor) {
            Err(error) if !error.downcast_ref().is_some_and(WriteError::is_full) => {
                let warning = format!("the run's files stay as they were: {error:#}; --out writes them elsewhere");
                (folder::observe(run, anchor, |_, _| Ok(()))?, vec![warning])
            }
            refreshed => refreshed?,
        },
    };
    warnings.iter().for_each(|warning| terminal::warning(warning));
    let summary = Summary::of(&state);
    if args.commit {
        terminal::print(&text::commit_block(&state, &summary)?);
        if state.contest.outcome().is_some_and(|verdict| verdict != Verdict::H1) {
            terminal::warning("the test has not passed");
        }
    } else {
        terminal::print(&if args.json { summary.to_json()? } else { text::results(&state, &summary, run) });
    }
    match state.status {
        _ if args.quiet => {}
        Status::Finished => {}
        Status::Running if state.is_waiting => {
            terminal::note("The run is waiting for its turn, for a worker or for its builds.")
        }
        Status::Running => terminal::note("The run is still playing."),
        Status::Interrupted | Status::Failed => {
            let reason = state.failure.as_ref().map(|failure| format!(": {failure}")).unwrap_or_default();
            terminal::note(&format!("The run has stopped{reason}. To go on: {}", resume_command(run)));
        }
    }
    Ok(out.unwrap_or(run).to_owned())
}

/// Returns the folder that holds the index.
fn report_index(root: &Path, args: &Args) -> Result<PathBuf> {
    let (history, out) = (History::open(root), args.out.as_deref().unwrap_or(root));
    let runs = history.runs()?;
    ensure!(!runs.is_empty(), "{} is not a run, and holds none; name a run's folder, or PGN files", root.display());
    ensure!(args.anchor.is_none(), "--anchor rates the engines of one run or of pooled games; leave it out");
    prepare_index_folder(out)?;
    let outdated: Vec<_> = runs.iter().filter(|run| has_outdated_page(run)).collect();
    for run in &outdated {
        let warnings = folder::refresh(&run.folder, None).map(|(_, warnings)| warnings).unwrap_or_else(|error| {
            vec![format!("the files of {} stay as they were: {error:#}", run.folder.display())]
        });
        warnings.iter().for_each(|warning| terminal::warning(warning));
    }
    let runs = if outdated.is_empty() { runs } else { history.runs()? };
    let link_to_root = pathdiff::diff_paths(canonical_path(root)?, canonical_path(out)?).unwrap_or_default();
    let warning = write_index(out, &index_page(&runs, root, &link_to_root, false))?;
    warning.iter().for_each(|warning| terminal::warning(warning));
    terminal::print(&if args.json { history::to_json(&runs)? } else { history::to_text(&runs) });
    history.save_cache();
    Ok(out.to_owned())
}

/// The index must not link a page that is missing, or that calls a killed run running.
fn has_outdated_page(ListedRun { folder, row, .. }: &ListedRun) -> bool {
    match row.state {
        State::Running | State::Waiting | State::Damaged => false,
        State::Killed if current_summary(folder).is_none() => true,
        _ => !folder.join(PAGE_FILE).exists(),
    }
}

/// Returns the folder that holds the report.
fn report_games(args: &Args) -> Result<PathBuf> {
    let sources: Vec<_> = args.sources.iter().map(|path| Source::open(path)).collect();
    let read: Vec<_> = sources.iter().filter(|source| source.skipped.is_none()).collect();
    for (index, source @ Source { file, .. }) in read.iter().enumerate() {
        fs::metadata(file)
            .with_context(|| format!("cannot read {}; name a PGN file or a run's folder", file.display()))?;
        let is_same =
            |other: &&Source| is_same_file(&other.file, file) || is_same_file(&other.pgn_file(), &source.pgn_file());
        let is_repeated = read[..index].iter().any(is_same);
        ensure!(!is_repeated, "{} is named twice, which would count its games twice", source.pgn_file().display());
    }
    let files: Vec<_> = read.iter().map(|source| source.pgn_file()).collect();
    let is_new = args.out.as_ref().is_none_or(|out| !out.exists());
    let out = args.out.clone().map_or_else(|| new_folder("report"), Ok)?;
    let written = ReportFolder::of_games(&out, &files).and_then(|mut folder| {
        let mut games = import(&sources, |row| folder.add_game(row))?;
        args.anchor.iter().try_for_each(|anchor| games.anchor_at(anchor))?;
        folder.finish(&games.files()?).map(|warnings| (games, warnings))
    });
    let (games, warnings) = written.inspect_err(|_| remove_if_new(&out, is_new))?;
    games.warnings.iter().chain(&warnings).for_each(|warning| terminal::warning(warning));
    terminal::print(&if args.json { games.to_json()? } else { games.to_text() });
    Ok(out)
}

/// A report that fails leaves no empty folder behind.
fn remove_if_new(folder: &Path, is_new: bool) {
    if is_new {
        let _ = fs::remove_dir(folder);
    }
}
