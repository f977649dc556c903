//! A table's engines between games: starting them, giving them their values, and replacing them after a fault.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use shakmaty::{ByColor, Color};

use super::SharedSetup;
use super::moves::{LiveGame, Stop};
use crate::chess::book::Opening;
use crate::chess::uci::{Engine, IoContext, TunedValues, UciError};
use crate::plan::contest::Pair;
use crate::plan::{EngineSpec, InputRole, Restart, Stage};
use crate::platform::set_apparent_path;
use crate::trial::{Played, Table, Task, is_shutting_down, sleep_unless_interrupted};
use crate::tuner::Parameter;

/// In a large tournament a table keeps this many engines alive, and ends the one that has waited longest.
pub const ENGINES_KEPT: usize = 8;
/// An engine that fails its handshake has played no game to lose, so after these attempts the run stops.
const HANDSHAKES: usize = 3;

pub struct ChessTable {
    shared: Arc<SharedSetup>,
    context: IoContext,
    /// The running engines with their players' indices. The one that was used last comes last.
    idle: Vec<(usize, Engine)>,
    /// The stage of the game at hand.
    stage: Stage,
}

/// A player of the game at hand.
struct Player<'a> {
    /// The player's index in its stage.
    index: usize,
    values: TunedValues<'a>,
}

impl<'a> Player<'a> {
    fn of(task: &Task, color: Color, parameters: &'a [Parameter]) -> Self {
        let seat = Pair::seat(task.leg, color.into());
        let values = TunedValues { parameters, values: task.pair.values(seat).cloned().unwrap_or_default() };
        Self { index: task.pair.players[seat], values }
    }
}

impl ChessTable {
    pub fn new(shared: Arc<SharedSetup>, context: IoContext) -> Self {
        Self { shared, context, idle: Vec::new(), stage: Stage::of_tournament(0) }
    }

    fn opening(&self, task: &Task) -> Result<Opening> {
        if let Some(batch_item) = &task.batch_item {
            return Ok(batch_item.opening.clone());
        }
        let drawn = self.shared.book.draw(task.pair.opening)?;
        drawn.skipped.iter().for_each(|line| self.shared.warn_once(format!("skipped {line}")));
        Ok(drawn.opening)
    }

    /// Other options need a new process: an old one would keep those that are no longer set, and may ignore the rest.
    fn enter_stage(&mut self, stage: Stage) {
        let (setup, earlier) = (&self.shared.setup, std::mem::replace(&mut self.stage, stage));
        let keeps_options =
            |spec: &EngineSpec| earlier == stage || spec.settings_in(earlier) == spec.settings_in(stage);
        self.idle.retain(|(player, _)| keeps_options(setup.engine(*player)));
    }

    /// The player's running engine, if it may play again.
    fn reuse(&mut self, player: &Player) -> Option<Engine> {
        let (_, engine) = self.idle.remove(self.idle.iter().position(|(index, _)| *index == player.index)?);
        let may_stay = match self.shared.setup.engine(player.index).restart {
            Restart::Never => true,
            Restart::ForNewValues => engine.has_values(&player.values),
            Restart::EveryGame => false,
        };
        may_stay.then_some(engine)
    }

    fn begin_game(&self, engine: &mut Engine, player: &Player) {
        engine.begin_game_with(self.shared.setup.engine(player.index).settings_in(self.stage), &player.values);
    }

    fn spawn(&self, player: &Player) -> Result<Engine> {
        let spec = self.shared.setup.engine(player.index);
        // In a tune one engine is both players, which a log must tell apart.
        let is_tune = !self.shared.parameters.is_empty();
        let label = if is_tune { format!("{}#{}", spec.name, player.index + 1) } else { spec.name.clone() };
        let (path, watch) = (spec.program.path()?, &self.shared.watch);
        loop {
            let program = watch.original_program(&path)?;
            let mut command = spec.command_for(&program);
            set_apparent_path(&mut command, &path);
            let stderr = self.shared.files_of(player.index).stderr.clone();
            let engine = Engine::spawn(command, &label, IoContext { stderr, ..self.context.clone() });
            // A new build may have been put in place just before the start.
            if watch.original_program(&path)? != program {
                continue;
            } else if program != path {
                let path = path.display();
                self.shared.warn_once(format!(
                    "{path} was replaced or deleted during the run, which goes on with the original"
                ));
            }
            return engine.with_context(|| format!("cannot start engine `{}`", spec.name));
        }
    }

    /// Completes the handshake of a new process, replacing it if it dies.
    fn handshake(&self, engine: &mut Engine, player: &Player) -> Result<()> {
        let (spec, timeout) = (self.shared.setup.engine(player.index), self.shared.setup.startup_timeout.0);
        for attempt in 1.. {
            match engine.identify(timeout) {
                Ok(_) | Err(UciError::Interrupted) => break,
                Err(UciError::Closed) if attempt < HANDSHAKES => *engine = self.spawn(player)?,
                Err(failure) => {
                    let what = engine.explain(failure, "uciok", timeout);
                    let flaw = engine.program_flaw().map(|flaw| format!("; {flaw}")).unwrap_or_default();
                    bail!("engine `{}` {what} when it was started{flaw}{}", spec.name, engine.evidence().output_tail())
                }
            }
        }
        spec.init_lines.iter().for_each(|line| engine.queue(line));
        self.begin_game(engine, player);
        Ok(())
    }

    /// Makes both engines ready at the same time. Only a new process is blamed for failing at that: an old one may
    /// have been harmed by its last game.
    fn ready(&mut self, players: &ByColor<Player>) -> Result<Option<(ByColor<Engine>, Option<Stop>)>> {
        let timeout = self.shared.setup.startup_timeout.0;
        let mut reused = ByColor::new_with(|color| self.reuse(&players[color]));
        for color in Color::ALL {
            reused[color].iter_mut().for_each(|engine| self.begin_game(engine, &players[color]));
        }
        for slot in reused.iter_mut() {
            if let Some(engine) = slot.take_if(|engine| engine.await_ready(timeout).is_err()) {
                engine.kill();
            }
        }
        let new: Vec<Color> = Color::ALL.into_iter().filter(|&color| reused[color].is_none()).collect();
        let turn = if new.is_empty() { None } else { self.shared.launches.await_turn(&self.context.interrupt) };
        if self.context.interrupt.is_raised() {
            return Ok(None);
        }
        let mut engine = |color| Option::take(&mut reused[color]).map_or_else(|| self.spawn(&players[color]), Ok);
        let mut engines = ByColor { white: engine(Color::White)?, black: engine(Color::Black)? };
        for &color in &new {
            self.handshake(&mut engines[color], &players[color])?;
        }
        let stop = new.iter().find_map(|&color| {
            let failure = engines[color].await_ready(timeout).err()?;
            Some(Stop::failed(color, &engines[color], failure, "readyok", timeout))
        });
        drop(turn);
        Ok(Some((engines, stop)))
    }
}

impl Table for ChessTable {
    fn is_timed(&self, task: &Task) -> bool {
        task.pair.players.iter().any(|&player| self.shared.setup.limit(player, task.pair.stage).is_timed())
    }

    fn play(&mut self, task: &Task) -> Result<Option<Played>> {
        let shared = self.shared.clone();
        if !self.idle.is_empty() {
            sleep_unless_interrupted(shared.setup.pause.0, &self.context.interrupt);
        }
        self.enter_stage(task.pair.stage);
        let opening = self.opening(task)?;
        let players = ByColor::new_with(|color| Player::of(task, color, &shared.parameters));
        let Some((mut engines, unready)) = self.ready(&players)? else { return Ok(None) };
        let was_unready = unready.is_some();

        let mut game = LiveGame::set_up(&shared, &opening, players.as_ref().map(|it| it.index), &task.pair);
        let stop = unready.unwrap_or_else(|| game.play(&mut engines, self.context.table));
        let culprit = stop.culprit();
        if matches!(stop, Stop::Interrupted)
            || stop.crashed().is_some_and(|it| is_shutting_down(engines[it].exit(), &self.context.interrupt))
        {
            engines.iter_mut().for_each(Engine::send_quit);
            return Ok(None);
        }
        // An engine may read its files at any time, so only now is it known that this game used the recorded ones.
        for player in players.iter() {
            shared.watch.check(InputRole::EngineFile(player.index % shared.setup.engines.len()))?;
        }
        let evidence = culprit.map(|color| engines[color].evidence());
        for (color, engine) in Color::ALL.into_iter().zip([engines.white, engines.black]) {
            // An engine whose `readyok` was never read would be out of step from then on.
            if culprit == Some(color) || was_unready {
                engine.kill();
            } else {
                self.idle.push((players[color].index, engine));
            }
        }
        self.idle.drain(..self.idle.len().saturating_sub(ENGINES_KEPT));
        Ok(game.finish(stop, evidence))
    }
}

impl Drop for ChessTable {
    fn drop(&mut self) {
        self.idle.iter_mut().for_each(|(_, engine)| engine.send_quit());
    }
}
