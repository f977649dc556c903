//! Time controls as users write them, in exact decimals.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

/// This cap keeps every sum of times far from overflow.
const MAX_DURATION: Duration = Duration::from_secs(366 * 24 * 3600);

/// A duration that is read and written as a decimal number of seconds, exact to the microsecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Seconds(pub Duration);

impl Seconds {
    pub fn scaled(self, factor: f64) -> Self {
        let micros = (self.0.as_micros() as f64 * factor).round() as u64;
        Self(Duration::from_micros(micros).min(MAX_DURATION))
    }
}

impl FromStr for Seconds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().strip_suffix('s').unwrap_or(text.trim());
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits = || whole.bytes().chain(fraction.bytes());
        ensure!(digits().count() > 0 && digits().all(|it| it.is_ascii_digit()), "`{text}` is not a number of seconds");
        // Scripts print floats with long tails, so the seventh decimal rounds.
        let tenths_of_micros = format!("{whole}{fraction:0<7.7}").parse::<u64>().unwrap_or(u64::MAX);
        let duration = Duration::from_micros(tenths_of_micros.saturating_add(5) / 10);
        ensure!(duration <= MAX_DURATION, "`{text}` seconds is more than a year");
        Ok(Self(duration))
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}.{:06}", self.0.as_secs(), self.0.subsec_micros());
        f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeControl {
    /// The base time is added to the clock again after each period of this many moves.
    pub moves: Option<NonZeroU32>,
    pub base: Seconds,
    pub increment: Seconds,
}

impl TimeControl {
    /// Parses like [`FromStr`], except that `inf` and `infinite` mean no time control.
    pub fn parse_optional(text: &str) -> Result<Option<Self>> {
        if ["inf", "infinite"].contains(&text.trim()) { Ok(None) } else { text.parse().map(Some) }
    }

    fn parse_parts(text: &str) -> Result<Self> {
        let (moves, times) = text.trim().split_once('/').unwrap_or(("inf", text.trim()));
        let moves = match moves {
            "inf" | "infinite" => None,
            _ => Some(moves.parse().ok().with_context(|| format!("`{moves}` is not a number of moves above zero"))?),
        };
        let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
        let (minutes, seconds) = base.split_once(':').unwrap_or(("0", base));
        let minutes =
            minutes.parse::<Seconds>().ok().with_context(|| format!("`{minutes}` is not a number of minutes"));
        let base = Seconds((60 * minutes?.0 + seconds.parse::<Seconds>()?.0).min(MAX_DURATION));
        let increment: Seconds = increment.parse()?;
        ensure!(base.0 + increment.0 >= Duration::from_millis(1), "it gives no time to play");
        Ok(Self { moves, base, increment })
    }
}

impl FromStr for TimeControl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let advice = "write [MOVES/][MINUTES:]SECONDS[+INCREMENT], such as 10+0.1";
        Self::parse_parts(text).map_err(|cause| anyhow!("bad time control `{text}`: {cause}; {advice}"))
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(moves) = self.moves {
            write!(f, "{moves}/")?;
        }
        write!(f, "{}", self.base)?;
        if self.increment.0.is_zero() { Ok(()) } else { write!(f, "+{}", self.increment) }
    }
}

macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )*};
}
stored_as_text!(Seconds, TimeControl);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact() {
        let control: TimeControl = "1.001+0.005".parse().unwrap();
        assert_eq!((control.base.0.as_micros(), control.increment.0.as_micros()), (1_001_000, 5_000));
    }

    #[test]
    fn every_form_is_read() {
        for (text, canonical) in [
            ("0.36+0.004", "0.36+0.004"),
            ("0+5", "0+5"),
            ("40/1:30+1", "40/90+1"),
            ("inf/5+0.1", "5+0.1"),
            ("40/10.00+0.00", "40/10"),
            ("100s", "100"),
            ("1.1+0.011000000000000001", "1.1+0.011"),
            ("0.7+0.006999999999999999", "0.7+0.007"),
        ] {
            assert_eq!(text.parse::<TimeControl>().unwrap().to_string(), canonical);
        }
        assert_eq!(TimeControl::parse_optional("infinite").unwrap(), None);
    }

    #[test]
    fn an_error_names_the_bad_part() {
        for (text, part) in [
            ("10x+1", "`10x` is not"),
            ("10/", "`` is not"),
            ("0/40", "`0` is not a number of moves"),
            ("0+0", "no time"),
            ("-1+1", "`-1` is not"),
            ("nan", "`nan` is not"),
            ("99999999999999999999999", "more than a year"),
        ] {
            let error = text.parse::<TimeControl>().unwrap_err().to_string();
            assert!(error.contains(part), "{error}");
        }
    }
}
