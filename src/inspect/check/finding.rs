//! The result of one test of an engine.

use anyhow::Result;
use serde::Serialize;

use crate::text::list_first;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Ok,
    /// The finding is worth knowing, but does no harm to a run.
    Note,
    /// The engine would spoil some runs, here or under another manager.
    Warning,
    /// The engine cannot play.
    Failure,
}

/// A grade, and the sentence that explains it.
pub type Assessment = (Grade, String);

#[derive(Clone, Serialize)]
pub struct Finding {
    pub topic: &'static str,
    pub grade: Grade,
    pub detail: String,
}

impl Finding {
    pub fn new(topic: &'static str, (grade, detail): Assessment) -> Self {
        Self { topic, grade, detail }
    }

    /// If the test ended in an error, as when the engine crashed or hung, the finding gets `grade`.
    pub fn of_test(topic: &'static str, grade: Grade, assessment: Result<Assessment>) -> Self {
        Self::new(topic, assessment.unwrap_or_else(|error| (grade, format!("{error:#}"))))
    }
}

/// Quotes the first few names, and counts the rest.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    list_first(names.into_iter().map(|name| format!("`{name}`")), SHOWN, ", ")
}
