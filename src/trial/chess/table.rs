//! A table's engines between games: starting them, giving them their values, and replacing them after a fault.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use shakmaty::{ByColor, Color};

use super::SharedSetup;
use super::moves::{LiveGame, Stop};
use crate::chess::book::Opening;
use crate::chess::uci::{Engine, IoContext, TunedValues, UciError};
use crate::plan::contest::Pair;
use crate::plan::{ChessSetup, EngineSpec, InputRole, Restart, Stage};
use crate::platform::set_apparent_path;
use crate::trial::{Played, Table, Task, is_shutting_down, sleep_unless_interrupted};

/// In a large tournament a table keeps this many engines alive, and ends the one that has waited longest.
const ENGINES_KEPT: usize = 8;
/// In a screen it keeps all the players of eight patches. Each has a process of its own even if they differ only in
/// options, since an engine may not take a new value while it runs, or may not return to its default.
const SCREEN_ENGINES_KEPT: usize = 16;
/// Where an engine searches this long in a game, a new process for each pair costs next to nothing and saves memory.
const LONG_GAME: Duration = Duration::from_secs(10);
/// An engine that fails its handshake has played no game to lose, so after these attempts the run stops.
const HANDSHAKES: usize = 3;

pub struct ChessTable {
    shared: Arc<SharedSetup>,
    context: IoContext,
    /// The running engines. The one that was used last comes last.
    idle: Vec<(PlayerId, Engine)>,
    /// The stage of the game at hand and, in a screen, its round.
    stage: Stage,
    round: Option<u64>,
}

/// A process serves only one player.
#[derive(Clone, PartialEq)]
struct PlayerId {
    /// What [`ChessSetup::engine`] takes.
    engine: usize,
    patches: Vec<usize>,
}

/// A player of the game at hand.
struct Player<'a> {
    id: PlayerId,
    values: TunedValues<'a>,
}

impl<'a> Player<'a> {
    fn of(Task { pair, leg, .. }: &Task, color: Color, shared: &'a SharedSetup) -> Result<Self> {
        let (seat, SharedSetup { setup, parameters, .. }) = (Pair::seat(*leg, color.into()), shared);
        let engine = pair.patches_of(seat).map_or(Some(pair.players[seat]), |patches| setup.engine_with(patches));
        let engine = engine.context("no program has the patches of this pair, which is a bug")?;
        let id = PlayerId { engine, patches: pair.patches_of(seat).unwrap_or_default().to_vec() };
        Ok(Self { id, values: TunedValues { parameters, values: pair.values(seat).cloned().unwrap_or_default() } })
    }
}

/// How many engines a table keeps alive in a stage.
pub fn engines_kept(setup: &ChessSetup, stage: Stage) -> usize {
    if setup.patches.is_empty() {
        return setup.engines.len().clamp(2, ENGINES_KEPT);
    }
    let is_long = setup.limit(0, stage).time_for_game(setup.base().speed).is_some_and(|time| time >= LONG_GAME);
    if is_long { 2 } else { SCREEN_ENGINES_KEPT }
}

impl ChessTable {
    pub fn new(shared: Arc<SharedSetup>, context: IoContext) -> Self {
        Self { shared, context, idle: Vec::new(), stage: Stage::of_tournament(0), round: None }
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
    /// A new round of a screen has other players.
    fn enter_stage(&mut self, stage: Stage, round: Option<u64>) {
        if std::mem::replace(&mut self.round, round) != round {
            self.end_engines();
        }
        let (setup, earlier) = (&self.shared.setup, std::mem::replace(&mut self.stage, stage));
        let keeps_options =
            |spec: &EngineSpec| earlier == stage || spec.settings_in(earlier) == spec.settings_in(stage);
        self.idle.retain(|(player, _)| keeps_options(setup.engine(player.engine)));
    }

    fn end_engines(&mut self) {
        self.idle.iter_mut().for_each(|(_, engine)| engine.send_quit());
        self.idle.clear();
    }

    /// The player's running engine, if it may play again.
    fn reuse(&mut self, player: &Player) -> Option<Engine> {
        let (_, engine) = self.idle.remove(self.idle.iter().position(|(id, _)| *id == player.id)?);
        let may_stay = match self.shared.setup.engine(player.id.engine).restart {
            Restart::Never => true,
            Restart::ForNewValues => engine.has_values(&player.values),
            Restart::EveryGame => false,
        };
        may_stay.then_some(engine)
    }

    fn begin_game(&self, engine: &mut Engine, player: &Player) {
        let settings = self.shared.setup.settings_with(player.id.engine, self.stage, &player.id.patches);
        engine.begin_game_with(&settings, &player.values);
    }

    fn spawn(&self, player: &Player) -> Result<Engine> {
        let spec = self.shared.setup.engine(player.id.engine);
        // In a tune, a screen or self-play one engine may be both players, which a log must tell apart.
        let plays_itself = self.shared.setup.engines.len() == 1 && self.shared.setup.patches.is_empty();
        let label = match &player.id {
            PlayerId { engine, .. } if plays_itself => format!("{}#{}", spec.name, engine + 1),
            PlayerId { patches, .. } if !patches.is_empty() => self.shared.setup.name_with(patches),
            _ => spec.name.clone(),
        };
        let (path, watch) = (spec.program.path()?, &self.shared.watch);
        loop {
            let program = watch.original_program(&path)?;
            let mut command = spec.command_for(&program);
            set_apparent_path(&mut command, &path);
            let stderr = self.shared.files_of(player.id.engine).stderr.clone();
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
        let (spec, timeout) = (self.shared.setup.engine(player.id.engine), self.shared.setup.startup_timeout.0);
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
        let (setup, pair) = (&self.shared.setup, &task.pair);
        (0..2).any(|seat| setup.limit(setup.engine_index(pair, seat), pair.stage).is_timed())
    }

    fn play(&mut self, task: &Task) -> Result<Option<Played>> {
        let shared = self.shared.clone();
        if !self.idle.is_empty() {
            sleep_unless_interrupted(shared.setup.pause.0, &self.context.interrupt);
        }
        self.enter_stage(task.pair.stage, task.pair.round());
        let opening = self.opening(task)?;
        let player = |color| Player::of(task, color, &shared);
        let players = ByColor { white: player(Color::White)?, black: player(Color::Black)? };
        let Some((mut engines, unready)) = self.ready(&players)? else { return Ok(None) };
        let was_unready = unready.is_some();

        let mut game = LiveGame::set_up(&shared, &opening, players.as_ref().map(|it| it.id.engine), &task.pair);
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
            shared.watch.check(InputRole::EngineFile(player.id.engine % shared.setup.engines.len()))?;
        }
        let evidence = culprit.map(|color| engines[color].evidence());
        for (color, engine) in Color::ALL.into_iter().zip([engines.white, engines.black]) {
            // An engine whose `readyok` was never read would be out of step from then on.
            if culprit == Some(color) || was_unready {
                engine.kill();
            } else {
                self.idle.push((players[color].id.clone(), engine));
            }
        }
        self.idle.drain(..self.idle.len().saturating_sub(engines_kept(&shared.setup, self.stage)));
        Ok(game.finish(stop, evidence))
    }
}

impl Drop for ChessTable {
    fn drop(&mut self) {
        self.end_engines();
    }
}
