//! Parsers for the values of flags.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::chess::{DrawRule, ResignRule, Seconds};
use crate::plan::Anchor;

/// This bound keeps every product of counts far from overflow.
pub const MAX_GAMES: u64 = 1_000_000_000_000;
/// A run of `data` can tell about 130 million openings apart, which give more positions than this.
pub const MAX_POSITIONS: u64 = 4_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

/// Returns a TOML value as it would be typed after a flag.
pub fn scalar_text(value: &toml::Value) -> Result<String> {
    Ok(match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => format!("{number:?}"),
        toml::Value::Boolean(is_set) => is_set.to_string(),
        other => bail!("a {} cannot stand here; write text in quotes, a number, true or false", other.type_str()),
    })
}

/// Splits `NAME=VALUE` at the first `=`. A button needs no value.
pub fn parse_option(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    ensure!(!name.trim().is_empty(), "write NAME=VALUE");
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Splits `NAME=ELO` at the last `=`.
pub fn parse_anchor(text: &str) -> Result<Anchor> {
    let parts = text.rsplit_once('=').and_then(|(name, elo)| Some((name.trim(), elo.trim().parse::<f64>().ok()?)));
    let (name, rating) = parts.filter(|(_, elo)| elo.is_finite()).context("write NAME=ELO, such as stockfish=3600")?;
    Ok(Anchor { name: name.to_owned(), rating })
}

/// Parses `90`, `90s`, `20m`, `8h`, `2d` or `1h30m`.
pub fn parse_duration(text: &str) -> Result<Seconds> {
    let mut total = Duration::ZERO;
    for part in text.trim().split_inclusive(['s', 'm', 'h', 'd']) {
        let units = [('m', 60), ('h', 3600), ('d', 86_400)];
        let (number, seconds) =
            units.iter().find_map(|&(unit, it)| Some((part.strip_suffix(unit)?, it))).unwrap_or((part, 1));
        let number = number.parse::<Seconds>().ok().context("write a time such as 90s, 20m, 8h or 1h30m")?;
        total = total.saturating_add(number.0 * seconds);
    }
    ensure!(!total.is_zero(), "the time must be above zero");
    // Parsing the sum applies the upper bound that each part has.
    Seconds(total).to_string().parse()
}

pub fn parse_millis(text: &str) -> Result<Seconds> {
    let millis: u32 = text.trim().parse().ok().context("write a whole number of milliseconds")?;
    Ok(Seconds(Duration::from_millis(millis.into())))
}

fn counts<const N: usize>(text: &str, form: &str) -> Result<[u32; N]> {
    let numbers: Option<Vec<u32>> = text.split([':', ',']).map(|part| part.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).with_context(|| format!("write {form}"))
}

pub fn parse_resign(text: &str) -> Result<ResignRule> {
    let [moves, centipawns] = counts(text, "MOVES:CP in whole numbers without a sign, such as 3:600")?;
    ensure!(moves > 0, "MOVES must be at least 1");
    Ok(ResignRule { moves, centipawns, two_sided: false })
}

pub fn parse_draw(text: &str) -> Result<DrawRule> {
    let [from_move, moves, centipawns] = counts(text, "FROM_MOVE:MOVES:CP in whole numbers, such as 34:8:20")?;
    ensure!(moves > 0, "MOVES must be at least 1");
    Ok(DrawRule { from_move, moves, centipawns })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_add_their_parts() {
        let seconds = |text| parse_duration(text).map(|it| it.0.as_secs()).ok();
        assert_eq!(["90", "90s", "1.5m", "1h30m", "2d"].map(seconds), [90, 90, 90, 5400, 172_800].map(Some));
        assert_eq!(["", "0", "8 hours", "-1h", "999999d"].map(seconds), [None; 5]);
    }
}
