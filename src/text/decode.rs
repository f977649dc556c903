//! Turns a stream of bytes in any common encoding into UTF-8 whose lines end in `\n`.

use std::io::{self, BufRead, ErrorKind, Read};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use memchr::{memchr, memchr_iter, memrchr};

use super::{MAX_LINE_BYTES, byte_size};

const CHUNK_BYTES: usize = 64 << 10;

pub struct Decoder<R> {
    source: R,
    name: String,
    utf16: Option<encoding_rs::Decoder>,
    /// Bytes read and not yet decoded.
    raw: Vec<u8>,
    source_ended: bool,
    /// One chunk's text before its line ends are mended.
    decoded: String,
    text: Vec<u8>,
    consumed: usize,
    after_carriage_return: bool,
    line_length: usize,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R, name: &str) -> Result<Self> {
        let mut decoder = Self {
            source,
            name: name.to_owned(),
            utf16: None,
            raw: Vec::with_capacity(CHUNK_BYTES),
            source_ended: false,
            decoded: String::new(),
            text: Vec::new(),
            consumed: 0,
            after_carriage_return: false,
            line_length: 0,
        };
        decoder.read_chunk()?;
        let (encoding, mark_length) = detect(&decoder.raw)?;
        decoder.raw.drain(..mark_length);
        decoder.utf16 = (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling());
        Ok(decoder)
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        if !self.source_ended {
            let wanted = CHUNK_BYTES - self.raw.len();
            let count = self.source.by_ref().take(wanted as u64).read_to_end(&mut self.raw).map_err(explain)?;
            self.source_ended = count < wanted;
        }
        Ok(())
    }

    fn refill(&mut self) -> io::Result<()> {
        self.read_chunk()?;
        self.decoded.clear();
        let used = match &mut self.utf16 {
            Some(utf16) => {
                // Two bytes of UTF-16 make at most three of UTF-8.
                self.decoded.reserve(2 * CHUNK_BYTES);
                utf16.decode_to_string(&self.raw, &mut self.decoded, self.source_ended).1
            }
            None => decode_utf8_or_windows_1252(&self.raw, &mut self.decoded, self.source_ended),
        };
        self.raw.drain(..used);
        self.mend_line_ends();
        self.check_line_length()
    }

    fn mend_line_ends(&mut self) {
        self.text.clear();
        self.consumed = 0;
        let decoded = self.decoded.as_bytes();
        let mut start = usize::from(self.after_carriage_return && decoded.first() == Some(&b'\n'));
        for end in memchr_iter(b'\r', decoded) {
            self.text.extend_from_slice(&decoded[start..end]);
            self.text.push(b'\n');
            start = end + 1 + usize::from(decoded.get(end + 1) == Some(&b'\n'));
        }
        self.text.extend_from_slice(&decoded[start..]);
        self.after_carriage_return = decoded.last() == Some(&b'\r');
        // DOS's end-of-file mark, which Windows' `copy` still appends.
        if self.source_ended && self.text.last() == Some(&0x1a) {
            self.text.pop();
        }
    }

    fn check_line_length(&mut self) -> io::Result<()> {
        let length = self.line_length + memchr(b'\n', &self.text).unwrap_or(self.text.len());
        if length > MAX_LINE_BYTES {
            let message = format!("a line is over the limit of {}", byte_size(MAX_LINE_BYTES as u64));
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        self.line_length = memrchr(b'\n', &self.text).map_or(length, |end| self.text.len() - end - 1);
        Ok(())
    }
}

impl<R: Read> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.text.len() && !(self.source_ended && self.raw.is_empty()) {
            self.refill()
                .map_err(|error| io::Error::new(error.kind(), format!("cannot read {}: {error}", self.name)))?;
        }
        Ok(&self.text[self.consumed..])
    }

    fn consume(&mut self, count: usize) {
        self.consumed = (self.consumed + count).min(self.text.len());
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// An error that the system did not raise comes from a decompressor, whose wording means little to users.
fn explain(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(_) => error,
        None => io::Error::new(error.kind(), format!("it is damaged or cut short ({error}): fetch it again")),
    }
}

/// The encoding and the length of its byte order mark.
fn detect(head: &[u8]) -> Result<(&'static Encoding, usize)> {
    if head.starts_with(&[0xff, 0xfe, 0, 0]) || head.starts_with(&[0, 0, 0xfe, 0xff]) {
        bail!("it is UTF-32: save it as UTF-8");
    }
    if let Some(marked) = Encoding::for_bom(head) {
        return Ok(marked);
    }
    // Our formats are mostly ASCII, so every other byte of their UTF-16 is zero.
    let head = &head[..head.len().min(512)];
    let zeros = |parity: usize| memchr_iter(0, head).filter(|index| index % 2 == parity).count();
    let most = head.len() / 4;
    match (zeros(0), zeros(1)) {
        (0, 0) => Ok((UTF_8, 0)),
        (even, odd) if odd > most && even <= odd / 8 => Ok((UTF_16LE, 0)),
        (even, odd) if even > most && odd <= even / 8 => Ok((UTF_16BE, 0)),
        _ => bail!("it is not text: export or save it as a plain text file"),
    }
}

/// Reads what is not UTF-8 as Windows-1252, byte by byte, since collections of games often mix the two.
/// Returns the number of bytes used, which leaves out a character that the chunk cuts in two.
fn decode_utf8_or_windows_1252(raw: &[u8], text: &mut String, is_last: bool) -> usize {
    if let Ok(valid) = str::from_utf8(raw) {
        text.push_str(valid);
        return raw.len();
    }
    let mut used = 0;
    for chunk in raw.utf8_chunks() {
        text.push_str(chunk.valid());
        used += chunk.valid().len();
        if is_last || used + chunk.invalid().len() < raw.len() {
            text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
            used += chunk.invalid().len();
        }
    }
    used
}
