//! Every flag: whose it is, how it is written, and what it sets.

use anyhow::{Result, bail};

use super::engine::{self, EngineRequest};
use super::flag::Flag;
use super::keys;
use super::request::{Request, Tool};
use crate::chess::TablebaseVerdicts;

pub struct Rule {
    pub name: &'static str,
    /// The tool that has it, if only one does.
    pub owner: Option<Tool>,
    pub usage: &'static str,
    pub apply: Apply,
}

type Apply = fn(&mut Request, &Flag) -> Result<()>;

const fn shared(name: &'static str, usage: &'static str, apply: Apply) -> Rule {
    Rule { name, owner: None, usage, apply }
}

const fn fastchess(name: &'static str, usage: &'static str, apply: Apply) -> Rule {
    Rule { name, owner: Some(Tool::Fastchess), usage, apply }
}

const fn cutechess(name: &'static str, usage: &'static str, apply: Apply) -> Rule {
    Rule { name, owner: Some(Tool::Cutechess), usage, apply }
}

fn set<T>(place: &mut T, value: T) -> Result<()> {
    *place = value;
    Ok(())
}

pub const RULES: &[Rule] = &[
    shared("-engine", engine::KEYS, |it, flag| {
        let engine = it.engines.push_mut(EngineRequest::default());
        flag.read_keys(|value| engine.set(value))
    }),
    shared("-each", "the keys of -engine, for all engines", |it, flag| {
        it.each.push(flag.clone());
        Ok(())
    }),
    fastchess("-quick", "cmd=ENGINE cmd=ENGINE book=FILE", keys::quick),
    shared("-rounds", "N", |it, flag| set(&mut it.rounds.rounds, Some(flag.value()?.positive()?))),
    shared("-games", "N", |it, flag| set(&mut it.rounds.games, Some(flag.value()?.positive()?))),
    shared("-repeat", "[N]", |it, flag| {
        let place = if it.tool == Tool::Fastchess { &mut it.rounds.games } else { &mut it.rounds.repeat };
        set(place, Some(flag.optional_value()?.map_or(Ok(2), |value| value.positive())?))
    }),
    shared("-tournament", "roundrobin|gauntlet", |it, flag| {
        let kinds = [("roundrobin", false), ("round-robin", false), ("gauntlet", true)];
        set(&mut it.rounds.is_gauntlet, flag.value()?.choice(&kinds)?)
    }),
    shared("-seeds", "N", |it, flag| set(&mut it.rounds.seeds, Some(flag.value()?.number()?))),
    shared("-noswap", "", |it, flag| set(&mut it.rounds.no_swap, flag.switch()?)),
    shared("-reverse", "", |it, flag| set(&mut it.rounds.reversed, flag.switch()?)),
    shared("-sprt", "elo0= elo1= alpha= beta= model=normalized|logistic|bayesian", keys::sprt),
    shared("-variant", "standard|fischerandom", |it, flag| {
        set(&mut it.chess960, flag.value()?.choice(&[("standard", false), ("fischerandom", true)])?)
    }),
    shared("-openings", "file= format=epd|pgn order=sequential|random plies= start= policy=round", keys::openings),
    shared("-srand", "SEED", |it, flag| set(&mut it.seed, Some(flag.value()?.number()?))),
    shared("-draw", "movenumber= movecount= score=", keys::draw),
    shared("-resign", "movecount= score= twosided=", keys::resign),
    shared("-maxmoves", "N", |it, flag| {
        set(&mut it.adjudication.max_moves, Some(flag.value()?.number()?).filter(|&moves| moves > 0))
    }),
    shared("-tb", "FOLDER[:FOLDER...]", keys::tablebases),
    shared("-tbpieces", "N", |it, flag| {
        set(&mut it.tablebase.most_pieces, Some(flag.value()?.number()?).filter(|&pieces| pieces > 0))
    }),
    shared("-tbignore50", "", |it, flag| set(&mut it.tablebase.ignores_fifty_moves, flag.switch()?)),
    fastchess("-tbadjudicate", "BOTH|WIN_LOSS|DRAW", |it, flag| {
        use TablebaseVerdicts::{All, Draws, Wins};
        set(&mut it.tablebase.verdicts, flag.value()?.choice(&[("BOTH", All), ("WIN_LOSS", Wins), ("DRAW", Draws)])?)
    }),
    shared("-concurrency", "N", |it, flag| set(&mut it.machine.concurrency, Some(flag.value()?.number()?))),
    fastchess("-force-concurrency", "", |it, flag| set(&mut it.machine.may_crowd, flag.switch()?)),
    fastchess("-use-affinity", "[CPUS, such as 0,2,4-7]", keys::affinity),
    shared("-wait", "MS", |it, flag| set(&mut it.machine.pause, flag.value()?.millis()?)),
    fastchess("-startup-ms", "MS", |it, flag| set(&mut it.machine.startup_wait, Some(flag.value()?.millis()?))),
    fastchess("-ucinewgame-ms", "MS", |it, flag| set(&mut it.machine.new_game_wait, Some(flag.value()?.millis()?))),
    fastchess("-ping-ms", "MS", |it, flag| set(&mut it.machine.ping_wait, Some(flag.value()?.millis()?))),
    shared("-recover", "", |it, flag| set(&mut it.machine.recovers, flag.switch()?)),
    fastchess("-output", "format=fastchess|cutechess", |it, flag| {
        let formats = [("fastchess", Tool::Fastchess), ("cutechess", Tool::Cutechess)];
        set(&mut it.reporting.format, keys::sole(flag, "format")?.choice(&formats)?)
    }),
    fastchess("-report", "penta=", |it, flag| {
        set(&mut it.reporting.is_trinomial, !keys::sole(flag, "penta")?.truth()?)
    }),
    shared("-ratinginterval", "N", |it, flag| set(&mut it.reporting.rating_interval, flag.value()?.number()?)),
    fastchess("-scoreinterval", "N", |it, flag| set(&mut it.reporting.score_interval, flag.value()?.number()?)),
    fastchess("-check-mate-pvs", "", |it, flag| set(&mut it.reporting.checks_mates, flag.switch()?)),
    fastchess("-testEnv", "", |it, flag| set(&mut it.reporting.one_line_warnings, flag.switch()?)),
    fastchess("-strict", "", |it, flag| set(&mut it.reporting.is_strict, flag.switch()?)),
    cutechess("-debug", "", |it, flag| match flag.optional_value()? {
        Some(value) if value.text != "all" => bail!("it takes no value but `all`"),
        _ => set(&mut it.reporting.shows_traffic, true),
    }),
    fastchess("-log", "file= level=trace|info|warn|err|fatal append= engine= realtime=", keys::log),
    fastchess("-show-latency", "", |it, flag| set(&mut it.log.has_latency, flag.switch()?)),
    shared(
        "-pgnout",
        "FILE|file= append= notation=san|lan|uci min= match_line=REGEX \
         nodes= seldepth= nps= hashfull= tbhits= pv= timeleft= latency=",
        keys::pgn,
    ),
    shared("-epdout", "FILE|file= append=", keys::epd),
    shared("-event", "NAME", |it, flag| set(&mut it.pgn.event, Some(flag.values.join(" ")))),
    shared("-site", "NAME", |it, flag| set(&mut it.pgn.site, Some(flag.values.join(" ")))),
    fastchess("-crc32", "pgn=", |it, flag| set(&mut it.pgn.prints_checksum, keys::sole(flag, "pgn")?.truth()?)),
    fastchess("-config", "file= outname= discard= stats=", |it, flag| keys::config(&mut it.saving, flag)),
    fastchess("-autosaveinterval", "N", |it, flag| {
        set(&mut it.saving.only_at_end, flag.value()?.number::<u64>()? == 0)
    }),
    shared("-out", "FOLDER, for a run's folder with its report (only Highlander has this flag)", |it, flag| {
        set(&mut it.saving.folder, Some(flag.value()?.non_empty()?))
    }),
];

/// The other tools' flags that we lack.
pub const UNSUPPORTED: &[&str] = &["-bookmode", "-outcomeinterval", "-resultformat", "-engines", "-liveout"];
