//! Joint ratings: a Bradley-Terry fit by maximum likelihood, with a draw as half a win.
//!
//! The errors come from the sandwich estimator, which takes the spread of the samples as observed. The curvature of
//! the likelihood alone would ignore how much draws and paired openings narrow it.

use nalgebra::{DMatrix, DVector};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::figures::elo_text;
use super::scale::{ELO_PER_LOG_ODDS, Z_95, expected_score};
use super::{Bound, Crosstable};

const MAX_NEWTON_STEPS: usize = 200;
const NEWTON_TOLERANCE: f64 = 1e-10;
/// A variance this far below that of decisive, unpaired games is rounding: the samples had no spread.
const NEGLIGIBLE_VARIANCE: f64 = 1e-12;

/// One player's Elo against the average of a group.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rating {
    /// The number of the group against which `elo` or `bound` is measured. A group is two or more players who all
    /// took points from one another, directly or through others. Ratings in different groups cannot be compared.
    pub group: Option<usize>,
    pub elo: Option<f64>,
    /// The half-width of the 95% interval.
    pub elo_error: Option<f64>,
    /// Text shows this in place of `elo` when the player won, or lost, every game against the group.
    pub bound: Option<Bound>,
}

impl Rating {
    pub fn elo_text(&self) -> String {
        elo_text(self.elo, self.elo_error, self.bound)
    }

    /// Every player's rating, or `None` if the results are too lopsided for the fit to converge.
    pub fn of_all(table: &Crosstable) -> Option<Vec<Self>> {
        let groups = connected_groups(table);
        let mut players = vec![Rating::default(); table.players()];
        for (group, members) in groups.iter().enumerate() {
            for (&member, rating) in members.iter().zip(fit(table, members)?) {
                players[member] = Rating { group: Some(group), ..rating };
            }
        }
        for player in 0..table.players() {
            if players[player].group.is_none() {
                players[player] = rate_ungrouped(table, &groups, &players, player).unwrap_or_default();
            }
        }
        Some(players)
    }
}

/// Bounds a player in no group against the group that it played most. It won all of those games or lost them all,
/// or else it would be a member.
fn rate_ungrouped(table: &Crosstable, groups: &[Vec<usize>], ratings: &[Rating], player: usize) -> Option<Rating> {
    let games = |opponent: usize| table.tally(player, opponent).counts().games() as f64;
    let (group, _) = (groups.iter().enumerate())
        .map(|(group, members)| (group, members.iter().map(|&member| games(member)).sum::<f64>()))
        .filter(|&(_, games)| games > 0.0)
        .max_by(|left, right| left.1.total_cmp(&right.1))?;
    let won = groups[group].iter().any(|&member| took_points(table, player, member));
    let side = if won { 1.0 } else { -1.0 };
    let opponents = groups[group].iter().filter_map(|&member| Some((side * ratings[member].elo?, games(member))));
    let elo = elo_conceding_half_a_point(&opponents.collect::<Vec<_>>());
    let bound = if won { Bound::Above(elo) } else { Bound::Below(-elo) };
    Some(Rating { group: Some(group), bound: Some(bound), ..Rating::default() })
}

fn took_points(table: &Crosstable, player: usize, opponent: usize) -> bool {
    table.tally(player, opponent).counts().cells().any(|(score, count)| score > 0.0 && count > 0)
}

/// The strongly connected components of "took points from", inside which alone the ratings are finite.
fn connected_groups(table: &Crosstable) -> Vec<Vec<usize>> {
    let players = 0..table.players();
    let edges = (players.clone().flat_map(|player| players.clone().map(move |opponent| (player, opponent))))
        .filter(|&(player, opponent)| took_points(table, player, opponent));
    let mut groups: Vec<Vec<usize>> = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(edges))
        .into_iter()
        .filter(|component| component.len() > 1)
        .map(|component| component.into_iter().map(NodeIndex::index).collect())
        .collect();
    groups.iter_mut().for_each(|members| members.sort_unstable());
    groups.sort_unstable();
    groups
}

/// The rating expected to give up half a point in all to `opponents`, each an Elo and a number of games.
fn elo_conceding_half_a_point(opponents: &[(f64, f64)]) -> f64 {
    let (mut low, mut high) = (-1e6, 1e6);
    for _ in 0..64 {
        let middle = f64::midpoint(low, high);
        let conceded: f64 = opponents.iter().map(|(elo, games)| games * expected_score(elo - middle)).sum();
        if conceded > 0.5 { low = middle } else { high = middle }
    }
    high
}

/// The ratings of one group by Newton's method, in the order of its members. They average zero.
fn fit(table: &Crosstable, members: &[usize]) -> Option<Vec<Rating>> {
    let mut elo = DVector::zeros(members.len());
    let mut converged = false;
    for _ in 0..=MAX_NEWTON_STEPS {
        let Derivatives { gradient, curvature, scatter } = Derivatives::at(&elo, table, members);
        let inverse = centred_inverse(curvature)?;
        if converged {
            // The covariance is in log-odds. With neither draws nor pairs it would equal the inverse.
            let covariance = &inverse * scatter * &inverse;
            let rating = |index: usize| {
                let variance = covariance[(index, index)];
                let has_spread = variance > NEGLIGIBLE_VARIANCE * inverse[(index, index)].abs();
                let elo_error = has_spread.then(|| Z_95 * (ELO_PER_LOG_ODDS * variance.sqrt()));
                Rating { elo: Some(elo[index]), elo_error, ..Rating::default() }
            };
            return Some((0..members.len()).map(rating).collect());
        }
        let step = inverse * gradient;
        let step = step.add_scalar(-step.mean());
        converged = step.iter().all(|change| change.abs() < NEWTON_TOLERANCE);
        elo += &step * (ELO_PER_LOG_ODDS / step.amax().max(1.0));
    }
    None
}

/// The derivatives of the log-likelihood by log-odds, and the scatter of each sample's part in the gradient.
struct Derivatives {
    gradient: DVector<f64>,
    curvature: DMatrix<f64>,
    scatter: DMatrix<f64>,
}

impl Derivatives {
    fn at(elo: &DVector<f64>, table: &Crosstable, members: &[usize]) -> Self {
        let size = members.len();
        let mut gradient = DVector::zeros(size);
        let (mut curvature, mut scatter) = (DMatrix::zeros(size, size), DMatrix::zeros(size, size));
        for (index, &player) in members.iter().enumerate() {
            for (other, &opponent) in members.iter().enumerate().filter(|&(other, _)| other != index) {
                let counts = table.tally(player, opponent).counts();
                let games = f64::from(counts.games_per_sample());
                let lead = elo[index] - elo[other];
                let (expected, conceded) = (expected_score(lead), expected_score(-lead));
                for (score, count) in counts.cells() {
                    let count = count as f64;
                    let residual = games * (score * conceded - (1.0 - score) * expected);
                    gradient[index] += count * residual;
                    for (matrix, weight) in
                        [(&mut curvature, games * expected * conceded), (&mut scatter, residual * residual)]
                    {
                        matrix[(index, index)] += count * weight;
                        matrix[(index, other)] -= count * weight;
                    }
                }
            }
        }
        Self { gradient, curvature, scatter }
    }
}

/// Inverts the curvature on ratings that average zero. It is singular along a shift of them all, so that direction is
/// filled in, at the matrix's own scale, and taken out again.
fn centred_inverse(curvature: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let size = curvature.nrows() as f64;
    let scale = curvature.trace() / size;
    Some(curvature.add_scalar(scale / size).cholesky()?.inverse().add_scalar(-1.0 / (scale * size)))
}
