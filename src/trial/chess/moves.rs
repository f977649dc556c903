//! The move loop: one write and one reply a move, on the table's own thread, with no lock and next to no allocation.

use std::time::{Duration, Instant};

use shakmaty::{ByColor, Color, Move, Position};

use super::SharedSetup;
use crate::chess::book::Opening;
use crate::chess::uci::{Engine, Evidence, Reply, UciError};
use crate::chess::{Adjudicator, Clock, Ending, Fault, Game, History, Ply, Referee, ScoreSheet, Termination, Usage};
use crate::plan::contest::Pair;
use crate::platform::{CoreSet, schedule_as_batch};
use crate::text::unix_millis_now;
use crate::trial::Played;

/// We listen this long after an engine has run out of time, so that a near miss is reported with its true overrun.
const OVERRUN_MEASURED: Duration = Duration::from_millis(100);
const TYPICAL_PLIES: usize = 256;

/// Why no further move is played.
pub enum Stop {
    Ended(Ending),
    Faulted { ending: Ending, culprit: Color, detail: String },
    Interrupted,
}

impl Stop {
    pub fn failed(culprit: Color, engine: &Engine, failure: UciError, awaited: &str, timeout: Duration) -> Self {
        let termination = match failure {
            UciError::Closed => Termination::Crash,
            UciError::TimedOut => Termination::Stall,
            UciError::Interrupted => return Self::Interrupted,
        };
        let detail = engine.explain(failure, awaited, timeout);
        Self::Faulted { ending: Ending::loss(culprit, termination), culprit, detail }
    }

    pub fn culprit(&self) -> Option<Color> {
        if let Self::Faulted { culprit, .. } = self { Some(*culprit) } else { None }
    }

    pub fn crashed(&self) -> Option<Color> {
        match self {
            Self::Faulted { ending, culprit, .. } if ending.termination == Termination::Crash => Some(*culprit),
            _ => None,
        }
    }
}

/// A game under way.
pub struct LiveGame<'a> {
    shared: &'a SharedSetup,
    players: ByColor<usize>,
    referee: Referee,
    adjudicator: Adjudicator<'a>,
    clocks: ByColor<Clock>,
    watchdogs: ByColor<Duration>,
    histories: ByColor<History>,
    usage: ByColor<Usage>,
    has_garbled_scores: ByColor<bool>,
    opening: String,
    opening_number: u64,
    sheet: ScoreSheet,
    began: Instant,
    /// Buffers for the two commands of a move.
    position: Vec<u8>,
    go: Vec<u8>,
}

impl<'a> LiveGame<'a> {
    pub fn set_up(shared: &'a SharedSetup, opening: &Opening, players: ByColor<usize>, pair: &Pair) -> Self {
        let setup = &shared.setup;
        let mut referee = Referee::new(opening.start.clone(), setup.castling_mode());
        let sheet = ScoreSheet {
            fen: referee.fen(),
            book: opening.moves.iter().map(|&book_move| referee.play(book_move)).collect(),
            plies: Vec::with_capacity(TYPICAL_PLIES),
            started: unix_millis_now(),
            ..ScoreSheet::default()
        };
        let limits = players.map(|player| setup.limit(player, pair.stage));
        let margin =
            |color: Color| setup.engine(players[color]).margin.map_or(limits[color].default_margin(), |it| it.0);
        let mut adjudicator = Adjudicator::new(&setup.adjudication);
        if setup.follows_cutechess {
            adjudicator.follow_cutechess(referee.plies(), players.map(|it| setup.engine(it).cutechess.is_trusted));
        }
        Self {
            shared,
            players,
            opening: referee.fen(),
            opening_number: pair.opening,
            referee,
            adjudicator,
            clocks: ByColor::new_with(|color| Clock::new(limits[color], margin(color))),
            watchdogs: limits.map(|limit| setup.watchdog.map_or(limit.default_watchdog(), |wait| wait.0)),
            histories: ByColor::new_with(|color| setup.engine(players[color]).history_at(limits[color])),
            usage: ByColor::default(),
            has_garbled_scores: ByColor::default(),
            sheet,
            began: Instant::now(),
            position: Vec::new(),
            go: Vec::new(),
        }
    }

    /// The rules come first, then the tablebases, then the engines' scores and the length.
    pub fn play(&mut self, engines: &mut ByColor<Engine>, table: usize) -> Stop {
        // On a clock, a reply that waits to be read would cost its engine time.
        let may_wait = self.clocks.iter().all(|clock| clock.allowance().is_none());
        let _pinned = self.shared.preferred_cores.get(table).filter(|_| may_wait).and_then(CoreSet::pin_temporarily);
        let (mut adjudicated, mut batch_scheduling) = (None, None);
        loop {
            let by_tablebase =
                || self.shared.tablebases.as_ref()?.judge(self.referee.position(), |it| self.shared.warn_once(it));
            if let Some(ending) = self.referee.ending().or_else(by_tablebase).or(adjudicated) {
                return Stop::Ended(ending);
            }
            let turn = self.referee.position().turn();
            if let Some(from_book) = self.own_book_move(turn) {
                self.play_from_book(from_book);
                continue;
            }
            match self.ask(turn, &mut engines[turn]).and_then(|reply| self.make_move(turn, reply)) {
                Ok(ply) => adjudicated = self.adjudicator.judge(self.referee.position(), ply.score),
                Err(stop) => return stop,
            }
            if may_wait && engines[turn].replied_in_pieces() {
                batch_scheduling.get_or_insert_with(schedule_as_batch);
            }
        }
    }

    /// Games on one opening get the same moves from the same book. No book move repeats a position.
    fn own_book_move(&self, turn: Color) -> Option<Move> {
        let book = self.shared.files_of(self.players[turn]).book.as_ref()?;
        let own = self.shared.setup.engine(self.players[turn]).cutechess.own_book.as_ref()?;
        let is_in_depth = self.referee.plies() / 2 < own.moves as usize;
        let drawn = is_in_depth.then(|| book.draw_move(self.referee.position(), own.seed, self.opening_number))?;
        drawn.filter(|&legal| !self.referee.would_repeat(legal))
    }

    /// Until an engine has searched, a book move lengthens the opening.
    fn play_from_book(&mut self, legal: Move) {
        let played = self.referee.play(legal);
        self.adjudicator.count_book_move(self.referee.position());
        if self.sheet.plies.is_empty() {
            self.sheet.book.push(played);
            self.opening = self.referee.fen();
        } else {
            self.sheet.later_book_plies.push(self.sheet.plies.len());
            self.sheet.plies.push(Ply {
                played,
                score: None,
                depth: 0,
                seldepth: 0,
                nodes: 0,
                elapsed: Duration::ZERO,
            });
            self.sheet.output.extend(self.shared.setup.keeps_output.then(Vec::new));
        }
    }

    fn ask(&mut self, turn: Color, engine: &mut Engine) -> Result<Reply, Stop> {
        Clock::write_go(&self.clocks, turn, &mut self.go);
        let allowance = self.clocks[turn].allowance();
        let timeout = allowance.map_or(self.watchdogs[turn], |allowance| allowance + OVERRUN_MEASURED);
        let output = self.shared.setup.keeps_output.then(|| self.sheet.output.push_mut(Vec::new()));
        let position = self.referee.command_with(self.histories[turn], &mut self.position);
        let reply = engine.search(position, &self.go, timeout, output);
        let elapsed = match &reply {
            Ok(reply) => reply.elapsed,
            Err(UciError::TimedOut) => timeout,
            Err(_) => Duration::ZERO,
        };
        if let Err(overrun) = self.clocks[turn].charge(elapsed) {
            let mut ending = self.referee.flag_fall(turn);
            if self.shared.setup.flag_always_loses {
                ending = Ending::loss(turn, ending.termination);
            }
            return Err(Stop::Faulted { ending, culprit: turn, detail: format!("{}ms", overrun.as_millis().max(1)) });
        }
        reply.map_err(|failure| Stop::failed(turn, engine, failure, "bestmove", timeout))
    }

    fn make_move(&mut self, turn: Color, reply: Reply) -> Result<Ply, Stop> {
        let setup = &self.shared.setup;
        let any_castling =
            |proposed| setup.follows_cutechess.then(|| self.referee.castling_in_any_notation(proposed))?;
        let legal_move = |it| self.referee.legal_move(it).or_else(|| any_castling(it)).ok_or_else(|| it.to_string());
        let checked = reply.best_move.and_then(legal_move);
        let legal = checked.map_err(|detail| Stop::Faulted {
            ending: Ending::loss(turn, Termination::IllegalMove),
            culprit: turn,
            detail,
        })?;
        let (depth, seldepth, nodes) = reply.info.map_or((0, 0, 0), |info| (info.depth, info.seldepth, info.nodes));
        let is_flipped = turn.is_black() && setup.engine(self.players[turn]).cutechess.has_scores_for_white;
        let score = reply.info.map(|info| if is_flipped { info.score.for_opponent() } else { info.score });
        let ply = Ply { played: self.referee.play(legal), score, depth, seldepth, nodes, elapsed: reply.elapsed };
        self.has_garbled_scores[turn] |= reply.has_garbled_score && !self.shared.setup.keeps_output;
        self.usage[turn] += ply.usage();
        self.sheet.plies.push(ply);
        Ok(ply)
    }

    pub fn finish(self, stop: Stop, evidence: Option<Evidence>) -> Option<Played> {
        let (ending, fault) = match stop {
            Stop::Ended(ending) => (ending, None),
            Stop::Faulted { ending, culprit, detail } => (ending, Some(Fault { side: culprit.into(), detail })),
            Stop::Interrupted => return None,
        };
        for color in Color::ALL.into_iter().filter(|&color| self.has_garbled_scores[color]) {
            let name = &self.shared.setup.engine(self.players[color]).name;
            let warning = format!("`{name}` sent a score that cannot be read; such moves are played without one");
            self.shared.warn_once(warning);
        }
        let game = Game {
            result: ending.result,
            termination: ending.termination,
            plies: self.referee.plies() as u32,
            opening: self.opening,
            hash: self.referee.game_hash(),
            usage: [self.usage.white, self.usage.black],
            fault,
            worker: None,
        };
        let millis = self.began.elapsed().as_millis() as u64;
        Some(Played::of_chess(game, ScoreSheet { millis, evidence, ..self.sheet }))
    }
}
