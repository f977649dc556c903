//! One side's clock, and the `go` command that tells an engine about it.

use std::io::Write;
use std::time::Duration;

use shakmaty::{ByColor, Color};

use super::limit::Limit;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    limit: Limit,
    margin: Duration,
    /// This is `None` for a search that is limited only by nodes or depth.
    remaining: Option<Duration>,
    moves_to_go: Option<u32>,
}

impl Clock {
    /// A clock starts with one increment, as those of fastchess and cutechess-cli do.
    pub fn new(limit: Limit, margin: Duration) -> Self {
        let remaining = limit.tc.map(|tc| tc.base.0 + tc.increment.0).or(limit.movetime.map(|time| time.0));
        Self { limit, margin, remaining, moves_to_go: limit.tc.and_then(|tc| tc.moves).map(u32::from) }
    }

    pub fn remaining(&self) -> Option<Duration> {
        self.remaining
    }

    /// The longest that the next move may take, if it is timed.
    pub fn allowance(&self) -> Option<Duration> {
        self.remaining.map(|remaining| remaining + self.margin)
    }

    /// Deducts a move's time. If the move came too late, the error is the time beyond what the clock showed.
    pub fn charge(&mut self, elapsed: Duration) -> Result<(), Duration> {
        let Some(remaining) = &mut self.remaining else { return Ok(()) };
        if elapsed > *remaining + self.margin {
            return Err(elapsed - *remaining);
        }
        let Some(control) = self.limit.tc else { return Ok(()) };
        *remaining = remaining.saturating_sub(elapsed) + control.increment.0;
        if self.moves_to_go == Some(1) {
            *remaining += control.base.0;
            self.moves_to_go = control.moves.map(u32::from);
        } else {
            self.moves_to_go = self.moves_to_go.map(|moves| moves - 1);
        }
        Ok(())
    }

    /// Replaces `command` with the `go` for the side whose `turn` it is.
    pub fn write_go(clocks: &ByColor<Self>, turn: Color, command: &mut Vec<u8>) {
        // Some engines read a time of zero as no limit.
        let millis = |time: Duration| (time.as_millis() as u64).max(1);
        let own = &clocks[turn];
        command.clear();
        command.extend_from_slice(b"go");
        let mut add = |keyword: &str, value: Option<u64>| {
            if let Some(value) = value {
                write!(command, " {keyword} {value}").expect("writing to memory cannot fail");
            }
        };
        add("nodes", own.limit.nodes);
        add("depth", own.limit.depth.map(u64::from));
        add("movetime", own.limit.movetime.map(|time| millis(time.0)));
        if own.limit.tc.is_some() {
            // Engines expect both clocks, so an opponent without one is shown with the mover's.
            let shown = clocks.as_ref().map(|clock| if clock.limit.tc.is_some() { clock } else { own });
            let increment =
                |clock: &Self| clock.limit.tc.map(|tc| tc.increment.0.as_millis() as u64).filter(|&ms| ms > 0);
            add("wtime", shown.white.remaining.map(millis));
            add("btime", shown.black.remaining.map(millis));
            add("winc", increment(shown.white));
            add("binc", increment(shown.black));
            add("movestogo", own.moves_to_go.map(u64::from));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    fn clock(control: &str, margin: u64) -> Clock {
        Clock::new(Limit { tc: Some(control.parse().unwrap()), ..Limit::default() }, ms(margin))
    }

    fn go(clock: Clock) -> String {
        let mut command = Vec::new();
        Clock::write_go(&ByColor::new_with(|_| clock), Color::White, &mut command);
        String::from_utf8(command).unwrap()
    }

    #[test]
    fn a_time_loss_is_tested_before_a_new_period_is_added() {
        let mut clock = clock("2/1", 0);
        assert_eq!(go(clock), "go wtime 1000 btime 1000 movestogo 2");
        clock.charge(ms(200)).unwrap();
        assert_eq!(go(clock), "go wtime 800 btime 800 movestogo 1");
        assert_eq!(clock.clone().charge(ms(1300)), Err(ms(500)));
        clock.charge(ms(300)).unwrap();
        assert_eq!(go(clock), "go wtime 1500 btime 1500 movestogo 2");
    }

    #[test]
    fn the_margin_never_shows_on_the_clock() {
        let mut clock = clock("1+0.1", 200);
        clock.charge(ms(1250)).unwrap();
        assert_eq!(go(clock), "go wtime 100 btime 100 winc 100 binc 100");
    }

    #[test]
    fn an_empty_clock_is_never_sent_as_zero() {
        let mut clock = clock("1", 0);
        clock.charge(ms(1000)).unwrap();
        assert_eq!(go(clock), "go wtime 1 btime 1");
    }

    #[test]
    fn a_time_per_move_is_enforced_and_does_not_accumulate() {
        let limit = Limit { movetime: Some("0.1".parse().unwrap()), nodes: Some(1000), ..Limit::default() };
        let mut clock = Clock::new(limit, ms(0));
        clock.charge(ms(10)).unwrap();
        assert_eq!(go(clock), "go nodes 1000 movetime 100");
        assert_eq!(clock.charge(ms(150)), Err(ms(50)));
    }
}
