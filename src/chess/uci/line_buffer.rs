//! A fixed buffer that gathers an engine's output until a line with a given first word arrives.

use memchr::{memchr, memrchr};

/// The buffer's size is also the longest line that is read: a longer one is dropped.
const CAPACITY: usize = 64 * 1024;

pub struct LineBuffer {
    bytes: Box<[u8]>,
    filled: usize,
    /// Where the first line starts that has not been looked at.
    scanned: usize,
    /// The start of the current line was dropped, so its rest must be dropped too.
    in_overlong_line: bool,
}

impl LineBuffer {
    pub fn new() -> Self {
        Self { bytes: vec![0; CAPACITY].into(), filled: 0, scanned: 0, in_overlong_line: false }
    }

    pub fn is_full(&self) -> bool {
        self.filled == CAPACITY
    }

    pub fn free_space(&mut self) -> &mut [u8] {
        &mut self.bytes[self.filled..]
    }

    /// Takes note of `length` bytes written to the free space.
    pub fn commit(&mut self, length: usize) {
        self.filled += length;
        if self.in_overlong_line {
            let end = memchr(b'\n', &self.bytes[..self.filled]);
            self.in_overlong_line = end.is_none();
            self.scanned = end.map_or(self.filled, |end| end + 1);
            self.drop_scanned();
        }
    }

    /// Scans up to and including the first line that starts with `keyword`, and says whether there is one.
    pub fn scan_to(&mut self, keyword: &[u8]) -> bool {
        while let Some(length) = memchr(b'\n', &self.bytes[self.scanned..self.filled]) {
            let line = &self.bytes[self.scanned..self.scanned + length];
            self.scanned += length + 1;
            if words(line).next() == Some(keyword) {
                return true;
            }
        }
        false
    }

    pub fn scan_all(&mut self) {
        self.scanned = memrchr(b'\n', &self.bytes[..self.filled]).map_or(0, |end| end + 1);
    }

    pub fn scanned(&self) -> &[u8] {
        &self.bytes[..self.scanned]
    }

    /// Everything in the buffer, including an unfinished line.
    pub fn contents(&self) -> &[u8] {
        &self.bytes[..self.filled]
    }

    pub fn drop_scanned(&mut self) {
        self.bytes.copy_within(self.scanned..self.filled, 0);
        self.filled -= self.scanned;
        self.scanned = 0;
        if self.is_full() {
            self.filled = 0;
            self.in_overlong_line = true;
        }
    }
}

/// Any white space or control character separates words.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte <= b' ').filter(|word| !word.is_empty())
}

/// The lines of a block, last first.
pub fn rev_lines(mut block: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let text = block.strip_suffix(b"\n").unwrap_or(block);
        let start = memrchr(b'\n', text).map_or(0, |end| end + 1);
        let line = (!block.is_empty()).then(|| &text[start..]);
        block = &text[..start];
        line
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn feed(lines: &mut LineBuffer, mut bytes: &[u8]) -> bool {
        let mut found = false;
        while !bytes.is_empty() {
            if lines.is_full() {
                lines.drop_scanned();
            }
            let length = bytes.len().min(lines.free_space().len());
            lines.free_space()[..length].copy_from_slice(&bytes[..length]);
            lines.commit(length);
            bytes = &bytes[length..];
            found = lines.scan_to(b"bestmove");
        }
        found
    }

    #[test]
    fn a_line_counts_once_it_is_whole() {
        let mut lines = LineBuffer::new();
        assert!(!feed(&mut lines, b"info string bestmove a1a1\nbestmoves\n \tbestmove e2"));
        assert!(feed(&mut lines, b"e4\r\nleft over"));
        assert_eq!(rev_lines(lines.scanned()).next().unwrap(), b" \tbestmove e2e4\r");
    }

    #[test]
    fn no_part_of_an_overlong_line_is_read() {
        let mut lines = LineBuffer::new();
        assert!(!feed(&mut lines, &vec![b'x'; 3 * CAPACITY]));
        assert!(!feed(&mut lines, b" bestmove a1a1\n"));
        assert!(feed(&mut lines, b"bestmove e2e4\n"));
        assert_eq!(lines.scanned(), b"bestmove e2e4\n");
    }

    #[test]
    fn lines_come_last_first() {
        assert_eq!(rev_lines(b"a\n\nbc\n").collect::<Vec<_>>(), [&b"bc"[..], b"", b"a"]);
    }
}
