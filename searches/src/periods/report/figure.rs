//! The record periods on a logarithmic scale, with the curves fitted to them.

use nimgrid_shared::figure::{Chart, Drawing, Figure, Series, Tone};

use super::growth::{self, Line, Record};

const CURVE_STEPS: u32 = 200;

/// An exploration's periods are only lower bounds, so it is not complete and nothing is fitted.
pub fn records(records: &[Record], is_complete: bool, flags: &str) -> Option<Figure> {
    let (first, last) = (f64::from(records.first()?.0), f64::from(records.last()?.0));
    let curve = |tone, line: &Line, scale: fn(f64) -> f64| {
        let along = |step| first + (last - first) * f64::from(step) / f64::from(CURVE_STEPS);
        let point = |m| (m, (line.intercept + line.slope * scale(m)).exp2());
        Series { tone, is_curve: true, points: (0..=CURVE_STEPS).map(along).map(point).collect() }
    };
    let found = if is_complete { "longest period" } else { "longest period found" };
    let (mut series, mut legend) = (Vec::new(), vec![(Tone::First, found.to_owned())]);
    if let Some([exponential, polynomial]) = growth::fits(records).filter(|_| is_complete) {
        series.push(curve(Tone::Muted, &polynomial, f64::log2));
        series.push(curve(Tone::Second, &exponential, |m| m));
        let [(a, c), (b, d)] = [exponential, polynomial].map(|line| (factor(&line), line.slope));
        legend.push((Tone::Second, format!("{a} · 2^{{{c:.4} m}}")));
        legend.push((Tone::Muted, format!("{b} · m^{{{d:.4}}}")));
    }
    let fitted = match series.is_empty() {
        true => "",
        false => "The curves are least-squares fits to log(period). ",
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
        note: format!("{fitted}Search: {flags}"),
    })
}

/// The constant in front of a fitted formula, to three figures.
fn factor(line: &Line) -> String {
    match line.intercept.exp2() {
        factor @ 0.001..1000.0 => format!("{factor:.*}", (2.0 - factor.log10().floor()) as usize),
        factor => format!("{factor:.2e}"),
    }
}
