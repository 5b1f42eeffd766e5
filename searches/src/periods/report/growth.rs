//! How the records grow with max S, or periods with a parameter: least-squares lines through
//! log2(period).

use nimgrid_shared::{Row, Table, Value, row};

/// A largest move or a parameter's value, from 1, and the longest period for it.
pub type Record = (u32, u64);

/// Any two points fit both models exactly.
const FEWEST_RECORDS: usize = 3;

pub const GROWTH: [(&str, &str); 8] = [
    ("model", "exponential or polynomial"),
    ("formula", "the fitted period, in m for max S or in the parameter of --along"),
    ("c", "the exponential's c, in 2^(c * m)"),
    ("degree", "the polynomial's d, in m^d"),
    ("records", "how many records were fitted"),
    ("rms_residual", "the root mean square of the residuals, in log2(period)"),
    ("max_residual", "the largest residual in size"),
    ("better", "yes for the model with the smaller rms_residual"),
];
pub const RESIDUALS: [(&str, &str); 4] = [
    ("max_move", "the largest move, max S"),
    ("period", "the longest period"),
    ("exponential_residual", "log2(period / the fitted exponential)"),
    ("polynomial_residual", "log2(period / the fitted polynomial)"),
];

/// With a parameter to go `along`, each row ends with the parameters that it is about.
pub fn tables(parameters: &[String], along: Option<usize>) -> [Table; 2] {
    let all = parameters
        .iter()
        .filter(|_| along.is_some())
        .map(|name| (&**name, "a parameter of the family"));
    let others = all
        .clone()
        .enumerate()
        .filter(|(place, _)| Some(*place) != along)
        .map(|(_, column)| column);
    let (growth, residuals) = (GROWTH.into_iter().chain(others), RESIDUALS.into_iter().chain(all));
    [
        Table::new("growth", &Vec::from_iter(growth)),
        Table::new("residuals", &Vec::from_iter(residuals)),
    ]
}

/// log2(period) ≈ intercept + slope · x.
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    residuals: Vec<f64>,
}

impl Line {
    fn fit(records: &[Record], x: fn(f64) -> f64) -> Self {
        let points = || records.iter().map(|&(m, period)| (x(m.into()), (period as f64).log2()));
        let mean = |term: &dyn Fn((f64, f64)) -> f64| {
            points().map(term).sum::<f64>() / records.len() as f64
        };
        let (mean_x, mean_y) = (mean(&|(x, _)| x), mean(&|(_, y)| y));
        let slope =
            mean(&|(x, y)| (x - mean_x) * (y - mean_y)) / mean(&|(x, _)| (x - mean_x).powi(2));
        let intercept = mean_y - slope * mean_x;
        Self {
            slope,
            intercept,
            residuals: points().map(|(x, y)| y - intercept - slope * x).collect(),
        }
    }

    fn rms(&self) -> f64 {
        (self.residuals.iter().map(|r| r * r).sum::<f64>() / self.residuals.len() as f64).sqrt()
    }

    /// The cells from `records` on.
    fn quality(&self, rival: &Self) -> Row {
        let largest = self.residuals.iter().fold(0.0, |largest, r| r.abs().max(largest));
        let better = if self.rms() < rival.rms() { "yes" } else { "no" };
        row![self.residuals.len(), rounded(self.rms()), rounded(largest), better]
    }
}

/// The exponential and the polynomial, if there are enough records.
pub fn fits(records: &[Record]) -> Option<[Line; 2]> {
    (records.len() >= FEWEST_RECORDS)
        .then(|| [Line::fit(records, |m| m), Line::fit(records, f64::log2)])
}

fn rounded(value: f64) -> Value {
    Value::rounded(value, 4)
}

/// `m` is what the formulas call their variable.
pub fn growth_rows(records: &[Record], m: &str) -> Vec<Row> {
    let Some([exponential, polynomial]) = fits(records) else { return Vec::new() };
    let (c, degree) = (exponential.slope, polynomial.slope);
    let [a, b] = [&exponential, &polynomial].map(|line| format!("{:.3e}", line.intercept.exp2()));
    let models = [
        row!["exponential", format!("{a} * 2^({c:.4} * {m})"), rounded(c), Value::Null],
        row!["polynomial", format!("{b} * {m}^{degree:.4}"), Value::Null, rounded(degree)],
    ];
    let qualities = [exponential.quality(&polynomial), polynomial.quality(&exponential)];
    models.into_iter().zip(qualities).map(|(model, quality)| [model, quality].concat()).collect()
}

pub fn residual_rows(records: &[Record]) -> Vec<Row> {
    let Some([exponential, polynomial]) = fits(records) else { return Vec::new() };
    let residuals = exponential.residuals.into_iter().zip(polynomial.residuals);
    let rows = records.iter().zip(residuals);
    rows.map(|(&(m, period), (e, p))| row![m, period, rounded(e), rounded(p)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(period: fn(u32) -> u64) -> Vec<String> {
        let records: Vec<Record> = (1..=9).map(|m| (2 * m, period(2 * m))).collect();
        let rows = growth_rows(&records, "m");
        rows.iter().map(|row| row.iter().map(|cell| format!("{cell};")).collect()).collect()
    }

    #[test]
    fn each_model_is_recognised() {
        let exponential = fitted(|m| 3 << (m / 2));
        assert_eq!(exponential[0], "exponential;3.000e0 * 2^(0.5000 * m);0.5;;9;0;0;yes;");
        assert!(exponential[1].ends_with(";no;"));
        let cubic = fitted(|m| 5 * u64::from(m).pow(3));
        assert_eq!(cubic[1], "polynomial;5.000e0 * m^3.0000;;3;9;0;0;yes;");
    }

    #[test]
    fn residuals_are_in_doublings() {
        let rows = residual_rows(&[(1, 2), (2, 32), (3, 8)]);
        let exponential: Vec<String> = rows.iter().map(|row| row[2].to_string()).collect();
        assert_eq!(exponential, ["-1", "2", "-1"]);
        assert!(residual_rows(&[(1, 2), (2, 32)]).is_empty());
    }
}
