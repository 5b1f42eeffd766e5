//! Large counts as users type them.

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CountError {
    #[error("write a whole number from 0 to 2^64 - 1, as in 5000, 2.5e3 or 10^18")]
    Malformed,
    #[error("it is at most {}", u32::MAX)]
    TooLarge,
}

/// Reads a number of heaps or steps, exactly.
pub fn count(text: &str) -> Result<u64, CountError> {
    let text = text.trim().replace('_', "").replace("**", "^");
    let read = || match (text.split_once('^'), text.split_once(['e', 'E'])) {
        (Some((base, exponent)), _) => {
            base.parse::<u64>().ok()?.checked_pow(exponent.parse().ok()?)
        }
        (_, Some((factor, exponent))) => {
            let (whole, fraction) = factor.split_once('.').unwrap_or((factor, ""));
            let fraction = fraction.trim_end_matches('0');
            let zeros =
                exponent.parse::<u32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
            10_u64.checked_pow(zeros)?.checked_mul([whole, fraction].concat().parse().ok()?)
        }
        _ => text.parse().ok(),
    };
    read().ok_or(CountError::Malformed)
}

/// A [`count`] below 2^32.
pub fn small_count(text: &str) -> Result<u32, CountError> {
    count(text)?.try_into().map_err(|_| CountError::TooLarge)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_read() {
        for text in ["2500", " 2_500", "25e2", "2.5e3", "2.50000E+03", "50^2", "50**2"] {
            assert_eq!(count(text), Ok(2500), "{text}");
        }
        assert_eq!(count("1.000000000000000001e18"), Ok(10_u64.pow(18) + 1));
    }

    #[test]
    fn nothing_is_rounded_or_wrapped() {
        for text in ["", "e3", ".e3", "-1", "2.5", "2.55e1", "1e-1", "2e19", "2^64", "2,500"] {
            assert_eq!(count(text), Err(CountError::Malformed), "{text}");
        }
    }
}
