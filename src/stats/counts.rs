//! Counts of results, by game and by pair of games.

use std::ops::{AddAssign, SubAssign};

use super::decimal_text;

/// The result of one game, from the first player's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

impl Outcome {
    /// The same game from the opponent's side.
    pub fn flipped(self) -> Self {
        match self {
            Self::Loss => Self::Win,
            Self::Draw => Self::Draw,
            Self::Win => Self::Loss,
        }
    }

    pub fn points(self) -> f64 {
        match self {
            Self::Loss => 0.0,
            Self::Draw => 0.5,
            Self::Win => 1.0,
        }
    }
}

/// The numbers of games won, drawn and lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Wdl {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Wdl {
    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Loss => self.losses += 1,
            Outcome::Draw => self.draws += 1,
            Outcome::Win => self.wins += 1,
        }
    }

    pub(super) fn flipped(self) -> Self {
        Self { wins: self.losses, draws: self.draws, losses: self.wins }
    }

    pub fn total(self) -> u64 {
        saturating_sum([self.wins, self.draws, self.losses])
    }

    pub fn points(self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }

    /// The points per game, from 0 to 1.
    pub fn score(self) -> Option<f64> {
        (self.total() > 0).then(|| self.points() / self.total() as f64)
    }
}

impl AddAssign for Wdl {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
    }
}

/// The numbers of pairs by their two outcomes, in either order. A pair is one opening played with both colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairs {
    pub loss_loss: u64,
    pub loss_draw: u64,
    pub draw_draw: u64,
    pub win_loss: u64,
    pub win_draw: u64,
    pub win_win: u64,
}

impl Pairs {
    pub fn add(&mut self, first: Outcome, second: Outcome) {
        use Outcome::{Draw, Loss, Win};
        match (first, second) {
            (Loss, Loss) => self.loss_loss += 1,
            (Loss, Draw) | (Draw, Loss) => self.loss_draw += 1,
            (Draw, Draw) => self.draw_draw += 1,
            (Win, Loss) | (Loss, Win) => self.win_loss += 1,
            (Win, Draw) | (Draw, Win) => self.win_draw += 1,
            (Win, Win) => self.win_win += 1,
        }
    }

    pub(super) fn flipped(self) -> Self {
        Self {
            loss_loss: self.win_win,
            loss_draw: self.win_draw,
            win_draw: self.loss_draw,
            win_win: self.loss_loss,
            ..self
        }
    }

    /// The numbers of pairs worth 0, ½, 1, 1½ and 2 points.
    pub fn pentanomial(self) -> [u64; 5] {
        [self.loss_loss, self.loss_draw, self.draw_draw + self.win_loss, self.win_draw, self.win_win]
    }

    pub fn total(self) -> u64 {
        self.pentanomial().iter().sum()
    }
}

impl AddAssign for Pairs {
    fn add_assign(&mut self, other: Self) {
        self.loss_loss += other.loss_loss;
        self.loss_draw += other.loss_draw;
        self.draw_draw += other.draw_draw;
        self.win_loss += other.win_loss;
        self.win_draw += other.win_draw;
        self.win_win += other.win_win;
    }
}

/// Everything that is counted between two players. `games` includes the games of `pairs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub games: Wdl,
    pub pairs: Pairs,
}

impl Tally {
    /// A game that belongs to no pair.
    pub fn of_game(outcome: Outcome) -> Self {
        let mut tally = Self::default();
        tally.games.add(outcome);
        tally
    }

    pub fn of_pair(first: Outcome, second: Outcome) -> Self {
        let mut tally = Self::of_game(first);
        tally.games.add(second);
        tally.pairs.add(first, second);
        tally
    }

    pub fn flipped(self) -> Self {
        Self { games: self.games.flipped(), pairs: self.pairs.flipped() }
    }

    /// The samples to estimate from. If there are pairs, games that belong to no pair are left out.
    pub fn counts(self) -> Counts {
        if self.pairs.total() == 0 && self.games.total() > 0 {
            Counts::Games(self.games)
        } else {
            Counts::Pairs(self.pairs.pentanomial())
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.games += other.games;
        self.pairs += other.pairs;
    }
}

/// What is subtracted must be a part of the tally.
impl SubAssign for Tally {
    fn sub_assign(&mut self, Self { games, pairs }: Self) {
        self.games.wins -= games.wins;
        self.games.draws -= games.draws;
        self.games.losses -= games.losses;
        self.pairs.loss_loss -= pairs.loss_loss;
        self.pairs.loss_draw -= pairs.loss_draw;
        self.pairs.draw_draw -= pairs.draw_draw;
        self.pairs.win_loss -= pairs.win_loss;
        self.pairs.win_draw -= pairs.win_draw;
        self.pairs.win_win -= pairs.win_win;
    }
}

/// Counts of independent samples, which are what the estimators and the SPRT take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    /// Pentanomial: pairs worth 0, ½, 1, 1½ and 2 points.
    Pairs([u64; 5]),
    /// Trinomial: single games.
    Games(Wdl),
}

impl Counts {
    /// The number of pairs, or of single games.
    pub fn samples(self) -> u64 {
        saturating_sum(self.cells().map(|(_, count)| count))
    }

    pub fn games(self) -> u64 {
        self.samples().saturating_mul(self.games_per_sample().into())
    }

    /// The counts as single games. A level pair is read as two draws.
    pub fn as_games(self) -> Wdl {
        match self {
            Self::Games(games) => games,
            Self::Pairs([lost, behind, level, ahead, won]) => Wdl {
                wins: saturating_sum([ahead, won, won]),
                draws: saturating_sum([behind, level, level, ahead]),
                losses: saturating_sum([behind, lost, lost]),
            },
        }
    }

    /// The share of samples that were level: pairs worth one point, or drawn games.
    pub fn draw_ratio(self) -> Option<f64> {
        (self.samples() > 0).then(|| self.level_samples() as f64 / self.samples() as f64)
    }

    /// The ratio of pairs won to pairs lost, as text: `1.25`, `inf` or `n/a`.
    pub fn pairs_ratio_text(self) -> String {
        let Self::Pairs([lost, behind, _, ahead, won]) = self else { return decimal_text(None) };
        let ratio = (ahead as f64 + won as f64) / (behind as f64 + lost as f64);
        if ratio.is_infinite() { "inf".to_owned() } else { decimal_text(Some(ratio)) }
    }

    /// Whether there are samples and every one was level, as between identical deterministic engines.
    pub fn all_level(self) -> bool {
        self.level_samples() > 0 && self.occupied_cells() == 1
    }

    fn level_samples(self) -> u64 {
        match self {
            Self::Pairs(pairs) => pairs[2],
            Self::Games(games) => games.draws,
        }
    }

    pub(super) fn games_per_sample(self) -> u8 {
        match self {
            Self::Pairs(_) => 2,
            Self::Games(_) => 1,
        }
    }

    /// Each cell's score per game and its count, from the worst to the best.
    pub(super) fn cells(self) -> impl Iterator<Item = (f64, u64)> {
        let (counts, length) = match self {
            Self::Pairs(pairs) => (pairs, 5),
            Self::Games(games) => ([games.losses, games.draws, games.wins, 0, 0], 3),
        };
        (0..length).map(move |cell| (cell as f64 / (length - 1) as f64, counts[cell]))
    }

    pub(super) fn occupied_cells(self) -> usize {
        self.cells().filter(|&(_, count)| count > 0).count()
    }
}

/// The counts that a user types may be as large as `u64::MAX`.
fn saturating_sum(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}
