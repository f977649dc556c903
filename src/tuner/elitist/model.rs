//! A quadratic fitted to a line's latest offspring. It shows the floor of a valley far sooner than selection can.
//!
//! Points are white steps from the parent, and costs are relative to the parent's. The model only advises: a poor one
//! wastes a few evaluations, and never displaces a parent.

use nalgebra::{DMatrix, DVector};

/// Beyond this a fit needs hundreds of points, which are stale before they are all in.
const MOST_DIMENSIONS: usize = 20;
/// Keeps the fit solvable when the points do not vary in some direction, as at a bound.
const RIDGE: f64 = 1e-10;

pub(super) struct Model {
    /// The principal axes, as columns.
    pub axes: DMatrix<f64>,
    /// Along each axis.
    slopes: DVector<f64>,
    curvatures: DVector<f64>,
    /// The share of the costs' variation that is left unexplained.
    misfit: f64,
}

/// The coefficients of a quadratic, or `None` if there are too many to fit.
pub(super) fn terms(dimensions: usize) -> Option<usize> {
    (dimensions <= MOST_DIMENSIONS).then(|| (dimensions + 1) * (dimensions + 2) / 2)
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.collect();
    let middle = numbers.len() / 2;
    *numbers.select_nth_unstable_by(middle, f64::total_cmp).1
}

impl Model {
    pub fn fit(points: &[(DVector<f64>, f64)]) -> Option<Self> {
        let n = points.first()?.0.len();
        let terms = terms(n).filter(|&terms| points.len() > terms + 1)?;
        let radius = median(points.iter().map(|(step, _)| step.norm()));
        let height = median(points.iter().map(|&(_, cost)| cost));
        let products = || (0..n).flat_map(|row| (0..=row).map(move |column| (row, column)));

        // The last column holds the costs. Points far out, or far up a wall, say little of the ground at the parent.
        let mut rows = DMatrix::zeros(points.len(), terms + 1);
        for (mut row, (step, cost)) in rows.row_iter_mut().zip(points) {
            let (step, cost) = (step / radius, (cost / height).min(1e100));
            let weight = 1.0 / (1.0 + step.norm().powi(3) + cost);
            let squares = products().map(|(one, other)| step[one] * step[other]);
            let entries = [1.0].into_iter().chain(step.iter().copied()).chain(squares).chain([cost]);
            row.iter_mut().zip(entries).for_each(|(cell, entry)| *cell = weight * entry);
        }
        let (design, costs) = (rows.columns(0, terms), rows.column(terms));
        let normal = design.transpose() * design + DMatrix::identity(terms, terms) * RIDGE;
        let fitted = normal.cholesky()?.solve(&design.tr_mul(&costs));
        let level = design.column(0) * (design.column(0).dot(&costs) / design.column(0).norm_squared());
        let freedom = (points.len() - terms) as f64 / points.len() as f64;
        let misfit = (design * &fitted - costs).norm_squared() / (costs - level).norm_squared() / freedom;
        if !misfit.is_finite() {
            return None;
        }
        let mut hessian = DMatrix::zeros(n, n);
        for ((one, other), coefficient) in products().zip(fitted.iter().skip(1 + n)) {
            hessian[(one, other)] += coefficient;
            hessian[(other, one)] += coefficient;
        }
        let eigen = hessian.try_symmetric_eigen(f64::EPSILON, 1000)?;
        let slopes = eigen.eigenvectors.tr_mul(&fitted.rows(1, n)) / radius;
        Some(Self { axes: eigen.eigenvectors, slopes, curvatures: eigen.eigenvalues / radius.powi(2), misfit })
    }

    /// The lowest point within `reach`: the Newton step after as little curvature is added as keeps it that short.
    /// `constrain` moves a step to where it is allowed, given a square root of the inverse Hessian.
    pub fn lowest_point(
        &self,
        reach: f64,
        constrain: impl Fn(&mut DVector<f64>, DMatrix<f64>),
    ) -> Option<DVector<f64>> {
        let least = (-self.curvatures.min()).max(0.0);
        let step = |added: f64| {
            let curvatures = self.curvatures.add_scalar(least + added);
            let mut step = -(&self.axes * self.slopes.component_div(&curvatures));
            constrain(&mut step, &self.axes * DMatrix::from_diagonal(&curvatures.map(|it| it.sqrt().recip())));
            step
        };
        // The first of these is always enough, and the last is as good as none.
        let added = |halvings: f64| self.slopes.norm() / reach * 0.5f64.powf(halvings);
        let (mut enough, mut too_little) = (0.0, 32.0);
        while too_little - enough > 0.5 {
            let middle = f64::midpoint(enough, too_little);
            *if step(added(middle)).norm() <= reach { &mut enough } else { &mut too_little } = middle;
        }
        Some(step(added(enough))).filter(|step| step.norm().is_normal())
    }

    /// Factors along the axes that take the mutation part of the way to the shape of the valley, at the same volume.
    pub fn stretch(&self, rate: f64) -> Option<DVector<f64>> {
        // A curvature that is lost in the misfit is only known to be small.
        let floor = self.curvatures.amax() * (0.3 * self.misfit.sqrt()).max(1e-3);
        let logarithms = self.curvatures.map(|curvature| curvature.abs().max(floor).ln());
        let rate = rate / (1.0 + 10.0 * self.misfit);
        let factors = logarithms.add_scalar(-logarithms.mean()).map(|it| (-rate * it / 2.0).exp());
        factors.iter().all(|factor| factor.is_normal()).then_some(factors)
    }
}
