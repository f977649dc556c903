//! What every method knows of its tune: the parameters, the seed and how much of the budget is spent.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::Parameter;
use super::normalizer::ScoreNormalizer;

/// All counts are in pairs.
#[derive(Default)]
pub(super) struct TuneContext {
    pub parameters: Vec<Parameter>,
    pub seed: u64,
    pub budget: u64,
    /// The most pairs that may be in flight.
    pub window: u64,
    pub issued: u64,
    pub counted: u64,
    /// The pairs that had been counted when the method last ended a generation.
    pub generation_began: u64,
    pub normalizer: ScoreNormalizer,
}

impl TuneContext {
    /// The pairs that may still be handed out.
    pub fn pairs_left(&self) -> u64 {
        self.budget.saturating_sub(self.issued)
    }

    pub fn is_budget_spent(&self) -> bool {
        self.counted >= self.budget.max(self.issued)
    }

    /// The random stream for the next proposal.
    pub fn proposal_rng(&self) -> ChaCha8Rng {
        self.rng(2 * self.issued)
    }

    /// The random stream for whatever is decided on the latest result.
    pub fn decision_rng(&self) -> ChaCha8Rng {
        self.rng(2 * self.counted + 1)
    }

    fn rng(&self, stream: u64) -> ChaCha8Rng {
        // The tag keeps these streams apart from others that a run derives from the same seed.
        let mut key = *b"........ mutations of the tuner.";
        key[..8].copy_from_slice(&self.seed.to_le_bytes());
        let mut rng = ChaCha8Rng::from_seed(key);
        rng.set_stream(stream);
        rng
    }
}
