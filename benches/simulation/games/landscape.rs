//! The landscapes: named families of random engines, each of which poses one difficulty to a tuner.

use std::f64::consts::FRAC_1_SQRT_2;

use highlander::internal::{Kind, Parameter, Values};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::SimulatedEngine;
use super::peak::{Axis, Peak, Shape, dot};

#[derive(Clone, Copy, Debug)]
pub struct Landscape {
    pub name: &'static str,
    pub parameters: usize,
    /// The Elo that the start loses before `finish` is applied.
    loss: f64,
    /// This changes an engine before its weights are scaled to that loss.
    shape: fn(&mut EngineBuilder),
    /// This changes an engine after its weights have been scaled.
    finish: fn(&mut EngineBuilder),
}

impl Landscape {
    pub const ALL: [Self; 21] = [
        Self::plain("rough", 8, 150.0),
        Self::plain("typical", 16, 50.0),
        Self::plain("many", 64, 60.0),
        Self { shape: EngineBuilder::rotate, ..Self::plain("correlated", 16, 50.0) },
        Self { finish: |builder| builder.bring_optimum_within(2.0), ..Self::plain("tuned", 16, 50.0) },
        Self {
            shape: EngineBuilder::start_near_lower_peak,
            finish: EngineBuilder::add_higher_peak,
            ..Self::plain("two_peaks", 8, 10.0)
        },
        Self { shape: EngineBuilder::start_at_zero, ..Self::plain("zero", 6, 400.0) },
        Self { shape: EngineBuilder::widen_and_zero_some_starts, ..Self::plain("wide", 16, 50.0) },
        Self {
            shape: EngineBuilder::start_at_zero,
            finish: EngineBuilder::widen,
            ..Self::plain("zero_wide", 6, 400.0)
        },
        Self { shape: EngineBuilder::move_optimum_off_start, ..Self::plain("single", 1, 20.0) },
        Self { shape: EngineBuilder::coarsen, ..Self::plain("coarse", 12, 60.0) },
        Self { shape: EngineBuilder::use_odd_shapes, ..Self::plain("odd_shapes", 16, 50.0) },
        Self { finish: EngineBuilder::misplace_two_of_tuned, ..Self::plain("needle", 32, 100.0) },
        Self { finish: |builder| builder.scale_offsets(0.0), ..Self::plain("optimal", 16, 50.0) },
        Self { shape: EngineBuilder::couple_pairs, ..Self::plain("valley", 8, 60.0) },
        Self::plain("huge", 200, 100.0),
        Self { finish: |builder| builder.engine.opening_bias = Some(100.0..=300.0), ..Self::plain("biased", 16, 50.0) },
        Self { shape: EngineBuilder::make_real, ..Self::plain("real", 16, 50.0) },
        Self { finish: EngineBuilder::add_crashes, ..Self::plain("crashing", 16, 50.0) },
        Self { shape: EngineBuilder::act_by_ratio, ..Self::plain("ratios", 16, 15.0) },
        Self {
            shape: EngineBuilder::vary_distributions,
            finish: |builder| builder.bring_optimum_within(15.0),
            ..Self::plain("mature", 96, 90.0)
        },
    ];

    const fn plain(name: &'static str, parameters: usize, loss: f64) -> Self {
        Self { name, parameters, loss, shape: |_| {}, finish: |_| {} }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|landscape| landscape.name == name)
    }

    pub fn engine(&self, seed: u64) -> SimulatedEngine {
        let key = self.name.bytes().fold(seed, |key, byte| key.wrapping_mul(257).wrapping_add(byte.into()));
        let rng = Xoshiro256PlusPlus::seed_from_u64(key);
        let mut builder = EngineBuilder::new(self.parameters, rng);
        (self.shape)(&mut builder);
        builder.solve(self.loss, EngineBuilder::scale_weights);
        (self.finish)(&mut builder);
        for (axis, parameter) in builder.engine.peak.axes.iter_mut().zip(&builder.engine.parameters) {
            axis.optimum = nearest(parameter, axis.optimum);
        }
        builder.engine
    }
}

fn nearest(parameter: &Parameter, value: f64) -> f64 {
    if parameter.kind == Kind::Real { value } else { value.round() }
}

/// An engine under construction.
#[derive(Clone)]
struct EngineBuilder {
    engine: SimulatedEngine,
    rng: Xoshiro256PlusPlus,
}

impl EngineBuilder {
    /// The parameters are integers that start at their scale and range from 0 to twice that. The last quarter have
    /// no effect.
    fn new(count: usize, mut rng: Xoshiro256PlusPlus) -> Self {
        let draw = |index: usize| {
            let scale = (20.0 * 25f64.powf(rng.random())).round();
            let offset = (0.35 * rng.sample::<f64, _>(StandardNormal)).clamp(-0.8, 0.8);
            let weight = if index < count - count / 4 { 100f64.powf(rng.random()) } else { 0.0 };
            let (name, skew) = (format!("P{index}"), rng.random_range(-0.35..0.35));
            (
                Parameter { name, kind: Kind::Integer, start: scale, min: 0.0, max: 2.0 * scale, gains: None },
                Axis { optimum: scale * (1.0 + offset), scale, weight, skew, shape: Shape::Bowl },
            )
        };
        let (parameters, axes) = (0..count).map(draw).unzip();
        let (peak, draw_rate) = (Peak { axes, rotation: Vec::new() }, rng.random_range(0.35..0.6));
        let engine = SimulatedEngine {
            parameters,
            peak,
            lower_peak: None,
            draw_rate,
            opening_bias: None,
            safe_ranges: Vec::new(),
        };
        Self { engine, rng }
    }

    fn each(&mut self, mut change: impl FnMut(usize, &mut Parameter, &mut Axis, &mut Xoshiro256PlusPlus)) {
        for (index, (parameter, axis)) in self.engine.parameters.iter_mut().zip(&mut self.engine.peak.axes).enumerate()
        {
            change(index, parameter, axis, &mut self.rng);
        }
    }

    /// Applies `scale` with the factor, found by bisection, at which the start loses `loss` Elo.
    fn solve(&mut self, loss: f64, scale: fn(&mut Self, f64)) {
        let (mut low, mut high) = (-15f64, 15f64);
        for _ in 0..30 {
            let (middle, mut candidate) = ((low + high) / 2.0, self.clone());
            scale(&mut candidate, middle.exp());
            candidate.each(|_, parameter, axis, _| axis.optimum = nearest(parameter, axis.optimum));
            let too_weak = candidate.engine.loss(&Values::start(&self.engine.parameters)) > loss;
            *if too_weak { &mut high } else { &mut low } = middle;
        }
        scale(self, high.exp());
    }

    fn scale_weights(&mut self, factor: f64) {
        self.each(|_, _, axis, _| axis.weight *= factor);
    }

    fn scale_offsets(&mut self, factor: f64) {
        self.each(|_, parameter, axis, _| axis.optimum = parameter.start + factor * (axis.optimum - parameter.start));
    }

    fn bring_optimum_within(&mut self, loss: f64) {
        self.solve(loss, Self::scale_offsets);
    }

    /// Half of the engines get weights that differ by 10 times, and half get optima that are spread evenly.
    fn vary_distributions(&mut self) {
        let (has_similar_weights, has_even_optima): (bool, bool) = self.rng.random();
        self.each(|_, _, axis, rng| {
            if has_similar_weights {
                axis.weight = axis.weight.sqrt();
            }
            if has_even_optima {
                axis.optimum = axis.scale * rng.random_range(0.4..1.6);
            }
        });
    }

    /// Gives the first two parameters this weight, and optima this many scales above or below their starts.
    fn misplace_two(&mut self, weight: f64, offset: f64) {
        self.each(|index, parameter, axis, rng| {
            if index < 2 {
                (axis.weight, axis.optimum) = (weight, parameter.start + either_sign(rng) * offset * axis.scale);
            }
        });
    }

    fn misplace_two_of_tuned(&mut self) {
        self.bring_optimum_within(2.0);
        self.misplace_two(45.0, 0.5);
    }

    fn start_near_lower_peak(&mut self) {
        self.scale_offsets(0.4);
        self.misplace_two(0.0, 0.0);
    }

    fn add_higher_peak(&mut self) {
        self.misplace_two(300.0, 0.0);
        self.each(|_, _, axis, _| axis.optimum = axis.optimum.round());
        self.engine.lower_peak = Some((self.engine.peak.clone(), 30.0));
        self.misplace_two(300.0, 0.85);
    }

    fn rotate(&mut self) {
        let effective = self.engine.peak.axes.iter().filter(|axis| axis.weight > 0.0).count();
        let Peak { axes, rotation } = &mut self.engine.peak;
        for (index, axis) in axes[..effective].iter_mut().enumerate() {
            axis.weight = 30f64.powf(index as f64 / (effective - 1) as f64);
            let mut row: Vec<f64> = (0..effective).map(|_| self.rng.sample(StandardNormal)).collect();
            for earlier in rotation.iter() {
                let overlap = dot(earlier, &row);
                row.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= overlap * earlier);
            }
            let length = dot(&row, &row).sqrt();
            rotation.push(row.iter().map(|entry| entry / length).collect());
        }
    }

    /// Makes three pairs of parameters whose difference matters thirty times more than their sum.
    fn couple_pairs(&mut self) {
        let Peak { axes, rotation } = &mut self.engine.peak;
        for first in [0, 2, 4] {
            let weight = 10f64.powf(self.rng.random());
            (axes[first].weight, axes[first + 1].weight) = (30.0 * weight, weight);
            for sign in [-1.0, 1.0] {
                let mut row = vec![0.0; 6];
                (row[first], row[first + 1]) = (FRAC_1_SQRT_2, sign * FRAC_1_SQRT_2);
                rotation.push(row);
            }
        }
    }

    fn start_at_zero(&mut self) {
        *self = Self::new(self.rng.random_range(3..=6), self.rng.clone());
        self.each(|_, parameter, axis, rng| {
            axis.scale = (50.0 * 18f64.powf(rng.random())).round();
            (parameter.start, parameter.max, axis.optimum) = (0.0, 1500.0, axis.scale);
        });
    }

    fn widen(&mut self) {
        self.each(|_, parameter, _, _| (parameter.min, parameter.max) = (-10_000.0, 10_000.0));
    }

    fn widen_and_zero_some_starts(&mut self) {
        self.widen();
        self.each(|index, parameter, axis, _| {
            if index % 4 == 0 {
                (parameter.start, axis.optimum) = (0.0, axis.optimum - parameter.start);
            }
        });
    }

    fn move_optimum_off_start(&mut self) {
        self.each(|_, _, axis, rng| axis.optimum = axis.scale * (1.0 + either_sign(rng) * rng.random_range(0.2..0.6)));
    }

    fn coarsen(&mut self) {
        self.each(|index, parameter, axis, rng| {
            parameter.max = rng.random_range(1..8).into();
            parameter.start = (parameter.max * rng.random::<f64>()).round();
            (axis.scale, axis.optimum) = (parameter.max / 2.0, (parameter.max * rng.random::<f64>()).round());
            if index == 0 && axis.optimum == parameter.start {
                axis.optimum = (parameter.start - 1.0).abs();
            }
        });
    }

    fn use_odd_shapes(&mut self) {
        self.each(|index, _, axis, _| axis.shape = [Shape::Wall, Shape::Kink, Shape::Plateau, Shape::Dip][index % 4]);
    }

    fn make_real(&mut self) {
        self.each(|_, parameter, axis, rng| {
            let unit = 10f64.powi(rng.random_range(-8..=4));
            (parameter.kind, parameter.start, parameter.max) =
                (Kind::Real, parameter.start * unit, parameter.max * unit);
            (axis.scale, axis.optimum) = (axis.scale * unit, axis.optimum * unit);
        });
    }

    /// Every fourth parameter crashes the engine some way beyond both its start and its optimum, on one side.
    fn add_crashes(&mut self) {
        let mut safe_ranges = Vec::new();
        self.each(|index, parameter, axis, rng| {
            if index % 4 == 0 {
                let margin = axis.scale * rng.random_range(0.1..0.5);
                let (low, high) =
                    (parameter.start.min(axis.optimum) - margin, parameter.start.max(axis.optimum) + margin);
                safe_ranges.push((index, if rng.random() { low..=parameter.max } else { parameter.min..=high }));
            }
        });
        self.engine.safe_ranges = safe_ranges;
    }

    /// Makes the parameters like a search's margins: fairly well set, acting by ratio, and in arbitrary ranges.
    fn act_by_ratio(&mut self) {
        self.each(|_, parameter, axis, rng| {
            axis.shape = Shape::Ratio;
            axis.optimum = axis.scale * (0.6 * (axis.optimum / axis.scale - 1.0)).exp();
            parameter.min = (axis.scale * rng.random_range(-0.5..0.5f64).max(0.0)).round();
            parameter.max = (axis.scale * 1.7 * 4f64.powf(rng.random())).round();
        });
    }
}

fn either_sign(rng: &mut Xoshiro256PlusPlus) -> f64 {
    if rng.random() { 1.0 } else { -1.0 }
}
