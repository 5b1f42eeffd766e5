//! Choosing the range of an axis, and its ticks.

use super::canvas::raised;

/// About how many numbered ticks an axis has.
const TICKS: f64 = 8.0;

pub struct Axis {
    /// On a logarithmic axis, the powers of ten at its ends.
    low: f64,
    high: f64,
    is_logarithmic: bool,
    /// Each with its label in SVG, which is empty for a minor one.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis a little wider than `values`, with ticks no closer than `least_step`. It does not go
    /// below zero unless they do or `is_padded`.
    pub fn linear(values: impl Iterator<Item = f64>, least_step: f64, is_padded: bool) -> Self {
        let (least, most) = range(values);
        let spread = if most > least { most - least } else { 1.0 };
        let low = if least == 0.0 && !is_padded { 0.0 } else { least - 0.04 * spread };
        let high = most + 0.04 * spread;
        let step = round_step((spread / TICKS).max(least_step));
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        let ticks = multiples.map(|n| n as f64 * step).map(|at| (at, format!("{at:.decimals$}")));
        Self { low, high, is_logarithmic: false, ticks: ticks.collect() }
    }

    /// An axis from a power of ten to a little above positive `values`.
    pub fn logarithmic(values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = range(values.map(f64::log10));
        let low = (least - 0.02).floor();
        let high = (most + 0.04 * (most - low)).max(low + 1.0);
        let every = ((high - low) / TICKS).ceil() as i32;
        let mut ticks = Vec::new();
        for power in low as i32..=high as i32 {
            let label = (power % every == 0).then(|| raised("10", &power.to_string()));
            ticks.push((10_f64.powi(power), label.unwrap_or_default()));
            let minor = (2..10).map(|factor| f64::from(factor) * 10_f64.powi(power));
            let minor = minor.filter(|at| every == 1 && at.log10() <= high);
            ticks.extend(minor.map(|at| (at, String::new())));
        }
        Self { low, high, is_logarithmic: true, ticks }
    }

    /// How far along the axis a value is, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let value = if self.is_logarithmic { value.log10() } else { value };
        (value - self.low) / (self.high - self.low)
    }

    /// The letters in its longest label.
    pub fn label_length(&self) -> usize {
        let lengths = self.ticks.iter().map(|(_, label)| label.len());
        if self.is_logarithmic { 4 } else { lengths.max().unwrap_or(0) }
    }
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
    ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `step`.
pub fn round_step(step: f64) -> f64 {
    let unit = 10_f64.powf(step.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|n| n * unit)
        .into_iter()
        .find(|&round| round >= step)
        .unwrap_or(10.0 * unit)
}
