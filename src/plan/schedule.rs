//! The order of a tournament's games. Native commands use the default; the other orders serve the drop-in.

use serde::{Deserialize, Serialize};

/// In each round, every pairing has one encounter. All pairings go through the same openings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    /// Whether games count one by one. If not, they count in pairs, and the two numbers below are even.
    pub single_games: bool,
    pub games_per_encounter: u64,
    /// How many of a pairing's games in a row share an opening.
    pub games_per_opening: u64,
    /// If this is set, each encounter takes the next opening instead, and starts again after so many openings.
    pub consecutive_openings: Option<u64>,
    pub colours: Colours,
    /// The second player of a pairing begins with White.
    pub reversed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colours {
    /// Colours alternate in each pairing's own games.
    ByPairing,
    /// Colours alternate through the whole tournament.
    ByGameNumber,
    Fixed,
}

/// A game's place in the schedule. All numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub round: u64,
    pub encounter: u64,
    pub pairing: usize,
    pub opening: u64,
    /// The pairing's second player has White.
    pub is_swapped: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            single_games: false,
            games_per_encounter: 2,
            games_per_opening: 2,
            consecutive_openings: None,
            colours: Colours::ByPairing,
            reversed: false,
        }
    }
}

impl Schedule {
    /// How many games are handed out and counted together.
    pub fn legs(&self) -> u64 {
        if self.single_games { 1 } else { 2 }
    }

    /// Games are numbered from 1.
    pub fn slot(&self, game_number: u64, pairings: usize) -> Slot {
        let (earlier, length, pairings) = (game_number - 1, self.games_per_encounter.max(1), pairings.max(1) as u64);
        let encounter = earlier / length;
        let round = encounter / pairings;
        let earlier_of_pairing = round * length + earlier % length;
        let opening = match self.consecutive_openings {
            Some(openings) => encounter % openings.max(1),
            None => earlier_of_pairing / self.games_per_opening.max(1),
        };
        let swaps = match self.colours {
            Colours::ByPairing => earlier_of_pairing,
            Colours::ByGameNumber => earlier,
            Colours::Fixed => 0,
        };
        let is_swapped = (swaps % 2 == 1) != self.reversed;
        Slot { round, encounter, pairing: (encounter % pairings) as usize, opening, is_swapped }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each game as its pairing, its opening, and `s` if swapped.
    fn games(schedule: Schedule, pairings: usize) -> String {
        let slots = (1..=6).map(|game| schedule.slot(game, pairings));
        let show = |it: Slot| format!("{}{}{}", it.pairing, it.opening, if it.is_swapped { "s" } else { "" });
        slots.map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn by_default_a_round_has_one_opening() {
        assert_eq!(games(Schedule::default(), 2), "00 00s 10 10s 01 01s");
    }

    #[test]
    fn an_opening_can_outlast_an_encounter() {
        let schedule = Schedule { single_games: true, games_per_encounter: 1, ..Schedule::default() };
        assert_eq!(games(schedule, 2), "00 10 00s 10s 01 11");
        assert_eq!(games(Schedule { colours: Colours::ByGameNumber, ..schedule }, 2), "00 10s 00 10s 01 11s");
    }

    #[test]
    fn consecutive_openings_start_again() {
        let schedule = Schedule { consecutive_openings: Some(2), reversed: true, ..Schedule::default() };
        assert_eq!(games(schedule, 3), "00s 00 11s 11 20s 20");
    }
}
