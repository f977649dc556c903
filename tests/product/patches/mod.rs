//! Many patches in the games of one.

mod bad_input;
#[cfg(unix)]
pub mod branches;
mod options;
mod reports;

use serde_json::Value;

use crate::harness::{SHORT_GAMES, mock};

/// Each of the options `W[0][0]` to `W[0][5]` adds to the engine's skill. It crashes if `P` is above 50.
fn base(arguments: &str) -> String {
    mock("base", &format!("skill=30 weights=6 skill-from-weights fault=exit above-p=50 {arguments}"))
}

/// Of these the first and the last gain, and the other two lose.
const FOUR_PATCHES: &str = "--patch W[0][0]=35 --patch W[0][1]=-25 --patch W[0][2]=-10,W[0][3]=-15 --patch W[0][4]=35";

pub fn test_of_four(flags: &str) -> String {
    format!("sprt {} {FOUR_PATCHES} {SHORT_GAMES} --bounds 0,100 {flags}", base(""))
}

/// Returns what each patch of a summary has at this JSON pointer.
fn of_patches(summary: &Value, pointer: &str) -> Value {
    let patches = summary["patches"].as_array().unwrap().iter();
    patches.map(|patch| patch.pointer(pointer).cloned().unwrap_or_default()).collect()
}
