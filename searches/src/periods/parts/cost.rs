//! What long periods cost. They cannot be foreseen one by one, but their sums grow steadily.

/// For a symmetric set in a vector lane with AVX-512, and for a set that is played by itself.
pub const SECONDS_PER_HEAP_IN_LANES: f64 = 4e-11;
pub const SECONDS_PER_HEAP_ALONE: f64 = 5e-10;

/// About how many heaps the symmetric sets of five moves with this largest move play in all. Their
/// periods are the longest, so they take most of the time of any space that has them. This is a fit to
/// the sums for max S from 60 to 100.
pub fn five_move_heaps(max_move: u32, max_steps: u64) -> f64 {
    let sets = (f64::from(max_move) / 2.0).powi(2) / 2.0;
    let mean = (0.3 * f64::from(max_move) - 1.75).exp2();
    // A bound cuts the longer half of the periods first.
    sets * mean.min(max_steps as f64 / 2.0)
}
