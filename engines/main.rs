//! The bundled engine as a program of its own, for GUIs and other managers.

use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    highlander::run_engine(&args)
}
