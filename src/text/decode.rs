//! Turns a stream of bytes in any common encoding into UTF-8 whose lines end in `\n`.

use std::io::{self, BufRead, BufReader, Chain, Cursor, ErrorKind, Read};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memchr, memchr_iter, memrchr};

use super::byte_size;

const CHUNK_BYTES: usize = 64 << 10;
/// The limit on a line's length bounds the memory of code that reads line by line.
const MAX_LINE_BYTES: usize = 16 << 20;

/// This strips byte order marks and transcodes UTF-16. All other bytes pass through it unchecked.
type Transcoder<R> = DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>;

pub struct Decoder<R> {
    /// The source is buffered because the transcoder cuts its last character short when asked for only a few bytes.
    source: BufReader<Transcoder<R>>,
    name: String,
    undecoded: Vec<u8>,
    text: Cursor<String>,
    line_length: usize,
}

impl<R: Read> Decoder<R> {
    pub fn new(mut source: R, name: &str) -> Result<Self> {
        let mut head = Vec::new();
        read_chunk(&mut source, &mut head)?;
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(unmarked_utf16(&head)?).utf8_passthru(true).strip_bom(true);
        let source = BufReader::new(builder.build(Cursor::new(head).chain(source)));
        Ok(Self { source, name: name.to_owned(), undecoded: Vec::new(), text: Cursor::default(), line_length: 0 })
    }

    fn refill(&mut self) -> io::Result<()> {
        let is_last = read_chunk(&mut self.source, &mut self.undecoded)?;
        let length = if is_last { self.undecoded.len() } else { safe_cut(&self.undecoded) };
        let mut text = decode_utf8_or_windows_1252(&self.undecoded[..length]);
        self.undecoded.drain(..length);
        if text.contains('\r') {
            text = with_line_feeds(&text);
        }
        // Windows' `copy` still appends DOS's end-of-file mark.
        if is_last && text.ends_with('\u{1a}') {
            text.pop();
        }
        let length = self.line_length + memchr(b'\n', text.as_bytes()).unwrap_or(text.len());
        if length > MAX_LINE_BYTES {
            let message = format!("a line is over the limit of {}", byte_size(MAX_LINE_BYTES as u64));
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        self.line_length = memrchr(b'\n', text.as_bytes()).map_or(length, |end| text.len() - end - 1);
        self.text = Cursor::new(text);
        Ok(())
    }
}

impl<R: Read> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.text.fill_buf()?.is_empty() {
            self.refill()
                .map_err(|error| io::Error::new(error.kind(), format!("cannot read {}: {error}", self.name)))?;
        }
        self.text.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.text.consume(count);
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.text.read(buffer)
    }
}

/// Appends a chunk, and returns whether it was the last.
fn read_chunk(source: impl Read, bytes: &mut Vec<u8>) -> io::Result<bool> {
    Ok(source.take(CHUNK_BYTES as u64).read_to_end(bytes)? < CHUNK_BYTES)
}

/// The offset of a full chunk's last character or `\r\n`, which must wait for the next chunk as it may be incomplete.
fn safe_cut(chunk: &[u8]) -> usize {
    let last = (chunk.len() - 4..chunk.len()).rfind(|&index| chunk[index] & 0xc0 != 0x80).unwrap_or(chunk.len());
    last - usize::from(chunk[last - 1] == b'\r')
}

/// Recognises UTF-16 without a byte order mark, and refuses UTF-32 and binary data.
fn unmarked_utf16(head: &[u8]) -> Result<Option<&'static Encoding>> {
    // Our formats are mostly ASCII, so every other byte of their UTF-16 is zero.
    let head = &head[..head.len().min(512)];
    let zeros = |parity: usize| memchr_iter(0, head).filter(|index| index % 2 == parity).count();
    match (zeros(0), zeros(1)) {
        _ if matches!(head, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) => bail!("it is UTF-32: save it as UTF-8"),
        (even, odd) if even + odd == 0 || Encoding::for_bom(head).is_some() => Ok(None),
        (even, odd) if odd > head.len() / 4 && even <= odd / 8 => Ok(Some(UTF_16LE)),
        (even, odd) if even > head.len() / 4 && odd <= even / 8 => Ok(Some(UTF_16BE)),
        _ => bail!("it is not text: export or save it as a plain text file"),
    }
}

/// Reads the bytes that are not UTF-8 as Windows-1252, since collections of games often mix the two.
fn decode_utf8_or_windows_1252(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map(str::to_owned).unwrap_or_else(|_| {
        let parts =
            bytes.utf8_chunks().map(|part| (part.valid(), WINDOWS_1252.decode_without_bom_handling(part.invalid())));
        parts.flat_map(|(valid, (other, _))| [valid.into(), other]).collect()
    })
}

/// Turns each CRLF and CR into LF. It is several times faster than two calls of `replace`.
fn with_line_feeds(text: &str) -> String {
    let mut lines = text.split('\r');
    let first = lines.next().unwrap_or_default();
    [first].into_iter().chain(lines.flat_map(|line| ["\n", line.strip_prefix('\n').unwrap_or(line)])).collect()
}
