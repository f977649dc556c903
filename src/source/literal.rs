//! A number or a truth value in source code, and how another value is written in its place.

use std::ops::Range;

use super::tokens::{Token, TokenKind};
use crate::tuner::{Kind, Parameter};

/// An engine may print a real with as few as six digits, and a tune takes its start from that.
const RELATIVE_TOLERANCE: f64 = 5e-6;

#[derive(Clone, Debug)]
pub struct Literal {
    /// Where the sign and the digits are in the file. A suffix such as `f` or `u32` lies beyond.
    pub span: Range<usize>,
    pub line: usize,
    value: f64,
    form: Form,
    /// An integer option is the literal times this power of ten, which is how some engines declare their reals.
    factor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Integer,
    Hexadecimal,
    Real,
    /// It holds the words for false and true.
    Switch([&'static str; 2]),
}

impl Literal {
    /// Reads the literal with which the tokens begin, and returns how many of them it takes.
    pub fn read(tokens: &[Token]) -> Option<(Self, usize)> {
        let first = tokens.first()?;
        let has_sign = matches!(first.text, "-" | "+");
        let token = tokens.get(usize::from(has_sign))?;
        let words = [["false", "true"], ["False", "True"]].into_iter().find(|words| words.contains(&token.text));
        let (value, form, length) = match words {
            Some(words) => (f64::from(token.text == words[1]), Form::Switch(words), token.text.len()),
            None if token.kind == TokenKind::Number => read_number(token.text)?,
            None => return None,
        };
        let (value, span) = (if first.text == "-" { -value } else { value }, first.start..token.start + length);
        Some((Self { span, line: token.line, value, form, factor: 1.0 }, 1 + usize::from(has_sign)))
    }

    pub fn with_factor(self, factor: f64) -> Self {
        Self { factor, ..self }
    }

    pub fn is_real(&self) -> bool {
        self.form == Form::Real
    }

    pub fn whole_value(&self) -> Option<f64> {
        (self.form == Form::Integer).then_some(self.value)
    }

    /// Whether the literal gives the parameter this value.
    pub fn is(&self, parameter: &Parameter, value: f64) -> bool {
        let tolerance = if self.is_real() { RELATIVE_TOLERANCE * value.abs() } else { 0.0 };
        (self.value * self.factor_for(parameter) - value).abs() <= tolerance
    }

    fn factor_for(&self, parameter: &Parameter) -> f64 {
        if parameter.kind == Kind::Integer { self.factor } else { 1.0 }
    }

    /// Returns the text that gives `value` in the same form, or `None` if that form has no such value.
    pub fn spell(&self, parameter: &Parameter, value: f64) -> Option<String> {
        let (value, sign) = (value / self.factor_for(parameter) + 0.0, if value < 0.0 { "-" } else { "" });
        match self.form {
            Form::Real => Some(format!("{value:?}")),
            _ if value.fract() != 0.0 => None,
            Form::Integer => Some(value.to_string()),
            Form::Hexadecimal => Some(format!("{sign}{:#X}", value.abs() as u64)),
            Form::Switch(words) => [0.0, 1.0].contains(&value).then(|| words[value as usize].to_owned()),
        }
    }
}

/// Returns the value, the form and the length without a suffix.
fn read_number(text: &str) -> Option<(f64, Form, usize)> {
    let plain = |digits: &str| digits.replace(['_', '\''], "");
    let without_suffix = |rest: &'_ str, is_digit: fn(char) -> bool| -> usize {
        let length = rest.find(|it: char| !is_digit(it) && !"_'".contains(it)).unwrap_or(rest.len());
        rest[..length].trim_end_matches(['_', '\'']).len()
    };
    if let Some(rest) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        let length = without_suffix(rest, |it| it.is_ascii_hexdigit());
        return Some((u64::from_str_radix(&plain(&rest[..length]), 16).ok()? as f64, Form::Hexadecimal, 2 + length));
    }
    let (digits, suffix) = text.split_at(without_suffix(text, |it| it.is_ascii_digit() || ".eE+-".contains(it)));
    let suffix = suffix.trim_start_matches(['_', '\'']).to_ascii_lowercase();
    let is_real = digits.contains(['.', 'e', 'E']) || suffix.starts_with(['f', 'd']);
    let is_known = suffix.is_empty() || suffix.starts_with(['f', 'd', 'u', 'i', 'l', 'z']);
    let value = plain(digits).parse().ok().filter(|_| is_known)?;
    Some((value, if is_real { Form::Real } else { Form::Integer }, digits.len()))
}
