//! A game of chess apart from who plays it: limits, clocks, the rules, adjudication, and the record that remains.

mod adjudication;
pub mod book;
mod clock;
pub mod epd;
mod limit;
pub mod pgn;
mod record;
mod referee;
mod sheet;
mod tablebase;
mod time_control;
pub mod uci;

pub use adjudication::{Adjudication, Adjudicator, DrawRule, ResignRule};
pub use clock::Clock;
pub use limit::Limit;
pub use record::{Ending, Fault, Game, GameResult, Side, Termination, Usage};
pub use referee::{History, Referee, read_position};
pub use sheet::{Ply, ScoreSheet};
pub use tablebase::{TablebaseRule, TablebaseVerdicts, Tablebases};
pub use time_control::{Seconds, TimeControl};
