//! The record periods on a logarithmic scale, with the curves fitted to them.

use nimgrid_shared::Search;
use nimgrid_shared::figure::{Chart, Drawing, Figure, Series, Tone};

use super::Periods;
use super::growth::{self, Line, Record};

const CURVE_STEPS: u32 = 100;

pub fn records(job: &Periods, records: &[Record]) -> Option<Figure> {
    let (first, last) = (f64::from(records.first()?.0), f64::from(records.last()?.0));
    let curve = |tone, line: &Line, scale: fn(f64) -> f64| {
        let along = |step| first + (last - first) * f64::from(step) / f64::from(CURVE_STEPS);
        let point = |m| (m, (line.intercept + line.slope * scale(m)).exp2());
        Series { tone, is_curve: true, points: (0..=CURVE_STEPS).map(along).map(point).collect() }
    };
    // An exploration's periods are only lower bounds, so nothing is fitted to them.
    let is_complete = job.explore.is_none();
    let found = if is_complete { "longest period" } else { "longest period found" };
    let (mut series, mut legend) = (Vec::new(), vec![(Tone::First, found.to_owned())]);
    if let Some([exponential, polynomial]) = growth::fits(records).filter(|_| is_complete) {
        series.push(curve(Tone::Muted, &polynomial, f64::log2));
        series.push(curve(Tone::Second, &exponential, |m| m));
        legend.push((Tone::Second, format!("exponential fit: c = {:.4}", exponential.slope)));
        legend.push((Tone::Muted, format!("polynomial fit: d = {:.4}", polynomial.slope)));
    }
    let fitted = match series.is_empty() {
        true => "",
        false => "Least-squares fits of a·2^(c·m) and b·m^d, on the logarithmic scale. ",
    };
    let points = records.iter().map(|&(m, period)| (m.into(), period as f64)).collect();
    series.push(Series { tone: Tone::First, is_curve: false, points });
    Some(Figure {
        title: "Record periods of subtraction games".into(),
        drawing: Drawing::Chart(Chart {
            x_label: "largest move, m".into(),
            y_label: "period".into(),
            is_logarithmic: true,
            series,
        }),
        legend,
        note: format!("{fitted}Search: {}", job.describe()),
    })
}
