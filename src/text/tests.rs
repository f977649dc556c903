use std::io::{Cursor, Write};

use proptest::prelude::*;
use zip::write::SimpleFileOptions;

use super::*;

const TEXT: &str = "Défense,1\n\nKönig €,2\n";

fn read_saved(name: &str, bytes: &[u8], limit: u64) -> Result<String> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(name), bytes)?;
    read(&folder.path().join(name), limit)
}

fn refusal(name: &str, bytes: &[u8]) -> String {
    let message = format!("{:#}", read_saved(name, bytes, 1 << 20).unwrap_err());
    assert!(message.contains(name), "{message}");
    message
}

fn decode(bytes: &[u8]) -> Result<String> {
    Ok(io::read_to_string(Decoder::new(bytes, "test")?)?)
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zip(names: &[&str], method: zip::CompressionMethod) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(TEXT.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn encodings_and_line_ends_give_the_same_text() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = TEXT.replace('\n', line_end);
        for text in [format!("\u{feff}{text}"), format!("{text}\u{1a}"), text.clone()] {
            assert_eq!(decode(text.as_bytes()).unwrap(), TEXT);
            assert_eq!(decode(&utf16(&text, u16::to_le_bytes)).unwrap(), TEXT);
            assert_eq!(decode(&utf16(&text, u16::to_be_bytes)).unwrap(), TEXT);
        }
        assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(&text).0).unwrap(), TEXT);
    }
    assert_eq!(decode(&[b"\xe9 ", TEXT.as_bytes()].concat()).unwrap(), format!("é {TEXT}"));
}

#[test]
fn characters_and_line_ends_survive_the_edge_of_a_chunk() {
    for padding in 65_526..65_538 {
        let start = "a".repeat(padding);
        assert!(decode(format!("{start}😀\r\né").as_bytes()).unwrap() == format!("{start}😀\né"));
        let start = &start[..padding / 2];
        assert!(decode(&utf16(&format!("{start}😀\r\né"), u16::to_le_bytes)).unwrap() == format!("{start}😀\né"));
    }
}

#[test]
fn compressed_files_are_unpacked() {
    let (first, second) = TEXT.split_at(4);
    let frame = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let skippable_frame = vec![0x50, 0x2a, 0x4d, 0x18, 0, 0, 0, 0];
    for (name, bytes) in [
        ("a.epd.gz", [gzip(first), gzip(second)].concat()),
        ("a.epd.zst", [skippable_frame, frame(first), frame(second)].concat()),
        ("a.ZIP", zip(&["README.md", "b/a.epd", "__MACOSX/b/._a.epd"], zip::CompressionMethod::Deflated)),
        ("a.zip", zip(&["a.epd"], zip::CompressionMethod::Stored)),
    ] {
        assert_eq!(read_saved(name, &bytes, 1000).unwrap(), TEXT, "{name}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_the_fix() {
    assert!(refusal("x.epd", &gzip(TEXT)).contains("rename it to end in .gz"));
    assert!(refusal("x.gz", TEXT.as_bytes()).contains("not compressed"));
    assert!(refusal("x.gz", &gzip(TEXT)[..20]).contains("cut short"));
    assert!(refusal("x.epd", b"\x7fELF\x02\x01\0\0\0\0\0\0").contains("not text"));
    assert!(refusal("x.zip", &zip(&["a.epd", "b.epd"], zip::CompressionMethod::Stored)).contains("`b.epd`"));

    let mut damaged = zip(&["a.epd"], zip::CompressionMethod::Stored);
    let index = memchr::memmem::find(&damaged, b"fense").unwrap();
    damaged[index] = b'F';
    assert!(refusal("x.zip", &damaged).contains("wrong checksum"));
}

#[test]
fn limits_hold_for_the_unpacked_text() {
    assert_eq!(read_saved("a.txt", b"12345", 5).unwrap(), "12345");
    assert!(read_saved("a.txt", b"123456", 5).unwrap_err().to_string().contains("limit of 5 bytes"));
    assert!(refusal("a.gz", &gzip(&"line\n".repeat(300_000))).contains("limit of 1 MiB"));

    let mut endless_line = Decoder::new(io::repeat(b'a'), "test").unwrap();
    assert!(endless_line.skip_until(b'\n').unwrap_err().to_string().contains("limit of 16 MiB"));
}

#[test]
fn only_close_names_are_suggested() {
    let options = ["Hash", "King Safety", "P", "Move Overhead"];
    assert_eq!(did_you_mean("hsah", options), Some("Hash"));
    assert_eq!(did_you_mean("KingSafty", options), Some("King Safety"));
    assert_eq!(did_you_mean("PP", options), Some("P"));
    assert_eq!(did_you_mean("overhead", options), Some("Move Overhead"));
    assert_eq!(did_you_mean("Contempt", &options.map(String::from)), None);
}

proptest! {
    #![proptest_config(crate::tests::seeded(256))]

    #[test]
    fn any_bytes_become_clean_utf8_or_are_refused(mark in 0..3usize, bytes in prop::collection::vec(1..=255u8, 0..80)) {
        let marks: [&[u8]; 3] = [b"", b"\xff\xfe", b"\xef\xbb\xbf"];
        prop_assert!(!decode(&[marks[mark], &bytes].concat()).unwrap().contains('\r'));
    }

    #[test]
    fn a_damaged_archive_never_yields_other_text(place: prop::sample::Index, byte: u8) {
        let mut bytes = zip(&["a.epd"], zip::CompressionMethod::Deflated);
        *place.get_mut(&mut bytes) = byte;
        prop_assert!(read_saved("a.zip", &bytes, 1000).ok().is_none_or(|text| text == TEXT));
    }
}
