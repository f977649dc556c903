//! The evidence of a fault, for the engine's author.

use super::{NamedFile, PlayedGame, PlayedTrial, shell_command};
use crate::chess::uci::Evidence;
use crate::trial::objective::arguments;

/// An account of the game's fault, and its commands alone for piping into the engine.
pub fn of_game(played: &PlayedGame) -> Vec<NamedFile> {
    let (Some(fault), Some(evidence)) = (&played.game.fault, &played.sheet.evidence) else { return Vec::new() };
    let (number, name) = (played.trial.number(), played.trial.name(fault.side));
    let account = format!(
        "Game {number}: {name} {} ({}).\nThe process {}.\nTo replay its input: (cat game-{number}.uci; sleep 10) | ENGINE\n\n\
         --- the end of stderr ---\n{}\n--- the UCI transcript: > to the engine, < from it ---\n{}",
        played.game.describe_fault().unwrap_or_default(),
        played.game.termination,
        evidence.exit.as_deref().unwrap_or("was still running"),
        evidence.stderr,
        evidence.dialogue,
    );
    vec![
        NamedFile::new(&format!("faults/game-{number}.txt"), account),
        NamedFile::new(&format!("faults/game-{number}.uci"), evidence.script.as_str()),
    ]
}

/// The evidence of a failed evaluation, with the command that repeats it.
pub fn of_evaluation(played: PlayedTrial, evidence: &Evidence) -> Option<NamedFile> {
    let (number, setup) = (played.number(), played.plan.objective()?);
    let arguments = arguments(played.plan.parameters(), played.pair.values(played.leg)?);
    let account = format!(
        "Evaluation {number} {}\nTo repeat it, in {}:\n{} {}\n\n--- the end of stderr ---\n{}\n--- the end of stdout ---\n{}",
        played.outcome.describe_fault()?,
        setup.dir.display(),
        setup.command,
        shell_command(arguments.iter().map(String::as_str)),
        evidence.stderr,
        evidence.dialogue,
    );
    Some(NamedFile::new(&format!("faults/evaluation-{number}.txt"), account))
}
