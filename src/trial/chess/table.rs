//! A table's engines between games: starting them, giving them their values, and replacing them after a fault.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use shakmaty::{ByColor, Color};

use super::Hall;
use super::moves::{Board, Stop};
use crate::chess::uci::{Engine, Failure, Setting, Wiring};
use crate::plan::Restart;
use crate::plan::contest::Pair;
use crate::trial::{Played, Table, Task, is_shutting_down, rest};

/// In a large tournament a table keeps this many engines alive, and ends the one that has waited longest.
pub const ENGINES_KEPT: usize = 8;
/// An engine that cannot even be greeted has played no game to lose, so after these attempts the run stops.
const HANDSHAKES: usize = 3;

pub struct ChessTable {
    hall: Arc<Hall>,
    wiring: Wiring,
    /// By player, the one used last at the end.
    idle: Vec<(usize, Engine)>,
}

/// A player of the game at hand.
struct Entrant {
    player: usize,
    /// The values of the parameters that are being tuned.
    values: Vec<Setting>,
}

impl ChessTable {
    pub fn new(hall: Arc<Hall>, wiring: Wiring) -> Self {
        Self { hall, wiring, idle: Vec::new() }
    }

    fn entrant(&self, task: &Task, color: Color) -> Entrant {
        let seat = Pair::seat(task.leg, color.into());
        let values = self.hall.parameters.iter().zip(task.pair.values(seat).into_iter().flat_map(|it| it.iter()));
        let values = values.map(|(parameter, &value)| Setting::of(parameter, value));
        Entrant { player: task.pair.players[seat], values: values.collect() }
    }

    /// The entrant's running engine, if it may play again.
    fn reuse(&mut self, entrant: &Entrant) -> Option<Engine> {
        let (_, engine) = self.idle.remove(self.idle.iter().position(|(player, _)| *player == entrant.player)?);
        let may_stay = match self.hall.setup.engine(entrant.player).restart {
            Restart::Never => true,
            Restart::ForNewValues => entrant.values.iter().all(|value| engine.has(value)),
            Restart::EveryGame => false,
        };
        may_stay.then_some(engine)
    }

    fn begin_game(&self, engine: &mut Engine, entrant: &Entrant) {
        engine.begin_game(self.hall.setup.engine(entrant.player).settings.iter().chain(&entrant.values));
    }

    fn spawn(&self, entrant: &Entrant) -> Result<Engine> {
        let spec = self.hall.setup.engine(entrant.player);
        // In a tune one engine is both players, which a log must tell apart.
        let is_tune = !self.hall.parameters.is_empty();
        let label = if is_tune { format!("{}#{}", spec.name, entrant.player + 1) } else { spec.name.clone() };
        let engine = spec.command().and_then(|command| Engine::spawn(command, &label, self.wiring.clone()));
        engine.with_context(|| format!("cannot start engine `{}`", spec.name))
    }

    /// Completes the handshake of a new process, replacing it if it dies.
    fn greet(&self, engine: &mut Engine, entrant: &Entrant) -> Result<()> {
        let (spec, patience) = (self.hall.setup.engine(entrant.player), self.hall.setup.startup_timeout.0);
        for attempt in 1.. {
            match engine.identify(patience) {
                Ok(_) | Err(Failure::Interrupted) => break,
                Err(Failure::Gone) if attempt < HANDSHAKES => *engine = self.spawn(entrant)?,
                Err(failure) => {
                    let what = engine.explain(failure, "uciok", patience);
                    bail!("engine `{}` {what} when it was started{}", spec.name, engine.evidence().last_words())
                }
            }
        }
        spec.init_lines.iter().for_each(|line| engine.queue(line));
        self.begin_game(engine, entrant);
        Ok(())
    }

    /// Makes both engines ready at the same time. Only a new process is blamed for failing at that: an old one may
    /// have been harmed by its last game.
    fn ready(&mut self, entrants: &ByColor<Entrant>) -> Result<Option<(ByColor<Engine>, Option<Stop>)>> {
        let patience = self.hall.setup.startup_timeout.0;
        let mut reused = ByColor::new_with(|color| self.reuse(&entrants[color]));
        for color in Color::ALL {
            reused[color].iter_mut().for_each(|engine| self.begin_game(engine, &entrants[color]));
        }
        for slot in reused.iter_mut() {
            if let Some(engine) = slot.take_if(|engine| engine.await_ready(patience).is_err()) {
                engine.kill();
            }
        }
        let new: Vec<Color> = Color::ALL.into_iter().filter(|&color| reused[color].is_none()).collect();
        let turn = if new.is_empty() { None } else { self.hall.launches.await_turn(&self.wiring.interrupt) };
        if self.wiring.interrupt.is_raised() {
            return Ok(None);
        }
        let mut engine = |color| Option::take(&mut reused[color]).map_or_else(|| self.spawn(&entrants[color]), Ok);
        let mut engines = ByColor { white: engine(Color::White)?, black: engine(Color::Black)? };
        for &color in &new {
            self.greet(&mut engines[color], &entrants[color])?;
        }
        let stop = new.iter().find_map(|&color| {
            let failure = engines[color].await_ready(patience).err()?;
            Some(Stop::failed(color, &engines[color], failure, "readyok", patience))
        });
        drop(turn);
        Ok(Some((engines, stop)))
    }
}

impl Table for ChessTable {
    fn play(&mut self, task: &Task) -> Result<Option<Played>> {
        let hall = self.hall.clone();
        if !self.idle.is_empty() {
            rest(hall.setup.pause.0, &self.wiring.interrupt);
        }
        let drawn = hall.book.draw(task.pair.opening)?;
        drawn.skipped.iter().for_each(|line| hall.warn_once(format!("skipped {line}")));
        let entrants = ByColor::new_with(|color| self.entrant(task, color));
        let Some((mut engines, unready)) = self.ready(&entrants)? else { return Ok(None) };
        let was_unready = unready.is_some();

        let mut board = Board::set_up(&hall, &drawn.opening, entrants.as_ref().map(|it| it.player), task.pair.stage);
        let stop = unready.unwrap_or_else(|| board.play(&mut engines, self.wiring.table));
        let culprit = stop.culprit();
        if matches!(stop, Stop::Interrupted)
            || stop.crashed().is_some_and(|it| is_shutting_down(engines[it].exit(), &self.wiring.interrupt))
        {
            engines.iter_mut().for_each(Engine::dismiss);
            return Ok(None);
        }
        let evidence = culprit.map(|color| engines[color].evidence());
        for (color, engine) in Color::ALL.into_iter().zip([engines.white, engines.black]) {
            // An engine whose `readyok` was never read would be out of step from then on.
            if culprit == Some(color) || was_unready {
                engine.kill();
            } else {
                self.idle.push((entrants[color].player, engine));
            }
        }
        self.idle.drain(..self.idle.len().saturating_sub(ENGINES_KEPT));
        Ok(board.into_record(stop, evidence))
    }
}

impl Drop for ChessTable {
    fn drop(&mut self) {
        self.idle.iter_mut().for_each(|(_, engine)| engine.dismiss());
    }
}
