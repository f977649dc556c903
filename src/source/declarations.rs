//! Finds where a file gives a name its value, by the forms in which engines declare their constants:
//!
//! | Form | Examples |
//! |---|---|
//! | An assignment | `constexpr int Name = 75;`, `const NAME: i32 = 75;`, `name = 75, 0, 200, 5;`, `name: 75,` |
//! | A definition | `#define NAME 75`, `int Name{75};`, `fn name() -> i32 { 75 }` |
//! | A macro's arguments | `TUNE(Name, 75, 0, 200)`, `TUNE(int, Name, 75)`, `("Name", i32, 75)` |
//! | Any of them around a constructor | `Name = Value(75);`, `options["Name"] << Option(75, 0, 200);` |
//! | An array | `int Name[2][2] = {{1, 2}, {3, 4}};`, `const NAME: [S; 2] = [S(1, 2), S(3, 4)];` |

use std::collections::HashMap;
use std::ops::Range;

use super::SourceFile;
use super::arrays::{self, Items};
use super::literal::Literal;
use super::tokens::{self, Token, TokenKind};

/// A type, or the name of a constructor, is no longer than so many tokens.
const MAX_TYPE_TOKENS: usize = 40;
/// A value lies within no more brackets than these.
const MAX_NESTING: usize = 8;
/// The value in a table such as `{ name = "Margin", start = 75 }` has one of these keys.
const VALUE_KEYS: [&str; 4] = ["start", "value", "default", "init"];

pub struct Declarations<'a> {
    tokens: Vec<Token<'a>>,
    matching_brackets: Vec<usize>,
    /// The indices of the names and strings, under what is left of them without case and punctuation.
    names: HashMap<String, Vec<usize>>,
}

pub struct Declared<'a> {
    /// The name as the file has it.
    pub spelling: &'a str,
    pub is_quoted: bool,
    pub literal: Literal,
}

/// Where a name's value begins, and the sizes that are declared for an array.
struct ValueStart {
    index: usize,
    sizes: Vec<Option<usize>>,
}

fn simplified(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric() || "[]".contains(*it)).flat_map(char::to_lowercase).collect()
}

impl<'a> Declarations<'a> {
    pub fn of(file: &'a SourceFile) -> Self {
        let (tokens, mut names) = (tokens::split(file), HashMap::<_, Vec<_>>::new());
        for (index, name) in tokens.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_name()?))) {
            names.entry(simplified(name)).or_default().push(index);
        }
        Self { matching_brackets: tokens::matching_brackets(&tokens), tokens, names }
    }

    /// Finds the name in any letter case, and with any punctuation between its words.
    pub fn find(&self, name: &str) -> Vec<Declared<'a>> {
        let (base, indices) = arrays::split_indices(name);
        let mut found = self.find_element(base, &indices);
        if !indices.is_empty() {
            found.extend(self.find_element(name, &[]).into_iter().filter(|it| it.is_quoted));
        }
        found
    }

    fn find_element(&self, name: &str, indices: &[usize]) -> Vec<Declared<'a>> {
        let declared = |&at: &usize| {
            let (token, ValueStart { index, sizes }) = (self.tokens[at], self.value_start(at)?);
            let literal = if indices.is_empty() {
                self.scalar(index, name, MAX_NESTING).filter(|_| sizes.is_empty())?
            } else {
                let list = index..self.opening_bracket(index).map(|open| self.matching_brackets[open] + 1)?;
                let element = arrays::element(list, indices, &sizes, &|list| self.items(list))?;
                self.scalar(element.start, name, MAX_NESTING).filter(|_| self.has_one_value(element))?
            };
            Some(Declared { spelling: token.as_name()?, is_quoted: token.kind == TokenKind::String, literal })
        };
        self.names.get(&simplified(name)).into_iter().flatten().filter_map(declared).collect()
    }

    /// The text is empty beyond both ends of the file.
    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|it| it.kind == TokenKind::Name) && self.literal(index).is_none()
    }

    fn literal(&self, index: usize) -> Option<(Literal, usize)> {
        Literal::read(self.tokens.get(index..)?).map(|(literal, length)| (literal, index + length))
    }

    /// Steps over one token, or over brackets and all that they hold.
    fn after(&self, index: usize) -> usize {
        1 + self.matching_brackets.get(index).map_or(index, |&matching| matching.max(index))
    }

    fn value_start(&self, name: usize) -> Option<ValueStart> {
        let (before, is_quoted) = (name.wrapping_sub(1), self.tokens[name].kind == TokenKind::String);
        let (mut next, mut sizes) = (name + 1 + usize::from(is_quoted && self.text(name + 1) == "]"), Vec::new());
        while self.text(next) == "[" {
            let size = self.literal(next + 1).filter(|&(_, end)| end == next + 2 && self.text(end) == "]");
            sizes.push(size.and_then(|(size, _)| Some(size.whole_value()? as usize)));
            next = self.after(next);
        }
        let index = match self.text(next) {
            _ if self.text(before) == "define" => next,
            "=" | ":=" | "=>" => next + 1,
            "<<" if is_quoted => next + 1,
            ":" if self.text(before) != "?" => self.after_type(next + 1, "=").unwrap_or(next + 1),
            "(" if self.text(next + 1) == ")" => self.returned(next + 2)?,
            "(" | "{" if self.follows_type(name) => next,
            "," if is_quoted || self.is_macro_argument(name) => self.argument_after(next + 1),
            _ => return None,
        };
        Some(ValueStart { index, sizes })
    }

    fn follows_type(&self, name: usize) -> bool {
        let before = name.wrapping_sub(1);
        self.text(before) == ">" || (self.is_name(before) && !["return", "if", "else"].contains(&self.text(before)))
    }

    /// Returns the index after `mark`, if only a type lies between `start` and it.
    fn after_type(&self, start: usize, mark: &str) -> Option<usize> {
        let (mut index, mut angles) = (start, 0);
        for _ in 0..MAX_TYPE_TOKENS {
            match self.text(index) {
                text if text == mark => return Some(index + 1),
                "<" => angles += 1,
                ">" => angles -= 1,
                "::" | "&" | "[" | "->" => {}
                "" | ";" => return None,
                _ if angles > 0 || self.is_name(index) => {}
                _ => return None,
            }
            index = self.after(index);
        }
        None
    }

    /// Finds the value of a function that does nothing but return it.
    fn returned(&self, after_arguments: usize) -> Option<usize> {
        let body = self.after_type(after_arguments, "{")?;
        Some(body + usize::from(self.text(body) == "return"))
    }

    /// Whether the name comes first in a statement like `TUNE(…)` or in a row of a table, or second after a type. An
    /// argument within an expression, as in `x = max(Name, 75)`, is a use of the name.
    fn is_macro_argument(&self, name: usize) -> bool {
        let has_type = self.text(name.wrapping_sub(1)) == "," && self.is_name(name.wrapping_sub(2));
        let Some(open) = name.checked_sub(if has_type { 3 } else { 1 }).filter(|&it| self.tokens[it].opens()) else {
            return false;
        };
        let callee = open.wrapping_sub(if self.text(open.wrapping_sub(1)) == "!" { 2 } else { 1 });
        let first = if self.is_name(callee) { callee } else { open };
        let Some(before) = first.checked_sub(1).map(|index| self.tokens[index]) else { return true };
        let begins_line = before.line < self.tokens[first].line && before.kind != TokenKind::Mark;
        begins_line || matches!(before.text, ";" | "{" | "}" | "[" | ")" | "]") || (before.text == "," && !has_type)
    }

    /// Steps over a type or a key before the value. Any other name might be the value itself.
    fn argument_after(&self, index: usize) -> usize {
        let is_type = |text: &str| {
            let without_size = text.trim_end_matches("_t").trim_end_matches(char::is_numeric);
            ["i", "u", "f", "int", "uint", "usize", "float", "double", "bool"].contains(&without_size)
        };
        let has_key = VALUE_KEYS.contains(&self.text(index)) && matches!(self.text(index + 1), "=" | ":");
        let has_type = self.is_name(index) && is_type(self.text(index)) && self.text(index + 1) == ",";
        if has_key || has_type { index + 2 } else { index }
    }

    /// Finds the bracket of a list that begins here, after any constructor such as `S` or `std::array<int, 2>`.
    fn opening_bracket(&self, start: usize) -> Option<usize> {
        let (mut index, mut angles) = (start, 0);
        while index < start + MAX_TYPE_TOKENS {
            match self.text(index) {
                "(" | "[" | "{" if angles == 0 => return Some(index),
                "<" => angles += 1,
                ">" => angles -= 1,
                "::" | "!" | "&" | "." => {}
                "" | ";" => return None,
                _ if angles > 0 || self.is_name(index) => {}
                _ => return None,
            }
            index += 1;
        }
        None
    }

    /// Splits a list at its commas.
    fn items(&self, list: Range<usize>) -> Option<Items> {
        let open = self.opening_bracket(list.start).filter(|&open| self.after(open) == list.end)?;
        let (mut items, mut start, mut index) = (Items::new(), open + 1, open + 1);
        while index < list.end - 1 {
            if self.text(index) == "," {
                items.push(start..index);
                start = index + 1;
            }
            index = self.after(index);
        }
        items.extend((start < list.end - 1).then_some(start..list.end - 1));
        Some(items)
    }

    /// An element such as `S(1, 2)` holds two values, and so needs one more index.
    fn has_one_value(&self, element: Range<usize>) -> bool {
        self.tokens[element].iter().all(|token| token.text != ",")
    }

    /// Reads a literal that stands alone, or first in a constructor. One within an expression is not the value.
    fn scalar(&self, index: usize, name: &str, nesting: usize) -> Option<Literal> {
        if let Some((literal, end)) = self.literal(index) {
            return self.ends_value(end).then(|| self.with_factor(literal, end));
        }
        let open = self.opening_bracket(index).filter(|&open| nesting > 0 && self.ends_value(self.after(open)))?;
        let repeats_name = self.tokens.get(open + 1)?.as_name().is_some_and(|it| simplified(it) == simplified(name));
        self.scalar(self.argument_after(open + if repeats_name { 3 } else { 1 }), name, nesting - 1)
    }

    fn ends_value(&self, next: usize) -> bool {
        self.tokens.get(next).is_none_or(|token| {
            let begins_line = token.line > self.tokens[next - 1].line;
            let is_operator = token.kind == TokenKind::Mark && !token.opens() && token.text != "#";
            token.closes() || matches!(token.text, "," | ";" | "in" | "as") || (begins_line && !is_operator)
        })
    }

    /// A real whose further arguments end in a power of ten, as in `(Name, 0.94, 0.5, 1.5, 0.05, 100)`, is scaled by
    /// that.
    fn with_factor(&self, literal: Literal, mut end: usize) -> Literal {
        let (mut last, mut arguments) = (None, 0);
        while let Some((argument, next)) = self.literal(end + 1).filter(|_| self.text(end) == "," && arguments < 5) {
            (last, end, arguments) = (argument.whole_value(), next, arguments + 1);
        }
        let is_factor = |factor: &f64| literal.is_real() && arguments >= 3 && factor.log10().fract() == 0.0;
        let factor = last.filter(is_factor).unwrap_or(1.0);
        literal.with_factor(factor)
    }
}
