//! Joint ratings: a Bradley-Terry fit by maximum likelihood, with a draw as half a win.
//!
//! The errors come from the sandwich estimator, which takes the spread of the samples as observed. The curvature of
//! the likelihood alone would ignore how much draws and paired openings narrow it.

use nalgebra::{DMatrix, DVector};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::scale::{ELO_PER_LOG_ODDS, Z_95, expected_score};
use super::{Bound, Crosstable, interval_text};

const NEWTON_STEPS: usize = 200;
const NEWTON_TOLERANCE: f64 = 1e-10;
/// A variance this far below that of decisive, unpaired games is rounding: the samples had no spread.
const NEGLIGIBLE_VARIANCE: f64 = 1e-12;

#[derive(Debug, thiserror::Error)]
#[error("the ratings did not converge, because the results are too lopsided: add games between closer players")]
pub struct RatingsError;

/// One player's Elo against the average of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    /// The group, as an index into `Ratings::groups`, on whose scale `elo` or `bound` is.
    pub group: Option<usize>,
    pub elo: Option<f64>,
    /// The half-width of the 95% interval.
    pub elo_error: Option<f64>,
    /// Text shows this in place of `elo` when the player won, or lost, every game against the group.
    pub bound: Option<Bound>,
}

impl Rating {
    /// `47.08 ± 15.43`, `0.00 ± n/a`, `> 419.74` or `n/a`.
    pub fn elo_text(&self) -> String {
        self.bound.map_or_else(|| interval_text(self.elo, self.elo_error), |bound| bound.to_string())
    }
}

#[derive(Clone, Debug)]
pub struct Ratings {
    /// Each player's rating, indexed by the player's number.
    pub players: Vec<Rating>,
    /// Sets of two or more players who all took points from one another, directly or through others, in the order of
    /// their first members. Ratings in different groups cannot be compared.
    pub groups: Vec<Vec<usize>>,
    fits: Vec<Fit>,
}

impl Ratings {
    pub fn of(table: &Crosstable) -> Result<Self, RatingsError> {
        let groups = connected_groups(table);
        let fits: Vec<Fit> = groups.iter().map(|members| Fit::of(table, members)).collect::<Result<_, _>>()?;
        let mut ratings = Self { players: Vec::new(), groups, fits };
        ratings.players = (0..table.players())
            .map(|player| ratings.of_member(player).or_else(|| ratings.of_outsider(table, player)).unwrap_or_default())
            .collect();
        Ok(ratings)
    }

    /// The player's group, and the player's index among its members.
    fn locate(&self, player: usize) -> Option<(usize, usize)> {
        self.groups.iter().enumerate().find_map(|(group, members)| Some((group, members.binary_search(&player).ok()?)))
    }

    fn of_member(&self, player: usize) -> Option<Rating> {
        let (group, index) = self.locate(player)?;
        let fit = &self.fits[group];
        let elo_error = fit.standard_error(index).map(|error| Z_95 * error);
        Some(Rating { group: Some(group), elo: Some(fit.elo[index]), elo_error, bound: None })
    }

    /// Bounds a player in no group against the group that it played most. It won all of those games or lost them all,
    /// or else it would be a member.
    fn of_outsider(&self, table: &Crosstable, player: usize) -> Option<Rating> {
        let games = |opponent: usize| table.tally(player, opponent).counts().games() as f64;
        let (group, _) = (self.groups.iter().enumerate())
            .map(|(group, members)| (group, members.iter().map(|&member| games(member)).sum::<f64>()))
            .filter(|&(_, games)| games > 0.0)
            .max_by(|left, right| left.1.total_cmp(&right.1))?;
        let members = &self.groups[group];
        let won = members.iter().any(|&member| took_points(table, player, member));
        let side = if won { 1.0 } else { -1.0 };
        let opponents: Vec<_> =
            members.iter().zip(&self.fits[group].elo).map(|(&member, elo)| (side * elo, games(member))).collect();
        let elo = elo_conceding_half_a_point(&opponents);
        let bound = if won { Bound::Above(elo) } else { Bound::Below(-elo) };
        Some(Rating { group: Some(group), bound: Some(bound), ..Rating::default() })
    }
}

fn took_points(table: &Crosstable, player: usize, opponent: usize) -> bool {
    table.tally(player, opponent).counts().cells().any(|(score, count)| score > 0.0 && count > 0)
}

/// Finite ratings exist only inside a strongly connected component of "took points from".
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

/// The ratings of one group, in the order of its members. They average zero.
#[derive(Clone, Debug)]
struct Fit {
    elo: DVector<f64>,
    /// Both covariances are in log-odds.
    covariance: DMatrix<f64>,
    /// What the covariance would be with neither draws nor pairs.
    decisive_covariance: DMatrix<f64>,
}

impl Fit {
    fn of(table: &Crosstable, members: &[usize]) -> Result<Self, RatingsError> {
        let mut elo = DVector::zeros(members.len());
        let mut converged = false;
        for _ in 0..=NEWTON_STEPS {
            let Derivatives { gradient, curvature, scatter } = Derivatives::at(&elo, table, members);
            let inverse = centred_inverse(curvature).ok_or(RatingsError)?;
            if converged {
                return Ok(Self { elo, covariance: &inverse * scatter * &inverse, decisive_covariance: inverse });
            }
            let step = inverse * gradient;
            let step = step.add_scalar(-step.mean());
            converged = step.iter().all(|change| change.abs() < NEWTON_TOLERANCE);
            elo += &step * (ELO_PER_LOG_ODDS / step.amax().max(1.0));
        }
        Err(RatingsError)
    }

    /// The standard error of a rating against the group's average.
    fn standard_error(&self, index: usize) -> Option<f64> {
        let observed = self.covariance[(index, index)];
        (observed > NEGLIGIBLE_VARIANCE * self.decisive_covariance[(index, index)].abs())
            .then(|| ELO_PER_LOG_ODDS * observed.sqrt())
    }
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
