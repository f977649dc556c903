//! The files under `faults/`, which show an engine's or an objective's author what went wrong.

use super::{FAULTS_FOLDER, NamedFile, PlayedTrial};
use crate::chess::uci::Evidence;
use crate::journal::Details;
use crate::platform::paste_words;
use crate::trial::objective::arguments;

impl PlayedTrial<'_> {
    /// Returns no files unless the trial had a fault.
    pub fn fault_files(self) -> Vec<NamedFile> {
        match self.details {
            Details::Failure(evidence) => Vec::from_iter(of_evaluation(self, evidence)),
            _ => of_game(self).unwrap_or_default(),
        }
    }
}

/// Whether a name, from the run's folder, is one of those that are made here.
pub fn is_fault_file(name: &str) -> bool {
    let file = name.strip_prefix(FAULTS_FOLDER).unwrap_or_default();
    [("/game-", ".txt"), ("/game-", ".uci"), ("/evaluation-", ".txt")].into_iter().any(|(start, end)| {
        file.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).is_some_and(|it| it.parse::<u64>().is_ok())
    })
}

/// One file describes the fault. The other has only the commands, for piping into the engine.
fn of_game(trial: PlayedTrial) -> Option<Vec<NamedFile>> {
    let played = trial.chess()?;
    let (fault, evidence) = (played.game.fault.as_ref()?, played.sheet.evidence.as_ref()?);
    let (number, name) = (trial.number(), trial.name(fault.side));
    let description = format!(
        "Game {number}: {name} {} ({}).\nThe process {}.\nTo replay its input: (cat game-{number}.uci; sleep 10) | ENGINE\n\n\
         --- the end of stderr ---\n{}\n--- the UCI transcript: > to the engine, < from it ---\n{}",
        played.game.describe_fault().unwrap_or_default(),
        played.game.termination,
        evidence.exit.as_deref().unwrap_or("was still running"),
        evidence.stderr,
        evidence.dialogue,
    );
    let script = NamedFile::new(&format!("{FAULTS_FOLDER}/game-{number}.uci"), evidence.script.as_str());
    Some(vec![NamedFile::new(&format!("{FAULTS_FOLDER}/game-{number}.txt"), description), script])
}

/// The file describes the failure, and gives the command that repeats it.
fn of_evaluation(played: PlayedTrial, evidence: &Evidence) -> Option<NamedFile> {
    let (number, setup) = (played.number(), played.plan.objective()?);
    let arguments = arguments(played.plan.parameters(), played.pair.values(played.leg)?);
    let description = format!(
        "Evaluation {number} {}\nTo repeat it, in {}:\n{} {}\n\n--- the end of stderr ---\n{}\n--- the end of stdout ---\n{}",
        played.outcome.describe_fault()?,
        setup.dir.display(),
        setup.command,
        paste_words(arguments.iter().map(String::as_str)),
        evidence.stderr,
        evidence.dialogue,
    );
    Some(NamedFile::new(&format!("{FAULTS_FOLDER}/evaluation-{number}.txt"), description))
}
