//! What users see changes only on purpose: each test runs commands and compares all that they print and write with a
//! file in `tests/pinned/expected`. `tests/README.md` says how those files are recorded.

mod new_runs;
mod stored_runs;
mod transcript;
