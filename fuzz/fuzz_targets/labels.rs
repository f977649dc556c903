//! Any labelled EPD, PGN or viriformat file is refused, or gives targets from 0 to 1.
#![no_main]

use std::sync::LazyLock;

use highlander::internal::DataSource;
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(FILE.path(), bytes).unwrap();
    let score_weight = (bytes.len() % 2) as f32;
    let _ = DataSource { paths: vec![FILE.path().into()], score_weight, limit: None }.read(|example| {
        assert!((0.0..=1.0).contains(&example.target));
        Ok(())
    });
});
