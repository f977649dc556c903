//! Which parameters a tune takes: those of a file and of the flags together, narrowed by `--only` and `--exclude`.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::{Inherited, MAX_PARAMETERS, ParameterRequest};
use crate::chess::uci::name_matches;
use crate::text::list_first;

#[derive(Default)]
pub struct Selection {
    /// The parameters of `--from`, to which the file and the flags add.
    pub inherited: Option<Inherited>,
    pub from_file: Vec<ParameterRequest>,
    /// These add to the file's requests, and take from them what they leave empty.
    pub from_flags: Vec<ParameterRequest>,
    pub only: Vec<String>,
    pub exclude: Vec<String>,
    /// Whether parameters that cannot act are looked for, and frozen.
    pub freezes: bool,
}

/// The things whose names a pattern can match.
pub trait Tunables {
    fn names(&self) -> Vec<&str>;

    /// Why a match of a pattern is not tuned, as the end of a sentence about it.
    fn obstacle(&self, request: &ParameterRequest) -> Option<&'static str>;

    /// The error for a pattern that matches nothing.
    fn explain_no_match(&self, pattern: &str) -> String;
}

/// One request for each parameter, with no patterns left.
pub struct Selected {
    pub requests: Vec<ParameterRequest>,
    pub warnings: Vec<String>,
}

/// What has been asked of one name.
#[derive(Clone)]
struct Entry {
    request: ParameterRequest,
    is_named_in_full: bool,
}

type Entries = IndexMap<String, Entry>;

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.inherited.is_none() && !self.has_own_requests()
    }

    pub fn has_own_requests(&self) -> bool {
        !self.from_file.is_empty() || !self.from_flags.is_empty()
    }

    /// Whether `--only` and `--exclude` leave this name in.
    pub fn keeps(&self, name: &str) -> bool {
        let is_among = |patterns: &[String]| patterns.iter().any(|pattern| name_matches(pattern, name));
        (self.only.is_empty() || is_among(&self.only)) && !is_among(&self.exclude)
    }

    /// `inherited` are the requests of `--from`, fitted to the engine.
    pub fn select(&self, tunables: &impl Tunables, inherited: &[ParameterRequest]) -> Result<Selected> {
        let names = Names::of(tunables);
        let in_file = names.expand(&self.from_file)?;
        let given = merged(in_file.clone(), names.expand(&self.from_flags)?, "what a flag omits comes from --params")?;
        let mut entries = merged(names.expand(inherited)?, given, "what is omitted comes from --from")?;
        let obstacle = |entry: &Entry| if entry.is_named_in_full { None } else { tunables.obstacle(&entry.request) };
        let adds_to_file = |name: &str| !in_file.contains_key(name) && obstacle(&entries[name]).is_none();
        let mut warnings = Vec::new();
        for flag in self.from_flags.iter().filter(|flag| !flag.has_values() && self.only.is_empty()) {
            let matches = names.matching(&flag.name);
            if matches.iter().any(|&name| in_file.contains_key(name)) && !matches.into_iter().any(adds_to_file) {
                warnings.push(format!(
                    "--param '{0}' adds nothing to --params, whose other parameters are tuned too; \
                     --only '{0}' narrows the selection",
                    flag.name
                ));
            }
        }
        warnings.extend(self.narrow(&mut entries)?);
        let (mut requests, mut passed_over) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
        for (name, entry) in entries {
            match obstacle(&entry) {
                Some(obstacle) => passed_over.entry(obstacle).or_default().push(name),
                None => requests.push(entry.request),
            }
        }
        let passed_over: Vec<_> = passed_over.iter().map(|(why, names)| describe_passed_over(names, why)).collect();
        ensure!(!requests.is_empty(), "nothing is left to tune: {}", passed_over.join("; "));
        let count = requests.len();
        ensure!(count <= MAX_PARAMETERS, "{count} parameters are more than the {MAX_PARAMETERS} that one tune takes");
        warnings.extend(passed_over);
        Ok(Selected { requests, warnings })
    }

    /// Returns a warning for each `--exclude` that matches nothing.
    fn narrow(&self, entries: &mut Entries) -> Result<Vec<String>> {
        let matches_any = |pattern: &str| entries.keys().any(|name| name_matches(pattern, name));
        for pattern in &self.only {
            ensure!(
                matches_any(pattern),
                "--only '{pattern}' matches none of the parameters; check its spelling, or add it with --param"
            );
        }
        let unmatched = self.exclude.iter().filter(|pattern| !matches_any(pattern));
        let warnings =
            unmatched.map(|it| format!("--exclude '{it}' matches none of the parameters; check its spelling"));
        let warnings = warnings.collect();
        entries.retain(|name, _| self.keeps(name));
        ensure!(!entries.is_empty(), "--exclude leaves nothing to tune; make it narrower");
        Ok(warnings)
    }
}

/// Adds the later entries, which take what they leave empty from earlier ones of the same name.
fn merged(mut entries: Entries, later: Entries, explanation: &'static str) -> Result<Entries> {
    for (name, mut entry) in later {
        if let Some(earlier) = entries.get(&name) {
            entry.request = entry.request.filled_from(&earlier.request).context(explanation)?;
            entry.is_named_in_full |= earlier.is_named_in_full;
        }
        entries.insert(name, entry);
    }
    Ok(entries)
}

fn describe_passed_over(names: &[String], obstacle: &str) -> String {
    const SHOWN: usize = 50;
    let names = list_first(names.iter().map(|name| format!("`{name}`")), SHOWN, ", ");
    format!("a pattern matches {names}, but does not tune {obstacle}")
}

struct Names<'a, T> {
    tunables: &'a T,
    all: Vec<&'a str>,
    /// Each name under its own spelling and, unless that is another's, in lower case.
    by_spelling: HashMap<String, &'a str>,
}

impl<'a, T: Tunables> Names<'a, T> {
    fn of(tunables: &'a T) -> Self {
        let all = tunables.names();
        let in_lower_case = all.iter().rev().map(|&name| (name.to_lowercase(), name));
        let by_spelling = in_lower_case.chain(all.iter().map(|&name| (name.to_owned(), name))).collect();
        Self { tunables, all, by_spelling }
    }

    /// The name that `text` gives in full, or `None` if it is a pattern. A name may itself hold a `*`.
    fn in_full(&self, text: &'a str) -> Option<&'a str> {
        let known = self.by_spelling.get(text).or_else(|| self.by_spelling.get(&text.to_lowercase()));
        known.copied().or((!text.contains('*')).then_some(text))
    }

    fn matching(&self, text: &'a str) -> Vec<&'a str> {
        match self.in_full(text) {
            Some(name) => vec![name],
            None => self.all.iter().copied().filter(|name| name_matches(text, name)).collect(),
        }
    }

    /// A name in full takes precedence over a pattern, and a pattern with values over any later one.
    fn expand(&self, requests: &'a [ParameterRequest]) -> Result<Entries> {
        let mut entries = Entries::new();
        for request in requests {
            let (matches, is_named_in_full) = (self.matching(&request.name), self.in_full(&request.name).is_some());
            ensure!(!matches.is_empty(), self.tunables.explain_no_match(&request.name));
            for name in matches {
                let has_precedence = |earlier: &Entry| earlier.is_named_in_full || earlier.request.has_values();
                if is_named_in_full || !entries.get(name).is_some_and(has_precedence) {
                    let request = ParameterRequest { name: name.to_owned(), ..request.clone() };
                    entries.insert(name.to_owned(), Entry { request, is_named_in_full });
                }
            }
        }
        Ok(entries)
    }
}
