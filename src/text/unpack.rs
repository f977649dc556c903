//! The bytes inside a plain or compressed file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::CrcReader;
use flate2::bufread::GzDecoder;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::excerpt;
use crate::platform::open_input;

/// This is the most that `zstd --long` writes. Only as much of the window takes memory as the text fills.
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

pub type ByteStream = Box<dyn Read + Send>;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    Gzip,
    Zstd,
    Zip,
}

impl Compression {
    pub fn named_by(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Gzip, Self::Zstd, Self::Zip].into_iter().find(|kind| extension.eq_ignore_ascii_case(kind.extension()))
    }

    fn found_in(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // Parallel compressors begin with a skippable frame.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            _ => None,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Gzip => "gz",
            Self::Zstd => "zst",
            Self::Zip => "zip",
        }
    }
}

pub fn open(path: &Path) -> Result<ByteStream> {
    ensure!(!path.is_dir(), "it is a folder: name a file");
    let mut file = open_input(path)?;
    // The head is put back by chaining and not by seeking, so that pipes can be read too.
    let mut head = Vec::new();
    file.by_ref().take(8).read_to_end(&mut head)?;
    let unpacked: ByteStream = match compression(path, &head)? {
        None => return Ok(Box::new(Cursor::new(head).chain(file))),
        Some(Compression::Gzip) => {
            Box::new(GzipMembers(Some(GzDecoder::new(BufReader::new(Cursor::new(head).chain(file))))))
        }
        Some(Compression::Zstd) => {
            let mut decoder = zstd::Decoder::new(Cursor::new(head).chain(file))?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        Some(Compression::Zip) => zip_entry(file)?,
    };
    Ok(Box::new(Unpacked(unpacked)))
}

/// This explains the errors of a decompressor, whose own wording means little to users.
struct Unpacked(ByteStream);

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::new(
                io::ErrorKind::InvalidData,
                format!("it is damaged or cut short ({error}): fetch it again"),
            ),
        })
    }
}

/// The compression on which the file's name and its first bytes agree.
fn compression(path: &Path, head: &[u8]) -> Result<Option<Compression>> {
    let is_spreadsheet = matches!(super::extension(path).as_deref(), Some("xlsx" | "xls" | "ods"));
    ensure!(!is_spreadsheet, "it is a spreadsheet: save it as CSV or plain text");
    let is_other_archive = matches!(
        head,
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', ..]
            | [0xfd, b'7', b'z', ..]
            | [b'7', b'z', 0xbc, ..]
            | [b'R', b'a', b'r', b'!', 0x1a, ..]
    );
    ensure!(!is_other_archive, "of compressed files only .gz, .zst and .zip are read: unpack it first");
    match (Compression::named_by(path), Compression::found_in(head)) {
        (named, found) if named == found => Ok(found),
        (_, Some(found)) => {
            bail!("it holds compressed data: unpack it, or rename it to end in .{}", found.extension())
        }
        (_, None) => bail!("it is not compressed as its name says: fetch it again, or drop the ending from its name"),
    }
}

/// Opens the archive's one file. The zip crate's own reader borrows the archive, so it only serves to find the bytes.
fn zip_entry(file: File) -> Result<ByteStream> {
    ensure!(file.metadata()?.is_file(), "a .zip cannot be read from a pipe: unpack it into the pipe, or name the file");
    let mut archive = ZipArchive::new(file).context("the archive is damaged or cut short")?;
    let names = archive.file_names_raw().map(String::from_utf8_lossy).enumerate();
    let contents: Vec<_> = names.filter(|(_, name)| !is_metadata(name)).collect();
    let index = match contents.as_slice() {
        [] => bail!("the archive holds no file to read"),
        [(index, _)] => *index,
        [(_, first), (_, second), ..] => bail!(
            "the archive holds {} files, among them `{}` and `{}`: unpack it and name one",
            contents.len(),
            excerpt(first),
            excerpt(second)
        ),
    };
    let entry = archive.by_index_raw(index)?;
    ensure!(!entry.encrypted(), "the archive is encrypted: unpack it first");
    let start = entry.data_start().context("the archive is damaged")?;
    let (method, size, checksum) = (entry.compression(), entry.compressed_size(), entry.crc32());
    drop(entry);

    let mut file = archive.into_inner();
    file.seek(SeekFrom::Start(start))?;
    let bytes: ByteStream = match method {
        CompressionMethod::Stored => Box::new(file.take(size)),
        CompressionMethod::Deflated => Box::new(DeflateDecoder::new(file.take(size))),
        _ => bail!("the archive uses a compression other than deflate: unpack it first"),
    };
    Ok(Box::new(ChecksumReader { bytes: CrcReader::new(bytes), checksum }))
}

/// Whether an entry is a folder, a hidden file such as macOS adds, or a publisher's note.
fn is_metadata(entry: &str) -> bool {
    let name = entry.rsplit(['/', '\\']).next().unwrap_or(entry).to_ascii_lowercase();
    name.is_empty() || [".", "readme", "license", "licence", "copying"].iter().any(|start| name.starts_with(start))
}

/// Reads the members of a gzip file in turn. Unlike flate2's reader of several, it allows the zeros that pad a file to
/// whole blocks, as gzip does.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let source = member.get_mut();
            while let zeros @ 1.. = source.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                source.consume(zeros);
            }
            let has_more = !source.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

struct ChecksumReader {
    bytes: CrcReader<ByteStream>,
    checksum: u32,
}

impl Read for ChecksumReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.bytes.crc().sum() != self.checksum {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "wrong checksum"));
        }
        Ok(count)
    }
}
