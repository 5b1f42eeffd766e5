//! Weights as people write them, read exactly.

use num_rational::Ratio;

pub type Fraction = Ratio<i128>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotAWeight {
    Malformed,
    /// It needs more than 128 bits.
    TooLong,
}

/// Reads `-3`, `0.25`, `1e6` or `5/4`.
pub fn weight(text: &str) -> Result<Fraction, NotAWeight> {
    if let Ok(whole) = text.parse::<i64>() {
        return Ok(i128::from(whole).into());
    }
    let text = text.trim().replace(['\u{2212}', '\u{2013}'], "-");
    let Some((above, below)) = text.split_once('/') else { return decimal(&text) };
    match (decimal(above.trim())?, decimal(below.trim())?) {
        (above, below) if above.is_integer() && below.is_integer() && *below.numer() > 0 => {
            Ok(Ratio::new(*above.numer(), *below.numer()))
        }
        _ => Err(NotAWeight::Malformed),
    }
}

fn decimal(text: &str) -> Result<Fraction, NotAWeight> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| NotAWeight::Malformed)?;
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NotAWeight::Malformed);
    }
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0.into());
    }
    let places = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    let exact = || {
        let size: i128 = significant.parse().ok()?;
        let signed = if mantissa.starts_with('-') { -size } else { size };
        let power = 10_i128.checked_pow(places.unsigned_abs().try_into().ok()?)?;
        Some(if places < 0 { Ratio::new(signed, power) } else { signed.checked_mul(power)?.into() })
    };
    exact().ok_or(NotAWeight::TooLong)
}

/// Whether a cell holds a number, however long, with a decimal point or comma.
pub fn is_number(cell: &str) -> bool {
    let read = if cell.contains(',') { weight(&cell.replace(',', ".")) } else { weight(cell) };
    read != Err(NotAWeight::Malformed)
}
