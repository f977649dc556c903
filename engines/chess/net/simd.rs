//! The net's two inner loops, in AVX2 where the processor has it and in scalar code elsewhere.
#![allow(unsafe_code, reason = "SIMD instructions chosen at run time")]

use super::{HIDDEN_ONE, Row};
use crate::engines::chess::board::Change;

/// Only [`Kernel::fastest`] makes one that uses AVX2, so holding it proves that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Kernel {
    #[cfg(target_arch = "x86_64")]
    avx2: bool,
}

impl Kernel {
    pub fn fastest() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            avx2: is_x86_feature_detected!("avx2"),
        }
    }

    /// Adds a row to the sums, or takes it away.
    pub fn apply(self, sums: &mut Row, change: Change, row: &Row) {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2.
            return unsafe { avx2::apply(sums, change, row) };
        }
        scalar::apply(sums, change, row);
    }

    /// The sum of each weight times the square of its clipped value.
    pub fn activate(self, sums: &Row, weights: &Row) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2.
            return unsafe { avx2::activate(sums, weights) };
        }
        scalar::activate(sums, weights)
    }
}

mod scalar {
    use super::{Change, HIDDEN_ONE, Row};

    #[inline(always)]
    pub fn apply(sums: &mut Row, change: Change, row: &Row) {
        let pairs = sums.iter_mut().zip(row);
        match change {
            Change::Add => pairs.for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight)),
            Change::Remove => pairs.for_each(|(sum, &weight)| *sum = sum.wrapping_sub(weight)),
        }
    }

    pub fn activate(sums: &Row, weights: &Row) -> i32 {
        let term = |(&sum, &weight)| i32::from(sum).clamp(0, HIDDEN_ONE).pow(2) * i32::from(weight);
        sums.iter().zip(weights).map(term).sum()
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Change, HIDDEN_ONE, Row};

    /// The compiler vectorises the scalar loop once it may use the wide registers.
    #[target_feature(enable = "avx2")]
    pub fn apply(sums: &mut Row, change: Change, row: &Row) {
        super::scalar::apply(sums, change, row);
    }

    #[target_feature(enable = "avx2")]
    pub fn activate(sums: &Row, weights: &Row) -> i32 {
        let (zero, one) = (_mm256_setzero_si256(), _mm256_set1_epi16(HIDDEN_ONE as i16));
        let mut total = zero;
        for (sums, weights) in sums.as_chunks().0.iter().zip(weights.as_chunks().0) {
            let clipped = _mm256_min_epi16(_mm256_max_epi16(load(sums), zero), one);
            // Value times weight fits 16 bits, so that one multiply-add brings in the second factor.
            total = _mm256_add_epi32(total, _mm256_madd_epi16(_mm256_mullo_epi16(clipped, load(weights)), clipped));
        }
        let four = _mm_add_epi32(_mm256_castsi256_si128(total), _mm256_extracti128_si256::<1>(total));
        let two = _mm_hadd_epi32(four, four);
        _mm_cvtsi128_si32(_mm_hadd_epi32(two, two))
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
    use super::super::{HIDDEN, OUTPUT_LIMIT};
    use super::*;

    #[test]
    fn the_fastest_kernel_equals_the_scalar_one() {
        let (net, kernel) = (arbitrary_net(), Kernel::fastest());
        let (mut fast, mut plain) = (net.hidden_bias, net.hidden_bias);
        for (index, row) in net.input_weights.iter().enumerate() {
            let change = if index % 2 == 0 { Change::Add } else { Change::Remove };
            kernel.apply(&mut fast, change, row);
            scalar::apply(&mut plain, change, row);
            assert_eq!(fast, plain);
            for sums in [row, &plain, &[i16::MAX; HIDDEN]] {
                for weights in [&net.output_weights[0], &[-OUTPUT_LIMIT; HIDDEN]] {
                    assert_eq!(kernel.activate(sums, weights), scalar::activate(sums, weights));
                }
            }
        }
    }
}
