//! What one test says of an engine.

use anyhow::Result;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Ok,
    /// Worth knowing, and no harm to a run.
    Note,
    /// It would spoil some runs, here or under another manager.
    Warning,
    /// The engine cannot play.
    Failure,
}

/// A grade, and the sentence that explains it.
pub type Outcome = (Grade, String);

#[derive(Clone, Serialize)]
pub struct Finding {
    pub topic: &'static str,
    pub grade: Grade,
    pub detail: String,
}

impl Finding {
    pub fn new(topic: &'static str, (grade, detail): Outcome) -> Self {
        Self { topic, grade, detail }
    }

    /// A test in which the engine crashed or hung gets `grade`.
    pub fn or(topic: &'static str, grade: Grade, outcome: Result<Outcome>) -> Self {
        Self::new(topic, outcome.unwrap_or_else(|error| (grade, format!("{error:#}"))))
    }
}

/// The first few names, quoted.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    names[..names.len().min(SHOWN)].join(", ") + &more
}
