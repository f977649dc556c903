//! Reads users' files, in any compression, encoding and line ends, as UTF-8 with `\n`. It also quotes them in
//! messages, compresses output, and writes dates.

mod date;
mod decode;
mod pack;
mod places;
#[cfg(test)]
mod tests;
mod unpack;

use std::fs;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
pub use date::{format_hms, format_rfc3339, format_utc, unix_millis_now};
pub use pack::{check_packed_name, pack};
pub use places::Places;

use decode::Decoder;
use unpack::{ByteStream, Compression};

/// How much of a compressed file is kept in memory before its whole unpacked size is known to be within the limit.
const MAX_UNCHECKED_BYTES: u64 = 32 << 20;

/// Streams the text of a plain, `.gz`, `.zst` or `.zip` file in bounded memory. Every error names the file.
pub fn open(path: &Path) -> Result<impl BufRead + Send + use<>> {
    decode(path, open_bytes(path)?)
}

/// The two steps of [`open`] are for a file that may also be binary.
pub fn open_bytes(path: &Path) -> Result<ByteStream> {
    unpack::open(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn decode<R: Read>(path: &Path, bytes: R) -> Result<impl BufRead + use<R>> {
    let name = path.display().to_string();
    Decoder::new(bytes, &name).with_context(|| format!("cannot read {name}"))
}

/// The whole text of a file, which is refused if it has more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    let check = |size| check_size(path, size, limit);
    let mut reader = open(path)?.take(limit.saturating_add(1));
    let mut bytes = Vec::new();
    if let Some(file) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        if Compression::named_by(path).is_none() {
            check(file.len())?;
            bytes.reserve(file.len() as usize);
        } else if reader.by_ref().take(MAX_UNCHECKED_BYTES).read_to_end(&mut bytes)? as u64 == MAX_UNCHECKED_BYTES {
            check(io::copy(&mut open(path)?.take(limit.saturating_add(1)), &mut io::sink())?)?;
        }
    }
    reader.read_to_end(&mut bytes)?;
    check(bytes.len() as u64)?;
    Ok(String::from_utf8(bytes)?)
}

/// The whole content of a binary file, which may be compressed. It is refused if it has more than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read =
        unpack::open(path).and_then(|source| Ok(source.take(limit.saturating_add(1)).read_to_end(&mut bytes)?));
    let length = read.with_context(|| format!("cannot read {name}"))?;
    check_size(path, length as u64, limit)?;
    Ok(bytes)
}

fn check_size(path: &Path, size: u64, limit: u64) -> Result<()> {
    ensure!(size <= limit, "{} is over the limit of {}: use a smaller file", path.display(), byte_size(limit));
    Ok(())
}

/// The name without the extension of any compression: `Book.EPD` for `Book.EPD.zip`.
pub fn unpacked_name(path: &Path) -> &Path {
    Compression::named_by(path).and(path.file_stem()).map_or(path, Path::new)
}

/// The lower-case extension before that of any compression: `epd` for `Book.EPD.zip`.
pub fn extension(path: &Path) -> Option<String> {
    Some(unpacked_name(path).extension()?.to_str()?.to_ascii_lowercase())
}

/// Reads a number that may have a decimal comma or a typeset minus, as programs write it in their user's language.
pub fn parse_decimal<T: FromStr>(text: &str) -> Option<T> {
    let plain = || text.contains([',', '−']).then(|| text.replacen(',', ".", 1).replacen('−', "-", 1));
    text.parse().ok().or_else(|| plain()?.parse().ok())
}

/// As [`parse_decimal`], for a score or a result, which cannot be infinite or NaN.
pub fn parse_finite(text: &str) -> Option<f32> {
    parse_decimal(text).filter(|number: &f32| number.is_finite())
}

/// Rounds to so many significant decimal digits, of which there must be at least one.
pub fn round_to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Joins the first `shown` items, and counts the others.
pub fn list_first(mut items: impl Iterator<Item = String>, shown: usize, separator: &str) -> String {
    let first = items.by_ref().take(shown).collect::<Vec<_>>().join(separator);
    match items.count() {
        0 => first,
        rest => format!("{first} and {rest} more"),
    }
}

/// The candidate that a misspelt `name` most likely meant, if any is close. Case is ignored.
pub fn did_you_mean<'a, S>(name: &str, candidates: impl IntoIterator<Item = &'a S>) -> Option<&'a str>
where
    S: AsRef<str> + ?Sized + 'a,
{
    let name = name.to_lowercase();
    let length = name.chars().count();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let edits = strsim::osa_distance(&name, &candidate);
        (edits <= (length / 3).max(1) || (length >= 4 && candidate.contains(&name))).then_some(edits)
    };
    let close = candidates.into_iter().map(S::as_ref).filter_map(|candidate| Some((distance(candidate)?, candidate)));
    close.min_by_key(|&(edits, _)| edits).map(|(_, candidate)| candidate)
}

/// The start of a user's text on one line and without control characters, fit to quote in a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 100;
    let start = format!("{:.LENGTH$}", text.trim());
    start.replace(char::is_control, " ") + if start.len() < text.trim().len() { "..." } else { "" }
}

fn byte_size(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        _ => format!("{bytes} bytes"),
    }
}
