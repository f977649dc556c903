//! A line of fields that fits a terminal. A field is shown whole or not at all, since a cut number is a wrong one.

use console::measure_text_width;

/// A narrow terminal keeps the fields of the earlier kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldKind {
    Progress,
    Result,
    TimeLeft,
    Speed,
    Cost,
    /// A parameter's value, which follows the field before it after only a space.
    Value,
}

#[derive(Default)]
pub struct Line {
    fields: Vec<(FieldKind, String)>,
}

impl Line {
    pub fn add(&mut self, kind: FieldKind, texts: impl IntoIterator<Item = String>) {
        self.fields.extend(texts.into_iter().map(|text| (kind, text)));
    }

    /// Drops the least important fields, from the last one on, until the rest fit.
    pub fn within(mut self, columns: usize) -> String {
        loop {
            let text = self.text();
            match (0..self.fields.len()).max_by_key(|&index| self.fields[index].0) {
                Some(least) if measure_text_width(&text) > columns => drop(self.fields.remove(least)),
                _ => return text,
            }
        }
    }

    fn text(&self) -> String {
        let pieces = self.fields.iter().map(|(kind, text)| [if *kind == FieldKind::Value { " " } else { " | " }, text]);
        pieces.flatten().skip(1).collect()
    }
}
