//! Parameter tables in fishtest's six columns or OpenBench's seven, also as a spreadsheet saves them.

mod number;
mod rows;

use anyhow::{Context, Result, bail};

use super::{ParameterFile, ParameterFormat, ParameterRequest};
use crate::text::excerpt;
use crate::tuner::{Kind, Parameter, SpsaGains};
use rows::TableRow;

/// The columns in OpenBench's order, each with the headings that it may have. fishtest lacks the type.
const COLUMNS: [&[&str]; 7] = [
    &["name", "parameter", "param", "option"],
    &["type", "kind", "intfloat"],
    &["start", "value", "default", "initial"],
    &["min", "minimum", "minvalue"],
    &["max", "maximum", "maxvalue"],
    &["cend", "c", "step"],
    &["rend", "r", "lr", "learningrate"],
];
const TYPE_COLUMN: usize = 1;

pub fn parse(text: &str) -> Result<ParameterFile> {
    let (rows, delimiter) = rows::split(text)?;
    let rows = data_rows(rows);
    let decimal_mark = number::decimal_mark(rows.iter().flat_map(|row| row.cells.iter().skip(1)), delimiter);
    let request = |row: &TableRow| request(&row.cells, decimal_mark).with_context(|| format!("line {}", row.line));
    let requests = rows.iter().map(request).collect::<Result<_>>()?;
    let is_typed = rows.iter().any(|row| row.cells.len() == COLUMNS.len());
    let format = if is_typed { ParameterFormat::OpenBench } else { ParameterFormat::Fishtest };
    Ok(ParameterFile { format, requests })
}

/// The rows without titles and headers, their cells in the usual order even if a header gives another.
fn data_rows(rows: Vec<TableRow>) -> Vec<TableRow> {
    let (mut data_rows, mut order) = (Vec::new(), None);
    for mut row in rows {
        if let Some(columns) = header(&row.cells) {
            order = Some(columns);
        } else if !data_rows.is_empty() || !is_title(&row.cells) {
            if let Some(order) = &order {
                row.cells = order.iter().map(|&column| row.cells.get(column).cloned().unwrap_or_default()).collect();
            }
            data_rows.push(row);
        }
    }
    data_rows
}

/// Returns the index of each column, if the cells are a header that names them all.
fn header(cells: &[String]) -> Option<Vec<usize>> {
    let place = |headings: &[&str]| {
        cells.iter().position(|cell| {
            let letters = || cell.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
            headings.iter().any(|heading| letters().eq(heading.bytes()))
        })
    };
    let places = COLUMNS.iter().enumerate().map(|(column, headings)| (column, place(headings)));
    places.filter(|&found| found != (TYPE_COLUMN, None)).map(|(_, place)| place).collect()
}

/// A row that resembles a parameter is not a title, so that a mistyped one is refused and not dropped.
fn is_title(cells: &[String]) -> bool {
    let words = cells.iter().flat_map(|cell| cell.split([' ', '\t', ',', ';']));
    let has_value = cells.get(1).is_some_and(|cell| number::is_numeric(cell) || kind(cell).is_some());
    !has_value && words.filter(|word| number::is_numeric(word)).count() < 3
}

fn kind(cell: &str) -> Option<Kind> {
    match cell.trim_matches('"').to_ascii_lowercase().as_str() {
        "int" => Some(Kind::Integer),
        "float" => Some(Kind::Real),
        _ => None,
    }
}

fn request(cells: &[String], decimal_mark: Option<char>) -> Result<ParameterRequest> {
    let stated_kind = cells.get(TYPE_COLUMN).and_then(|cell| kind(cell));
    let (name, kind, numbers) = match (cells, stated_kind) {
        ([name, _, numbers @ ..], Some(kind)) if numbers.len() == 5 => (name, kind, numbers),
        ([name, numbers @ ..], None) if numbers.len() == 5 => (name, Kind::Integer, numbers),
        ([_, stated, _, _, _, _, _], None) if !number::is_numeric(stated) => {
            bail!("the type `{}` is unknown: write int or float", excerpt(stated))
        }
        _ => bail!(
            "`{}` is neither name,start,min,max,c_end,r_end nor name,int|float,start,min,max,c_end,r_end: {}",
            excerpt(&cells.join(",")),
            if cells.len() > 6 { "remove extra columns and write 0.5, not 0,5" } else { "fill in every column" }
        ),
    };
    let number = |index: usize, column: &str| {
        number::parse(&numbers[index], decimal_mark).with_context(|| format!("the {column} of `{}`", excerpt(name)))
    };
    let numbers = [number(0, "start")?, number(1, "min")?, number(2, "max")?, number(3, "c_end")?, number(4, "r_end")?];
    ParameterRequest::from_spsa(name, kind, numbers)
}

pub fn render(parameters: &[Parameter], format: ParameterFormat) -> String {
    let row = |parameter: &Parameter| {
        let Parameter { name, kind, start, min, max, .. } = parameter;
        let SpsaGains { c_end, r_end } = parameter.gains_or_default();
        let name = if name.contains([',', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.clone() };
        if format == ParameterFormat::OpenBench {
            let kind = if *kind == Kind::Real { "float" } else { "int" };
            format!("{name}, {kind}, {start}, {min}, {max}, {c_end}, {r_end}\n")
        } else {
            format!("{name},{start},{min},{max},{c_end},{r_end}\n")
        }
    };
    parameters.iter().map(row).collect()
}
