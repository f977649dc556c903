//! What each path answers with: the index, or one of a run's derived files.
//!
//! No request becomes a path on the disk. It is only compared with the runs that are found and with the names of
//! derived files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::platform::open_beneath;
use crate::report::history::INDEX_FILE;
use crate::report::{self, GROWING_FILES, index_page, is_fault_file};
use crate::run::folder::{current_summary, observe_whole, read_own_file, refreshed_names};
use crate::run::history::History;

const CHUNK_BYTES: usize = 256 << 10;

/// `path` is relative to the index, and still percent-encoded.
pub fn get(history: &History, path: &str) -> Response {
    match find(history, path) {
        Ok(Some(response)) => response,
        Ok(None) => (StatusCode::NOT_FOUND, "No run has such a file.").into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")).into_response(),
    }
}

fn find(history: &History, path: &str) -> Result<Option<Response>> {
    if ["", INDEX_FILE].contains(&path) {
        let page = index_page(&history.runs()?, &history.root, Path::new(""), true);
        return Ok(Some(with_type(INDEX_FILE, page)));
    }
    let parts: Vec<Vec<u8>> = path.split('/').map(|part| percent_decode_str(part).collect()).collect();
    let Some((run, name)) = history.folders()?.into_iter().find_map(|run| split_off_run(history, run, &parts)) else {
        return Ok(None);
    };
    if refreshed_names().any(|known| known == name) {
        Ok(refreshed_file(&history.root.join(run), &name)?.map(|content| with_type(&name, content)))
    } else if GROWING_FILES.contains(&name.as_str()) || is_fault_file(&name) {
        Ok(stream(&history.root, &run.join(&name)).map(|body| with_type(&name, body)))
    } else {
        Ok(None)
    }
}

/// If the path leads into this run, returns the run's path from the root, and the rest of the path.
fn split_off_run(history: &History, run: PathBuf, parts: &[Vec<u8>]) -> Option<(PathBuf, String)> {
    let run = run.strip_prefix(&history.root).ok()?;
    let (start, rest) = parts.split_at_checked(run.iter().count())?;
    let is_this_run = run.iter().map(|part| part.as_encoded_bytes()).eq(start.iter().map(Vec::as_slice));
    is_this_run.then(|| (run.to_owned(), String::from_utf8_lossy(&rest.join(&b'/')).into_owned()))
}

/// A run that plays writes these files itself, so watching it costs nothing but reading them. Where they are out of
/// date, as after a kill, they are made from the journal.
fn refreshed_file(run: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    if current_summary(run).is_some()
        && let Some(content) = read_own_file(run, name)
    {
        return Ok(Some(content.into()));
    }
    let files = report::refreshed_files(&observe_whole(run)?)?;
    Ok(files.into_iter().find(|file| file.name == name).map(|file| file.content))
}

/// Sends the file as long as it is now, although it may go on growing.
fn stream(root: &Path, path: &Path) -> Option<Body> {
    let file = open_beneath(root, path).ok()?;
    let length = file.metadata().ok()?.len();
    Some(Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file).take(length), CHUNK_BYTES)))
}

fn with_type(name: &str, content: impl Into<Body>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("json") => "application/json",
        Some("csv") => "text/csv; charset=utf-8",
        Some("pgn") => "application/x-chess-pgn",
        _ => "text/plain; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], content.into()).into_response()
}
