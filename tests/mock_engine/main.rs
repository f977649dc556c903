//! A scripted UCI engine that the tests run as a real subprocess. `script.rs` lists its `key=value` arguments.
//!
//! It is deterministic: its move depends only on the position, its `seed` and its options.

mod faults;
mod log;
mod objective;
mod player;
mod script;

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::thread;
use std::time::Instant;

use log::Log;
use player::Game;
use script::Script;

struct Mock {
    script: Script,
    game: Game,
    /// The values that `setoption` has given.
    options: HashMap<String, String>,
    /// The values that searches use, which are copied from `options` at `ucinewgame`, or as `apply-on` says.
    applied: Option<HashMap<String, String>>,
    games: i64,
    searches_in_game: usize,
    has_sent_readyok: bool,
    last_answer: Option<Instant>,
    missed_new_game: bool,
}

fn main() {
    let script = Script::from_arguments();
    faults::at_start(&script);
    if let Some(function) = script.text("objective") {
        return objective::evaluate(&script, function);
    }
    let log = script.text("log").map(Log::open);
    let mut mock = Mock {
        script,
        game: Game::default(),
        options: HashMap::new(),
        applied: None,
        games: 0,
        searches_in_game: 0,
        has_sent_readyok: false,
        last_answer: None,
        missed_new_game: false,
    };
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        log.iter().for_each(|log| log.add_line(&line));
        if line == "quit" && !mock.script.is_set("ignore-quit") {
            return;
        }
        mock.handle(&line);
    }
    if mock.script.is_set("ignore-quit") {
        faults::hang();
    }
}

pub fn send(bytes: impl AsRef<[u8]>) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
}

#[allow(unsafe_code, reason = "on Windows, std ignores the affinity")]
fn own_cpus() -> usize {
    cfg_select! {
        unix => thread::available_parallelism().unwrap().get(),
        windows => {
            use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessAffinityMask};
            let (mut own, mut of_system) = (0, 0);
            // SAFETY: both masks outlive the call.
            unsafe { GetProcessAffinityMask(GetCurrentProcess(), &mut own, &mut of_system) };
            own.count_ones() as usize
        }
    }
}

impl Mock {
    fn handle(&mut self, line: &str) {
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        match command {
            "uci" => self.identify(),
            "isready" => {
                if !std::mem::replace(&mut self.has_sent_readyok, true) {
                    thread::sleep(self.script.millis("readyok-delay"));
                }
                faults::when_asked_if_ready(&self.script);
                send("readyok\n");
            }
            "setoption" => {
                let setting = rest.trim_start_matches("name ");
                let (name, value) = setting.split_once(" value ").unwrap_or((setting, ""));
                self.options.insert(name.to_owned(), value.to_owned());
                if self.script.text("apply-on") == Some(name) {
                    self.applied = Some(self.options.clone());
                }
                if self.script.is_set("echo") {
                    send(format!("info string {name} is now {value}, and here is some padding to fill the pipe\n"));
                }
            }
            "ucinewgame" => {
                (self.games, self.searches_in_game) = (self.games + 1, 0);
                self.missed_new_game = self.last_answer.is_some_and(|it| it.elapsed() < self.script.millis("busy"));
                if !self.script.is_set("apply-on") && (self.applied.is_none() || !self.script.is_set("stale")) {
                    self.applied = Some(self.options.clone());
                }
            }
            "position" => self.game.set_position(rest, self.options.get("UCI_Chess960").is_some_and(|it| it == "true")),
            "go" => self.search(rest),
            _ => {}
        }
    }

    fn identify(&self) {
        let name =
            if self.script.is_set("name-cpus") { format!("Mock on {} CPUs", own_cpus()) } else { "Mock".to_owned() };
        thread::sleep(self.script.millis("uciok-delay"));
        let mut text = format!(
            "A banner\nid name {name}\nid author The tests\n\
             option name Hash type spin default 16 min 1 max 1024\n\
             option name Threads type spin default 1 min 1 max 4096\n\
             option name P type spin default 0 min -100 max 100\n\
             option name Inert type spin default 5 min 0 max 10\n\
             option name Flag type check default false\n\
             option name Real type string default 0.5\n\
             option name Net File type string default\n\
             option name Clear Hash type button\n",
        );
        if !self.script.is_set("no-chess960") {
            text += "option name UCI_Chess960 type check default false\n";
        }
        for index in 0..self.script.number("weights").unwrap_or(0) {
            text += &format!("option name W[{}][{}] type spin default 0 min -50 max 50\n", index / 64, index % 64);
        }
        for line in self.script.text("declare").into_iter().flat_map(|lines| lines.split(';')) {
            text += &format!("option name {}\n", line.replace(',', " "));
        }
        send(text + "uciok\n");
    }

    fn search(&mut self, limit: &str) {
        self.searches_in_game += 1;
        let option = |name: &str| self.applied.as_ref().and_then(|applied| applied.get(name)).map(String::as_str);
        let p: i64 = option("P").and_then(|value| value.parse().ok()).unwrap_or(0);
        let best = self.script.cycled("moves", self.searches_in_game).map(str::to_owned).unwrap_or_else(|| {
            let by_depth = self.script.number("best-p-by-depth").filter(|_| limit.starts_with("depth"));
            let skill = by_depth.or(self.script.number("best-p")).map(|best| 100 - (p - best).abs());
            let options = self.applied.iter().flatten().filter(|_| self.script.is_set("skill-from-weights"));
            let weights = options.filter(|(name, _)| name.starts_with("W[")).map(|(_, it)| it.parse().unwrap_or(0));
            let skill = skill.or(self.script.number("skill")).unwrap_or(100) + weights.sum::<i64>();
            self.game.choose(self.script.seed(), skill)
        });
        thread::sleep(self.script.nth_millis("delays", self.searches_in_game));
        if faults::is_due(&self.script, self.searches_in_game, p) {
            return faults::answer_badly(&self.script, &best);
        }
        let score =
            self.script.text("score").map_or_else(|| format!("cp {}", self.game.material()), |it| it.replace(':', " "));
        let nodes = self.script.number("nodes").unwrap_or(1000) + self.script.noise();
        let nodes = nodes + if self.script.is_set("drifting") { self.games } else { 0 };
        let nodes = nodes + p + i64::from(option("Flag") == Some("true"));
        let does_inert_act = match self.script.text("inert-acts") {
            Some("with-flag") => option("Flag") == Some("true"),
            Some("in-kbnk") => self.game.is_bishop_and_knight_ending(),
            _ => false,
        };
        let nodes = nodes + i64::from(does_inert_act && option("Inert").is_some_and(|value| value != "5"));
        let nodes = nodes + if self.missed_new_game { script::process_noise() } else { 0 };
        let info = if self.script.is_set("split-info") {
            format!("info depth 2\ninfo depth 3 seldepth 5\ninfo score {score} pv {best}\ninfo nodes {nodes}\n")
        } else {
            let depth = self.script.number("depth").unwrap_or(3);
            format!("info depth {depth} seldepth 5 score {score} nodes {nodes} pv {best}\n")
        };
        self.last_answer = Some(Instant::now());
        send(info.repeat(self.script.number("infos").unwrap_or(1) as usize) + &format!("bestmove {best}\n"));
    }
}
