//! Puts tuned values into an engine's source code.
//!
//! A file is split into [`tokens`], among which the [`declarations`] of a name are found by their form. Only the digits
//! of one [`literal`] are replaced, and only if it is the one place that gives the name its old value.

mod arrays;
mod declarations;
mod literal;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use self::declarations::Declarations;
use self::literal::Literal;
use crate::tuner::Parameter;

/// A file is kept as bytes, so that its encoding and its line ends stay as they are.
pub struct SourceFile {
    pub path: PathBuf,
    pub content: Vec<u8>,
}

/// What became of one parameter. A place is `FILE:LINE`.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Replaced,
    /// The source has the new value already.
    Present,
    Missing,
    /// The name has the old value in all these places, or shares its only place with another parameter.
    Ambiguous(Vec<String>),
    /// The name has none of the two values. This is the first place that declares it, and the value there.
    OtherValue(String, String),
    /// The literal in this place has a type that cannot hold the new value.
    WrongType(String),
}

pub struct Applied {
    /// The new content of each file.
    pub contents: Vec<Vec<u8>>,
    /// The parameters whose values differ from their starts, by index.
    pub outcomes: Vec<(usize, Outcome)>,
}

/// A literal, and the index of its file.
type Site = (usize, Literal);

/// Replaces each parameter's start with its value.
pub fn apply(files: &[SourceFile], parameters: &[Parameter], values: &[f64]) -> Applied {
    let sources = Sources {
        files,
        declarations: files.iter().map(Declarations::of).collect(),
        tuned_names: parameters.iter().map(|it| arrays::split_indices(&it.name).0).collect(),
    };
    let changed = (0..parameters.len()).filter(|&index| values[index] != parameters[index].start);
    let found: Vec<_> = changed.map(|index| (index, sources.locate(&parameters[index], values[index]))).collect();
    let mut claims = HashMap::<_, usize>::new();
    for ((file, literal), _) in found.iter().filter_map(|(_, found)| found.as_ref().ok()) {
        *claims.entry((*file, literal.span.start)).or_default() += 1;
    }
    let mut edits = vec![Vec::new(); files.len()];
    let outcomes = found.into_iter().map(|(index, found)| match found {
        Ok((site, _)) if claims[&(site.0, site.1.span.start)] > 1 => {
            (index, Outcome::Ambiguous(vec![sources.place(&site)]))
        }
        Ok(((file, literal), text)) => {
            edits[file].push((literal.span, text));
            (index, Outcome::Replaced)
        }
        Err(outcome) => (index, outcome),
    });
    let outcomes = outcomes.collect();
    let contents = files.iter().zip(edits).map(|(file, edits)| edited(&file.content, edits)).collect();
    Applied { contents, outcomes }
}

struct Sources<'a> {
    files: &'a [SourceFile],
    declarations: Vec<Declarations<'a>>,
    /// The names of all parameters, without the indices of arrays.
    tuned_names: HashSet<&'a str>,
}

impl Sources<'_> {
    /// Returns the literal to replace and its new text, or else why there is none.
    fn locate(&self, parameter: &Parameter, value: f64) -> Result<(Site, String), Outcome> {
        let sites = self.sites(&parameter.name);
        let with_start: Vec<_> = sites.iter().filter(|(_, literal)| literal.is(parameter, parameter.start)).collect();
        match (with_start.as_slice(), sites.first()) {
            ([site], _) => {
                let text = site.1.spell(parameter, value).ok_or_else(|| Outcome::WrongType(self.place(site)))?;
                Ok(((*site).clone(), text))
            }
            ([], None) => Err(Outcome::Missing),
            ([], _) if sites.iter().any(|(_, literal)| literal.is(parameter, value)) => Err(Outcome::Present),
            ([], Some(site @ (file, literal))) => {
                let text = String::from_utf8_lossy(&self.files[*file].content[literal.span.clone()]);
                Err(Outcome::OtherValue(self.place(site), text.into_owned()))
            }
            (several, _) => Err(Outcome::Ambiguous(several.iter().map(|site| self.place(site)).collect())),
        }
    }

    /// An identifier that is spelt exactly as the option is outranks one in another style, such as `RFP_MARGIN` for
    /// `RfpMargin`. That in turn is never taken if it is the exact name of another parameter.
    fn sites(&self, name: &str) -> Vec<Site> {
        let in_files = self.declarations.iter().enumerate();
        let mut found: Vec<_> =
            in_files.flat_map(|(file, it)| it.find(name).into_iter().map(move |it| (file, it))).collect();
        let base = arrays::split_indices(name).0;
        let has_exact = found.iter().any(|(_, it)| it.spelling == base && !it.is_quoted);
        found.retain(|(_, it)| {
            [base, name].contains(&it.spelling) || !(has_exact || self.tuned_names.contains(it.spelling))
        });
        let mut sites: Vec<_> = found.into_iter().map(|(file, it)| (file, it.literal)).collect();
        // In `Param Margin("Margin", 75)`, both names lead to the same literal.
        sites.sort_by_key(|(file, literal)| (*file, literal.span.start));
        sites.dedup_by_key(|(file, literal)| (*file, literal.span.start));
        sites
    }

    fn place(&self, (file, literal): &Site) -> String {
        format!("{}:{}", self.files[*file].path.display(), literal.line)
    }
}

fn edited(content: &[u8], mut edits: Vec<(Range<usize>, String)>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut result, mut copied) = (Vec::with_capacity(content.len()), 0);
    for (span, text) in edits {
        result.extend_from_slice(&content[copied..span.start]);
        result.extend_from_slice(text.as_bytes());
        copied = span.end;
    }
    result.extend_from_slice(&content[copied..]);
    result
}
