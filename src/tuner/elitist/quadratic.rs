//! A quadratic fitted to a lineage's latest offspring. It locates a minimum far sooner than selection can.
//!
//! Points are whitened steps from the parent, and costs are relative to the parent's. The model only advises: a poor
//! one wastes a few evaluations, and never displaces a parent.

use nalgebra::{DMatrix, DVector};

/// In more dimensions a fit needs hundreds of points, and the first are stale before the last are evaluated.
const MAX_DIMENSIONS: usize = 20;
/// This ridge term keeps the fit solvable when the points do not vary in some direction, as at a bound.
const RIDGE: f64 = 1e-10;

pub(super) struct Quadratic {
    /// The principal axes, as columns.
    pub axes: DMatrix<f64>,
    /// The slopes and the curvatures are measured along the principal axes.
    slopes: DVector<f64>,
    curvatures: DVector<f64>,
    /// The share of the costs' variation that is left unexplained.
    unexplained: f64,
}

/// The number of coefficients of a quadratic, or `None` if there are too many to fit.
pub(super) fn terms(dimensions: usize) -> Option<usize> {
    (dimensions <= MAX_DIMENSIONS).then(|| (dimensions + 1) * (dimensions + 2) / 2)
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.collect();
    let middle = numbers.len() / 2;
    *numbers.select_nth_unstable_by(middle, f64::total_cmp).1
}

impl Quadratic {
    pub fn fit(points: &[(DVector<f64>, f64)]) -> Option<Self> {
        let n = points.first()?.0.len();
        let terms = terms(n).filter(|&terms| points.len() > terms + 1)?;
        let radius = median(points.iter().map(|(step, _)| step.norm()));
        let typical_cost = median(points.iter().map(|&(_, cost)| cost));
        let products = || (0..n).flat_map(|row| (0..=row).map(move |column| (row, column)));

        // The last column holds the costs. Distant or very costly points say little about the parent.
        let mut rows = DMatrix::zeros(points.len(), terms + 1);
        for (mut row, (step, cost)) in rows.row_iter_mut().zip(points) {
            let (step, cost) = (step / radius, (cost / typical_cost).min(1e100));
            let weight = 1.0 / (1.0 + step.norm().powi(3) + cost);
            let squares = products().map(|(one, other)| step[one] * step[other]);
            let entries = [1.0].into_iter().chain(step.iter().copied()).chain(squares).chain([cost]);
            row.iter_mut().zip(entries).for_each(|(cell, entry)| *cell = weight * entry);
        }
        let (design, costs) = (rows.columns(0, terms), rows.column(terms));
        let normal = design.transpose() * design + DMatrix::identity(terms, terms) * RIDGE;
        let fitted = normal.cholesky()?.solve(&design.tr_mul(&costs));
        let constant_fit = design.column(0) * (design.column(0).dot(&costs) / design.column(0).norm_squared());
        let freedom = (points.len() - terms) as f64 / points.len() as f64;
        let unexplained = (design * &fitted - costs).norm_squared() / (costs - constant_fit).norm_squared() / freedom;
        if !unexplained.is_finite() {
            return None;
        }
        let mut hessian = DMatrix::zeros(n, n);
        for ((one, other), coefficient) in products().zip(fitted.iter().skip(1 + n)) {
            hessian[(one, other)] += coefficient;
            hessian[(other, one)] += coefficient;
        }
        let eigen = hessian.try_symmetric_eigen(f64::EPSILON, 1000)?;
        let slopes = eigen.eigenvectors.tr_mul(&fitted.rows(1, n)) / radius;
        Some(Self { axes: eigen.eigenvectors, slopes, curvatures: eigen.eigenvalues / radius.powi(2), unexplained })
    }

    /// The lowest point within `trust_radius`: a Newton step, with the least added curvature that keeps it so short.
    /// `constrain` moves a step to where it is allowed, given a square root of the inverse Hessian.
    pub fn minimum(
        &self,
        trust_radius: f64,
        constrain: impl Fn(&mut DVector<f64>, DMatrix<f64>),
    ) -> Option<DVector<f64>> {
        let least = (-self.curvatures.min()).max(0.0);
        let step = |added: f64| {
            let curvatures = self.curvatures.add_scalar(least + added);
            let mut step = -(&self.axes * self.slopes.component_div(&curvatures));
            constrain(&mut step, &self.axes * DMatrix::from_diagonal(&curvatures.map(|it| it.sqrt().recip())));
            step
        };
        // Bisect the number of halvings: after 0 the added curvature is always enough, and after 32 it is negligible.
        let added = |halvings: f64| self.slopes.norm() / trust_radius * 0.5f64.powf(halvings);
        let (mut enough, mut too_little) = (0.0, 32.0);
        while too_little - enough > 0.5 {
            let middle = f64::midpoint(enough, too_little);
            if step(added(middle)).norm() <= trust_radius { enough = middle } else { too_little = middle }
        }
        Some(step(added(enough))).filter(|step| step.norm().is_normal())
    }

    /// Factors along the axes that take the mutation part of the way to the shape of the valley, at the same volume.
    pub fn stretch(&self, rate: f64) -> Option<DVector<f64>> {
        // A curvature that is smaller than the error of the fit is only known to be small.
        let floor = self.curvatures.amax() * (0.3 * self.unexplained.sqrt()).max(1e-3);
        let logarithms = self.curvatures.map(|curvature| curvature.abs().max(floor).ln());
        let rate = rate / (1.0 + 10.0 * self.unexplained);
        let factors = logarithms.add_scalar(-logarithms.mean()).map(|it| (-rate * it / 2.0).exp());
        factors.iter().all(|factor| factor.is_normal()).then_some(factors)
    }
}
