use burn::tensor::{DType, Device, Int, Tensor, TensorData};

/// The multipliers of [`Noise::bits`].
const MIX: [u32; 3] = [0x9E37_79B1, 0x21F0_AAAD, 0x735A_2D97];

/// A stream of random numbers, each a hash of the stream's key and its own position.
///
/// Any thread can compute any part, so dropout needs no stored mask and no shared generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise(u64);

impl Noise {
    /// The stream of a seed.
    pub fn new(seed: u64) -> Self {
        Self(0).branch(seed)
    }

    /// An unrelated stream for each `label`. The mixing function is SplitMix64's.
    #[must_use]
    pub fn branch(self, label: u64) -> Self {
        let mut key =
            self.0.wrapping_add(label.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        key = (key ^ (key >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        key = (key ^ (key >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(key ^ (key >> 31))
    }

    /// A stream that no earlier or later call returns.
    pub fn fresh(&mut self) -> Self {
        let fresh = self.branch(1);
        *self = self.branch(0);
        fresh
    }

    /// 32 random bits, from 32-bit arithmetic so that loops over `position` vectorise.
    #[inline(always)]
    pub(crate) fn bits(self, position: u32) -> u32 {
        let mut bits = position.wrapping_mul(MIX[0]).wrapping_add(self.0 as u32);
        bits = (bits ^ (bits >> 16)).wrapping_mul(MIX[1]) ^ (self.0 >> 32) as u32;
        (bits ^ (bits >> 15)).wrapping_mul(MIX[2])
    }

    /// [`Noise::bits`] at each position of a matrix, worked out on `device`.
    pub(crate) fn bits_on(self, [rows, width]: [usize; 2], device: &Device) -> Tensor<2, Int> {
        let steps = |shape: [usize; 2], step: usize, start: u32| {
            let value = |at| ((at * step) as u32).wrapping_mul(MIX[0]).wrapping_add(start);
            let values: Vec<u32> = (0..shape[0] * shape[1]).map(value).collect();
            Tensor::<2, Int>::from_data(TensorData::new(values, shape), (device, DType::U32))
        };
        let mix = |bits: Tensor<2, Int>, shift: u32, factor: u32| {
            bits.clone().bitwise_xor(bits.bitwise_right_shift_scalar(shift)).mul_scalar(factor)
        };
        let bits = steps([rows, 1], width, 0) + steps([1, width], 1, self.0 as u32);
        mix(mix(bits, 16, MIX[1]).bitwise_xor_scalar((self.0 >> 32) as u32), 15, MIX[2])
    }

    /// Uniform numbers strictly between 0 and 1.
    pub fn uniform(self) -> impl Iterator<Item = f32> {
        (0..).map(move |position| ((self.bits(position) >> 9) as f32 + 0.5) / (1 << 23) as f32)
    }

    /// Standard logistic numbers: the difference of two Gumbel draws.
    pub fn logistic(self) -> impl Iterator<Item = f32> {
        self.uniform().map(|draw| (draw / (1.0 - draw)).ln())
    }

    /// Standard normal numbers, by the Box–Muller transform.
    pub fn normal(self) -> impl Iterator<Item = f32> {
        let draws = self.branch(0).uniform().zip(self.branch(1).uniform());
        draws.map(|(radius, turn)| {
            (-2.0 * radius.ln()).sqrt() * (std::f32::consts::TAU * turn).cos()
        })
    }

    /// One number below `count`.
    pub fn below(self, count: usize) -> usize {
        (self.0 % count as u64) as usize
    }

    /// The numbers below `count`, in random order.
    pub fn permutation(self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        for last in 1..count {
            order.swap(last, self.branch(last as u64).below(last + 1));
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn correlation(a: &[f32], b: &[f32]) -> f32 {
        12.0 * a.iter().zip(b).map(|(a, b)| (a - 0.5) * (b - 0.5)).sum::<f32>() / a.len() as f32
    }

    #[test]
    fn draws_are_uniform_and_unrelated_across_positions_and_streams() {
        let mut noise = Noise::new(0);
        let draws: [Vec<f32>; 2] =
            [(); 2].map(|()| noise.fresh().uniform().take(1 << 18).collect());
        let share = draws[0].iter().filter(|&&draw| draw < 0.3).count() as f32 / (1 << 18) as f32;
        assert!((share - 0.3).abs() < 0.004, "{share}");
        assert!(correlation(&draws[0], &draws[1]).abs() < 0.008);
        for lag in [1, 2, 32, 64, 128, 4096] {
            assert!(correlation(&draws[0][lag..], &draws[0]).abs() < 0.008, "lag {lag}");
        }
    }
}
