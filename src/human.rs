//! Numbers for people to read.

/// `950`, `12.5M`, `3.40e18`.
pub fn count(count: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match units.iter().find(|(size, _)| count >= *size) {
        _ if count >= 1e15 => format!("{count:.2e}"),
        Some((size, unit)) => format!("{:.1}{unit}", count / size),
        None if count >= 10.0 => format!("{count:.0}"),
        None => format!("{count:.2}"),
    }
}

/// `0.25s`, `3m 05s`, `2d 04h`, `31 years`.
pub fn time(seconds: f64) -> String {
    const YEAR: f64 = 365.25 * 86_400.0;
    let whole = seconds.round() as u64;
    match whole {
        0..10 => format!("{seconds:.2}s"),
        10..60 => format!("{whole}s"),
        60..3600 => format!("{}m {:02}s", whole / 60, whole % 60),
        3600..86_400 => format!("{}h {:02}m", whole / 3600, whole / 60 % 60),
        _ if seconds < 10.0 * YEAR => format!("{}d {:02}h", whole / 86_400, whole / 3600 % 24),
        _ => format!("{} years", count(seconds / YEAR)),
    }
}

/// Rounded down, so that only what is finished shows 100%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        assert_eq!([0.5, 950.0, 12.5e6, 3.4e18].map(count), ["0.50", "950", "12.5M", "3.40e18"]);
        let times = [0.25, 59.6, 185.0, 7260.0, 187_200.0, 1e9].map(time);
        assert_eq!(times, ["0.25s", "1m 00s", "3m 05s", "2h 01m", "2d 04h", "32 years"]);
        assert_eq!([0.0, 0.99999, 1.0].map(percent), ["0.0%", "99.9%", "100.0%"]);
    }
}
