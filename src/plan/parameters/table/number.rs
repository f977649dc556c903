//! Numbers as spreadsheets write them in any country: `0.5`, `0,5`, `1,000`, `1.000,5`, `1 000`, `2E-03`.

use anyhow::{Result, bail};

use crate::text::excerpt;

/// The decimal mark of a whole table, if its cells show one. It settles what `1.500` or `1,500` means there.
pub fn decimal_mark<'a>(cells: impl Iterator<Item = &'a String> + Clone, delimiter: u8) -> Option<char> {
    let needs = |mark, other| cells.clone().any(|cell| read(cell, mark).is_some() && read(cell, other).is_none());
    match (needs('.', ','), needs(',', '.')) {
        (false, true) => Some(','),
        (true, false) => Some('.'),
        (false, false) if delimiter == b',' => Some('.'),
        _ => None,
    }
}

pub fn parse(cell: &str, decimal_mark: Option<char>) -> Result<f64> {
    match (read(cell, '.'), read(cell, ','), decimal_mark) {
        _ if cell.is_empty() => bail!("the cell is empty: fill it in"),
        (Some(number), _, Some('.')) | (_, Some(number), Some(',')) => Ok(number),
        (Some(one), Some(other), _) if one != other => {
            bail!("`{}` could be {one} or {other}: write it as the one that you mean", excerpt(cell))
        }
        (Some(number), _, _) | (_, Some(number), _) => Ok(number),
        (None, None, _) => bail!("`{}` is not a number: write it like 300 or 0.002", excerpt(cell)),
    }
}

pub fn is_numeric(cell: &str) -> bool {
    read(cell, '.').or_else(|| read(cell, ',')).is_some()
}

/// The cell's value if `mark` is the decimal mark, so that any other mark can only group thousands.
fn read(cell: &str, mark: char) -> Option<f64> {
    let cell = cell.trim_matches(['"', '\'']).replace(['−', '–'], "-");
    let (whole, fraction) = cell.split_at(cell.find([mark, 'e', 'E']).unwrap_or(cell.len()));
    let groups: Vec<_> = whole.split(|letter: char| letter.is_whitespace() || ".,'’".contains(letter)).collect();
    if let [first, others @ ..] = &groups[..]
        && !others.is_empty()
    {
        let first = first.trim_start_matches(['+', '-']);
        if !(1..=3).contains(&first.len()) || first.starts_with('0') || others.iter().any(|group| group.len() != 3) {
            return None;
        }
    }
    (groups.concat() + &fraction.replacen(mark, ".", 1)).parse().ok().filter(|number: &f64| number.is_finite())
}
