//! One peak of Elo over the parameters.

/// How Elo falls away from the optimum along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The loss is quadratic near the optimum and linear far from it, with one side up to four times as steep.
    Bowl,
    /// The loss is exponential on one side.
    Wall,
    /// The loss is linear on both sides.
    Kink,
    /// The loss is zero on one side.
    Plateau,
    /// The loss levels off away from the optimum.
    Dip,
    /// The loss is a bowl over the logarithm of the value: half the optimum is as bad as twice, and zero is far worse.
    Ratio,
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub optimum: f64,
    /// The parameter's true scale.
    pub scale: f64,
    pub weight: f64,
    pub skew: f64,
    pub shape: Shape,
}

impl Axis {
    fn distance(&self, value: f64) -> f64 {
        match self.shape {
            Shape::Ratio => ((value + 0.05 * self.scale) / (self.optimum + 0.05 * self.scale)).ln(),
            _ => (value - self.optimum) / self.scale,
        }
    }

    fn cost(&self, distance: f64) -> f64 {
        let z = distance * self.skew.signum();
        let skew = self.skew.abs();
        let cost = match self.shape {
            Shape::Bowl | Shape::Ratio => {
                let skewed = z * (1.0 + skew * z / (z * z + 0.25).sqrt());
                ((1.0 + 4.0 * skewed * skewed).sqrt() - 1.0) / 2.0
            }
            Shape::Wall => ((4.0 * z).exp() - 4.0 * z - 1.0) / 8.0,
            Shape::Kink => 0.4 * (z.abs() + skew * z),
            Shape::Plateau => z.max(0.0).powi(2),
            Shape::Dip => 0.25 * (1.0 - (-4.0 * z * z).exp()),
        };
        self.weight * cost
    }
}

#[derive(Clone, Debug)]
pub struct Peak {
    pub axes: Vec<Axis>,
    /// Orthonormal rows that give the first axes as mixtures of the first parameters; empty if none interact.
    pub rotation: Vec<Vec<f64>>,
}

impl Peak {
    pub fn loss(&self, values: &[f64]) -> f64 {
        let distances = || self.axes.iter().zip(values).map(|(axis, &value)| axis.distance(value));
        let mixed: Vec<f64> = distances().take(self.rotation.len()).collect();
        let rotated = self.rotation.iter().map(|row| dot(row, &mixed)).chain(distances().skip(mixed.len()));
        let total: f64 = self.axes.iter().zip(rotated).map(|(axis, distance)| axis.cost(distance)).sum();
        1000.0 * (total / 1000.0).ln_1p()
    }
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
