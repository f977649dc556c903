//! Everything that is specific to chess: the rules, limits and clocks, adjudication, the record of a game, opening
//! books, the readers of EPD and PGN, training data, and the UCI protocol. The loop that plays a game with them is in
//! `trial::chess`.

mod adjudication;
pub mod book;
mod clock;
pub mod data;
pub mod epd;
mod game;
mod limit;
pub mod pgn;
mod referee;
mod score_sheet;
mod tablebase;
mod time_control;
pub mod uci;

pub use adjudication::{Adjudication, Adjudicator, DrawRule, ResignRule};
pub use clock::Clock;
pub use game::{Ending, Fault, Game, GameResult, Side, Termination, Usage};
pub use limit::Limit;
pub use referee::{History, Referee, read_position};
pub use score_sheet::{Ply, ScoreSheet};
pub use tablebase::{TablebaseRule, TablebaseVerdicts, Tablebases};
pub use time_control::{Seconds, TimeControl};
