//! Splits source code into names, numbers, strings and marks, and leaves out its comments.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::SourceFile;
use crate::text::extension;

/// In files with these extensions, `#` begins a comment and `'` a string. All others are read as C and Rust are.
const SCRIPT_EXTENSIONS: [&str; 8] = ["py", "nim", "toml", "yaml", "yml", "ini", "jl", "rb"];

const C_COMMENTS_AND_STRINGS: &str = r##"//[^\r\n]* | /\*.*?\*/ | R"\(.*?\)" | r\#".*?"\# | '(?:\\.|[^'\\])'"##;
const SCRIPT_COMMENTS_AND_STRINGS: &str = r#"\#[^\r\n]* | """.*?""" | '(?:\\.|[^'\\\n])*'"#;
const OTHER_TOKENS: &str = r#"
    "(?:\\.|[^"\\])*"
    | 0[xX][\w']+
    | \.?\d (?:[eE][+-]\d | \w | '\d | \.\d | \.[fF]\b)*
    | \w+
    | \.\.=? | [=!<>+*/%&|^:-]= | :: | << | -> | => | [^\s\\]"#;

static C_LEXER: LazyLock<Regex> = LazyLock::new(|| lexer(C_COMMENTS_AND_STRINGS));
static SCRIPT_LEXER: LazyLock<Regex> = LazyLock::new(|| lexer(SCRIPT_COMMENTS_AND_STRINGS));

fn lexer(comments_and_strings: &str) -> Regex {
    Regex::new(&format!("(?sx-u) {comments_and_strings} | {OTHER_TOKENS}")).expect("the pattern is valid")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    String,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// A string keeps its quotes. The text is empty if it is not UTF-8.
    pub text: &'a str,
    /// The offset in the file, in bytes.
    pub start: usize,
    pub line: usize,
}

impl<'a> Token<'a> {
    /// The text of a name, or of a string without its quotes.
    pub fn as_name(&self) -> Option<&'a str> {
        match self.kind {
            TokenKind::Name => Some(self.text),
            TokenKind::String => self.text.get(1..self.text.len().checked_sub(1)?),
            TokenKind::Number | TokenKind::Mark => None,
        }
    }

    pub fn opens(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }

    pub fn closes(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }
}

pub fn split(file: &SourceFile) -> Vec<Token<'_>> {
    let is_script = extension(&file.path).is_some_and(|it| SCRIPT_EXTENSIONS.contains(&it.as_str()));
    let (content, mut tokens) = (file.content.as_slice(), Vec::<Token>::new());
    let (mut line, mut counted) = (1, 0);
    for found in if is_script { &SCRIPT_LEXER } else { &C_LEXER }.find_iter(content) {
        let count = |line_end: u8| memchr::memchr_iter(line_end, &content[counted..found.start()]).count();
        line += count(b'\n').max(count(b'\r'));
        counted = found.start();
        let kind = match found.as_bytes() {
            [b'#', ..] if is_script => continue,
            [b'/', b'/' | b'*', ..] | [0x80..=0xff] => continue,
            [b'"' | b'\'', _, ..] => TokenKind::String,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => TokenKind::Number,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => TokenKind::Name,
            _ => TokenKind::Mark,
        };
        let text = str::from_utf8(found.as_bytes()).unwrap_or_default();
        match tokens.last_mut() {
            // The point of `2.` belongs to the number.
            Some(last) if text == "." && last.kind == TokenKind::Number && last.start + last.text.len() == counted => {
                last.text = str::from_utf8(&content[last.start..found.end()]).unwrap_or_default();
            }
            _ => tokens.push(Token { kind, text, start: found.start(), line }),
        }
    }
    tokens
}

/// For each bracket, the index of the one that matches it. Every other token has its own index.
pub fn matching_brackets(tokens: &[Token]) -> Vec<usize> {
    let (mut matches, mut open) = (Vec::from_iter(0..tokens.len()), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        if token.opens() {
            open.push(index);
        } else if let Some(opening) = open.pop_if(|_| token.closes()) {
            matches.swap(opening, index);
        }
    }
    matches
}
