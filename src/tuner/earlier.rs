//! The games of a tune, reduced to what a later tune can learn from them. They are plain sums of values and results,
//! which hold whichever method chose the values.

use serde::{Deserialize, Serialize};

use super::contrast::{self, Contrast};
use super::{Parameter, UNBOUNDED, Values};

/// The contrasts are merged into no more than about this many, for one parameter and for all together.
const MAX_CONTRASTS: usize = 128;
const MAX_CONTRASTS_IN_ALL: usize = 32_768;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierTune {
    /// Whether the tune that follows this one is played at the same limit.
    pub is_at_next_limit: bool,
    pub pairs: u64,
    /// The variance of a pair's score.
    pub variance: f64,
    /// There is an entry for each parameter of the present tune. It is `None` if the earlier one never varied it.
    pub parameters: Vec<Option<EarlierParameter>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierParameter {
    pub start: f64,
    pub result: f64,
    pub contrasts: Vec<Contrast>,
}

impl EarlierTune {
    /// Whether games could have given these sums, for a tune of these parameters.
    pub fn is_valid_for(&self, parameters: &[Parameter]) -> bool {
        let is_value = |value: &f64| value.abs() <= UNBOUNDED;
        let is_valid = |EarlierParameter { start, result, contrasts }: &EarlierParameter| {
            let is_contrast =
                |it: &Contrast| is_value(&it.high) && is_value(&it.low) && it.score.abs() <= it.pairs as f64;
            is_value(start) && is_value(result) && contrasts.iter().all(is_contrast)
        };
        let has_all = self.parameters.len() == parameters.len() && self.parameters.iter().flatten().all(is_valid);
        has_all && 0.0 < self.variance && self.variance < 1.0
    }

    /// Returns the same games for a tune whose parameters had these indices here.
    pub fn reordered(&self, indices: impl Iterator<Item = Option<usize>>) -> Self {
        Self { parameters: indices.map(|index| self.parameters[index?].clone()).collect(), ..*self }
    }
}

impl EarlierParameter {
    /// Half the mean distance between the two values of a pair.
    pub(super) fn mutation(&self) -> f64 {
        let pairs: f64 = self.contrasts.iter().map(|it| it.pairs as f64).sum();
        self.contrasts.iter().map(|it| (it.high / 2.0 - it.low / 2.0) * (it.pairs as f64 / pairs.max(1.0))).sum()
    }
}

/// Sums up the pairs of a tune as they are counted.
pub struct GameSums {
    contrasts: Vec<Vec<Contrast>>,
    most_contrasts: usize,
    pairs: u64,
    squared_scores: f64,
    last_pair: [Values; 2],
}

impl GameSums {
    pub fn new(parameters: usize) -> Self {
        let most_contrasts = (MAX_CONTRASTS_IN_ALL / parameters.max(1)).clamp(1, MAX_CONTRASTS);
        Self {
            contrasts: vec![Vec::new(); parameters],
            most_contrasts,
            pairs: 0,
            squared_scores: 0.0,
            last_pair: Default::default(),
        }
    }

    /// `score` is that of the first values, from -1 to 1. A match of two fixed players, such as a playoff, is left out,
    /// since it cannot tell which of their differences counts.
    pub fn add(&mut self, pair: [&Values; 2], score: f64) {
        let values = || pair[0].iter().zip(pair[1].iter());
        if pair == self.last_pair.each_ref() && values().filter(|(first, second)| first != second).count() > 1 {
            return;
        }
        self.last_pair = pair.map(Values::clone);
        (self.pairs, self.squared_scores) = (self.pairs + 1, self.squared_scores + score * score);
        for (contrasts, (&first, &second)) in self.contrasts.iter_mut().zip(values()).filter(|(_, (a, b))| a != b) {
            let (high, low, score) = (first.max(second), first.min(second), score * (first - second).signum());
            match contrasts.iter_mut().rev().take(4).find(|it| (it.high, it.low) == (high, low)) {
                Some(same) => (same.pairs, same.score) = (same.pairs + 1, same.score + score),
                None => contrasts.push(Contrast { high, low, pairs: 1, score }),
            }
            if contrasts.len() >= 4 * self.most_contrasts {
                *contrasts = merged(contrasts, self.most_contrasts);
            }
        }
    }

    pub fn earlier_tune(&self, start: &[f64], result: &[f64], is_at_next_limit: bool) -> EarlierTune {
        let parameter = |(index, contrasts): (usize, &Vec<Contrast>)| {
            let (start, result, contrasts) = (start[index], result[index], merged(contrasts, self.most_contrasts));
            (!contrasts.is_empty()).then_some(EarlierParameter { start, result, contrasts })
        };
        let parameters = self.contrasts.iter().enumerate().map(parameter).collect();
        let variance = contrast::variance(self.squared_scores, self.pairs);
        EarlierTune { is_at_next_limit, pairs: self.pairs, variance, parameters }
    }
}

/// Merges contrasts whose middles are close into their mean, which keeps what they say of slope and curvature.
fn merged(contrasts: &[Contrast], most: usize) -> Vec<Contrast> {
    let (mut sorted, middle) = (contrasts.to_vec(), |it: &Contrast| it.high / 2.0 + it.low / 2.0);
    sorted.sort_by(|one, other| middle(one).total_cmp(&middle(other)));
    let most_pairs = (2 * sorted.iter().map(|it| it.pairs).sum::<u64>()).div_ceil(most as u64);
    sorted.dedup_by(|next, kept| {
        let pairs = kept.pairs + next.pairs;
        let mean = |old: f64, new: f64| old + (new / 2.0 - old / 2.0) * (2.0 * next.pairs as f64 / pairs as f64);
        let (high, low) = (mean(kept.high, next.high), mean(kept.low, next.low));
        let fits = pairs <= most_pairs || (next.high, next.low) == (kept.high, kept.low);
        *kept = if fits { Contrast { high, low, pairs, score: kept.score + next.score } } else { *kept };
        fits
    });
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summed(pairs: impl Iterator<Item = ([f64; 2], [f64; 2], f64)>) -> EarlierTune {
        let mut sums = GameSums::new(2);
        pairs.for_each(|(one, other, score)| sums.add([&Values(one.into()), &Values(other.into())], score));
        sums.earlier_tune(&[0.0; 2], &[0.0; 2], true)
    }

    #[test]
    fn merging_keeps_the_totals_and_bounds_the_size() {
        let games = summed((0..10_000).map(f64::from).map(|value| ([value, 7.0], [value + 2.0, 7.0], -0.5)));
        let (contrasts, unvaried) = (&games.parameters[0].as_ref().unwrap().contrasts, &games.parameters[1]);
        let total = |term: fn(&Contrast) -> f64| contrasts.iter().map(term).sum::<f64>();
        assert!(contrasts.len() <= MAX_CONTRASTS && unvaried.is_none());
        assert_eq!([total(|it| it.pairs as f64), total(|it| it.score)], [10_000.0, 5000.0]);
        assert!((total(|it| it.low * it.pairs as f64) / 10_000.0 - 4999.5).abs() < 1e-6);
    }

    #[test]
    fn a_match_of_two_fixed_players_counts_only_if_they_differ_in_one_value() {
        assert_eq!(summed([([1.0, 1.0], [2.0, 2.0], 1.0); 50].into_iter()).pairs, 1);
        assert_eq!(summed([([1.0, 1.0], [2.0, 1.0], 1.0); 50].into_iter()).pairs, 50);
    }
}
