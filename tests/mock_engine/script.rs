//! The mock's arguments.
//!
//! | Argument | Meaning |
//! |---|---|
//! | `seed=N` | The seed of its random moves. |
//! | `skill=PERCENT` | How often it plays its greedy best move and not a random one; 100 by default. |
//! | `best-p=N` | Its skill is 100 less the distance of the option `P` from this. |
//! | `best-p-by-depth=N` | This takes its place in a search by depth. |
//! | `moves=A,B` | It plays these moves in each game, in a cycle. |
//! | `score=cp:0`, `score=mate:-5` | Its score, in place of the material balance. |
//! | `nodes=N` | The nodes that it reports, before its options change them; 1,000 by default. |
//! | `infos=N` | It sends this many `info` lines for each move. |
//! | `depth=N` | The depth that it reports, in place of 3. |
//! | `delays=MS,MS` | The time of each of its moves in a game; the last holds from then on. |
//! | `uciok-delay=MS`, `readyok-delay=MS` | It waits before `uciok`, or before its first `readyok`. |
//! | `weights=N`, `no-chess960` | It declares N more options, or does not declare `UCI_Chess960`. |
//! | `skill-from-weights` | The values of those options are added to its skill. |
//! | `inert-acts=WHEN` | The option `Inert` changes its node counts: `with-flag` while `Flag` is set, and `in-kbnk` with a bishop and a knight against a bare king. |
//! | `declare=LINE;LINE` | It declares these options last. Each line is what follows `option name`, with `,` for a space. |
//! | `apply-on=NAME` | Its searches use new values only once this option has arrived. |
//! | `busy=MS` | It ignores a `ucinewgame` so soon after `bestmove`, and its node counts then differ. |
//! | `split-info` | It sends its depth and its nodes on other lines than its score. |
//! | `echo` | It answers each `setoption`. |
//! | `stale` | It ignores options that are set after its first game has begun. |
//! | `noisy` | Its node counts differ from one process to the next. |
//! | `drifting` | Its node counts grow with each game of a process. |
//! | `ignore-quit` | It ignores `quit` and the end of its input. |
//! | `log=FILE` | It appends every command that it reads to this file. |
//! | `name-cpus` | Its name says on how many CPUs it may run. |
//! | `stderr=TEXT` | It writes this line to stderr when it starts. |
//! | `--needs=FILE` | It exits at once unless this file exists. Several may be named. |
//! | `objective=FUNCTION` | It is no engine but an objective. `objective.rs` has the functions and their faults. |
//! | `fault=KIND` | See `faults.rs`. `at=N` limits the fault to that search of each game, `above-p=N` to higher values of `P`, and `while=FILE` to the time that this file exists. |

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

pub struct Script(HashMap<String, String>);

impl Script {
    pub fn from_arguments() -> Self {
        let split =
            |word: String| word.split_once('=').map_or((word.clone(), String::new()), |(k, v)| (k.into(), v.into()));
        Self(std::env::args().skip(1).map(split).collect())
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        self.text(key).map(|text| text.parse().unwrap())
    }

    /// Whether the file of `while` exists, if one is named.
    pub fn holds_while(&self) -> bool {
        self.text("while").is_none_or(|path| Path::new(path).exists())
    }

    pub fn seed(&self) -> u64 {
        self.number("seed").unwrap_or(0) as u64
    }

    pub fn noise(&self) -> i64 {
        if self.is_set("noisy") { process_noise() } else { 0 }
    }

    pub fn millis(&self, key: &str) -> Duration {
        self.nth_millis(key, 1)
    }

    /// `nth` counts from 1.
    pub fn nth_millis(&self, key: &str, nth: usize) -> Duration {
        let millis = self.text(key).and_then(|list| list.split(',').take(nth).last());
        Duration::from_millis(millis.map_or(0, |millis| millis.parse().unwrap()))
    }

    pub fn cycled(&self, key: &str, nth: usize) -> Option<&str> {
        self.text(key)?.split(',').cycle().nth(nth - 1)
    }
}

/// A number that differs between processes, and is too small to look as if a limit of nodes were ignored.
pub fn process_noise() -> i64 {
    1 + i64::from(std::process::id() % 10_000)
}
