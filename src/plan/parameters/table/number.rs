//! Numbers as spreadsheets write them in any country: `0.5`, `0,5`, `1,000`, `1.000,5`, `1 000`, `2E-03`.

use anyhow::{Context, Result, bail};

use crate::text::excerpt;

/// How a whole table writes its numbers, which settles what `1.500` or `1,500` means in it.
#[derive(Clone, Copy)]
pub struct NumberFormat {
    decimal_mark: Option<char>,
}

impl NumberFormat {
    pub fn of<'a>(cells: impl Iterator<Item = &'a String>, delimiter: u8) -> Self {
        let readings = cells.map(|cell| (read(cell, '.'), read(cell, ',')));
        let (point, comma) = readings.fold((false, false), |(point, comma), readings| match readings {
            (Some(_), None) => (true, comma),
            (None, Some(_)) => (point, true),
            _ => (point, comma),
        });
        let decimal_mark = match (point, comma) {
            (false, true) => Some(','),
            (true, false) => Some('.'),
            (false, false) if delimiter == b',' => Some('.'),
            _ => None,
        };
        Self { decimal_mark }
    }

    pub fn parse(self, cell: &str) -> Result<f64> {
        match (read(cell, '.'), read(cell, ','), self.decimal_mark) {
            _ if cell.is_empty() => bail!("the cell is empty: fill it in"),
            (Some(number), _, Some('.')) | (_, Some(number), Some(',')) => Ok(number),
            (Some(one), Some(other), _) if one != other => {
                bail!("`{}` could be {one} or {other}: write it as the one that you mean", excerpt(cell))
            }
            (one, other, _) => one
                .or(other)
                .with_context(|| format!("`{}` is not a number: write it like 300 or 0.002", excerpt(cell))),
        }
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
