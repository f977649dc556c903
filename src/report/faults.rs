//! The evidence of a fault, for the engine's author.

use super::{NamedFile, PlayedGame, objective};

/// An account of the fault, and its commands alone for piping into the engine. Nothing for a sound game.
pub fn fault_files(played: &PlayedGame) -> Vec<NamedFile> {
    if let Some(setup) = played.plan.objective() {
        return objective::failure_file(played, setup).into_iter().collect();
    }
    let (Some(fault), Some(evidence)) = (&played.game.fault, &played.sheet.evidence) else { return Vec::new() };
    let (number, name) = (played.number(), played.name(fault.side));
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
