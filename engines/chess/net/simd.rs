//! The net's two inner loops, in AVX2 where the processor has it and in portable code elsewhere.
#![allow(unsafe_code, reason = "SIMD instructions chosen at run time")]

use super::HIDDEN_ONE;

pub const BLOCK_UNITS: usize = 64;

/// The values of as many hidden units as fit the registers at once. It is aligned to a line of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Block<T>(pub [T; BLOCK_UNITS]);

/// Only [`Kernel::fastest`] makes one that uses AVX2, so holding it proves that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Kernel {
    #[cfg(target_arch = "x86_64")]
    avx2: bool,
}

type Blocks = [Block<i16>];

impl Kernel {
    pub fn fastest() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            avx2: is_x86_feature_detected!("avx2"),
        }
    }

    pub fn sum_rows(self, sums: &mut Blocks, start: &Blocks, rows: &Blocks, added: &[u16], removed: &[u16]) {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2.
            return unsafe { avx2::sum_rows(sums, start, rows, added, removed) };
        }
        sum_rows(sums, start, rows, added, removed);
    }

    /// The sum of each weight times the square of its clipped value.
    pub fn activate(self, sums: &Blocks, weights: &Blocks) -> i64 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2.
            return unsafe { avx2::activate(sums, weights) };
        }
        activate(sums, weights)
    }
}

/// Sets `sums` to `start`, with the rows of some inputs added and those of others taken away. It is inlined so that the
/// compiler vectorises it with the caller's instructions.
#[inline(always)]
pub fn sum_rows(sums: &mut Blocks, start: &Blocks, rows: &Blocks, added: &[u16], removed: &[u16]) {
    for (block, (sums, &Block(mut sum))) in sums.iter_mut().zip(start).enumerate() {
        let row = |input: u16| &rows[usize::from(input) * start.len() + block].0;
        for &input in added {
            sum.iter_mut().zip(row(input)).for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight));
        }
        for &input in removed {
            sum.iter_mut().zip(row(input)).for_each(|(sum, &weight)| *sum = sum.wrapping_sub(weight));
        }
        *sums = Block(sum);
    }
}

fn activate(sums: &Blocks, weights: &Blocks) -> i64 {
    let term = |(sum, weight): (i16, i16)| i32::from(sum).clamp(0, HIDDEN_ONE).pow(2) * i32::from(weight);
    let block = |(sums, weights): (&Block<i16>, &Block<i16>)| sums.0.into_iter().zip(weights.0).map(term).sum::<i32>();
    sums.iter().zip(weights).map(block).map(i64::from).sum()
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Blocks, HIDDEN_ONE};

    #[target_feature(enable = "avx2")]
    pub fn sum_rows(sums: &mut Blocks, start: &Blocks, rows: &Blocks, added: &[u16], removed: &[u16]) {
        super::sum_rows(sums, start, rows, added, removed);
    }

    /// Each of the eight lanes has room for the terms of the largest net, though their total may not.
    #[target_feature(enable = "avx2")]
    pub fn activate(sums: &Blocks, weights: &Blocks) -> i64 {
        let (zero, one) = (_mm256_setzero_si256(), _mm256_set1_epi16(HIDDEN_ONE as i16));
        let mut lanes = zero;
        for (sums, weights) in sums.iter().zip(weights) {
            for (sums, weights) in sums.0.as_chunks().0.iter().zip(weights.0.as_chunks().0) {
                let clipped = _mm256_min_epi16(_mm256_max_epi16(load(sums), zero), one);
                // Value times weight fits 16 bits, so that one multiply-add brings in the second factor.
                lanes = _mm256_add_epi32(lanes, _mm256_madd_epi16(_mm256_mullo_epi16(clipped, load(weights)), clipped));
            }
        }
        let (low, high) = (_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
        let four = _mm256_add_epi64(_mm256_cvtepi32_epi64(low), _mm256_cvtepi32_epi64(high));
        let two = _mm_add_epi64(_mm256_castsi256_si128(four), _mm256_extracti128_si256::<1>(four));
        _mm_cvtsi128_si64(two) + _mm_extract_epi64::<1>(two)
    }

    #[target_feature(enable = "avx2")]
    fn load(values: &[i16; 16]) -> __m256i {
        // SAFETY: the array is the 32 bytes that are read, and this load needs no alignment.
        unsafe { _mm256_loadu_si256(values.as_ptr().cast()) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::arbitrary_net;
    use super::super::{MAX_HIDDEN, OUTPUT_LIMIT};
    use super::*;

    #[test]
    fn the_fastest_kernel_equals_the_portable_one() {
        let (net, kernel) = (arbitrary_net(), Kernel::fastest());
        let (mut fast, mut plain) = (net.hidden_bias.clone(), net.hidden_bias.clone());
        for input in 0..700 {
            let (added, removed) = ([input, input + 5], [input + 60]);
            kernel.sum_rows(&mut fast, &net.hidden_bias, &net.input_weights, &added, &removed);
            sum_rows(&mut plain, &net.hidden_bias, &net.input_weights, &added, &removed);
            assert_eq!(fast, plain);
            assert_eq!(kernel.activate(&plain, &net.output_weights[0]), activate(&plain, &net.output_weights[0]));
        }
    }

    #[test]
    fn the_largest_net_does_not_overflow() {
        let [sums, weights] = [i16::MAX, -OUTPUT_LIMIT].map(|it| [Block([it; BLOCK_UNITS]); MAX_HIDDEN / BLOCK_UNITS]);
        let expected = -(MAX_HIDDEN as i64) * 255 * 255 * 127;
        assert_eq!([Kernel::fastest().activate(&sums, &weights), activate(&sums, &weights)], [expected; 2]);
    }
}
