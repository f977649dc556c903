//! The Adam optimiser (Kingma and Ba, 2015), with a rate that falls to zero along half a cosine wave.

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
/// This keeps a gradient that is always zero from dividing by zero, and the running means from turning subnormal.
const EPSILON: f32 = 1e-12;

pub struct Adam {
    mean: Vec<f32>,
    mean_square: Vec<f32>,
    peak_rate: f32,
    step: u64,
    steps: u64,
}

impl Adam {
    /// The rate is about how far one step moves a value.
    pub fn new(values: usize, peak_rate: f32, steps: u64) -> Self {
        Self { mean: vec![0.0; values], mean_square: vec![0.0; values], peak_rate, step: 0, steps }
    }

    pub fn rate(&self) -> f32 {
        let progress = (self.step as f32 / self.steps as f32).min(1.0);
        self.peak_rate * (1.0 + (std::f32::consts::PI * progress).cos()) / 2.0
    }

    /// It is inlined so that the compiler vectorises it with the caller's instructions.
    #[inline(always)]
    pub fn update(&mut self, values: &mut [f32], gradient: &[f32]) {
        let step = (self.step + 1) as f32;
        let rate = self.rate() * (1.0 - SQUARE_DECAY.powf(step)).sqrt() / (1.0 - MEAN_DECAY.powf(step));
        let moments = self.mean.iter_mut().zip(&mut self.mean_square);
        for ((value, &slope), (mean, mean_square)) in values.iter_mut().zip(gradient).zip(moments) {
            *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope + EPSILON * EPSILON;
            *mean_square = SQUARE_DECAY * *mean_square + (1.0 - SQUARE_DECAY) * slope * slope + EPSILON * EPSILON;
            *value -= rate * *mean / mean_square.sqrt();
        }
        self.step += 1;
    }
}
