//! TOML reads a backslash in double quotes as an escape, which spoils a Windows path or silently changes it.

use std::path::MAIN_SEPARATOR;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub const ADVICE: &str = r"in double quotes a backslash is an escape; put a path in single quotes, as in 'C:\books'";

/// On a system whose paths have backslashes, finds a value such as `"nets\test.nnue"`, which holds a tab.
pub fn find_spoilt_path<'a, 'b>(table: &'b DeTable<'a>, text: &str) -> Option<&'b Spanned<DeValue<'a>>> {
    table.values().filter(|_| MAIN_SEPARATOR == '\\').find_map(|value| find_in_value(value, text))
}

fn find_in_value<'a, 'b>(value: &'b Spanned<DeValue<'a>>, text: &str) -> Option<&'b Spanned<DeValue<'a>>> {
    match value.get_ref() {
        DeValue::Table(table) => find_spoilt_path(table, text),
        DeValue::Array(items) => items.iter().find_map(|item| find_in_value(item, text)),
        DeValue::String(_) => {
            let written = text.get(value.span())?.strip_prefix('"')?.replace(r"\\", "");
            written.split('\\').skip(1).any(|rest| rest.starts_with(['b', 'e', 'f', 'n', 'r', 't'])).then_some(value)
        }
        _ => None,
    }
}
