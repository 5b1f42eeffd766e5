//! Crash, Cash Nim, Dreidel, dyadic packings, Go and subset sums.

use anyhow::{Result, ensure};
use oorandom::Rand32;

use crate::measure::{Cost, Scratch, median_run, yardstick};
use crate::report::{Target, report};

/// Times a job against a yardstick, which must give the same answer.
fn compare(what: &str, job: &str, plain: &Cost, target: f64) -> Result<()> {
    let ours = median_run(job, &[], 5)?;
    ours.check_against(plain)?;
    let what = format!("{what} against the yardstick");
    report(&what, plain.cpu / ours.cpu, "×", Target::AtLeast(target));
    Ok(())
}

/// Times a job that no yardstick can do.
fn reach(what: &str, job: &str) -> Result<Cost> {
    let cost = median_run(job, &[], 1)?;
    report(&format!("CPU for {what}"), cost.cpu, " s", Target::None);
    Ok(cost)
}

pub fn crash() -> Result<()> {
    let job = "crash --towers 2 --height 3 --gap";
    compare(
        "two towers of 3 at gap 11",
        &format!("{job} 11"),
        &yardstick("crash", "2 3 11")?,
        5.0,
    )?;
    reach("every gap to 16", &format!("{job} 0..16")).map(drop)
}

pub fn cash_nim() -> Result<()> {
    for (heaps, target) in [("1023,1024,2047", 50.0), ("127,127,127,127", 5.0)] {
        let plain = yardstick("cash_nim", &heaps.replace(',', " "))?;
        compare(heaps, &format!("cash-nim --heaps {heaps}"), &plain, target)?;
    }
    let cost = reach("three heaps below 2^17", "cash-nim --heaps 131071,131071,131071")?;
    report("its peak memory", cost.peak_mb, " MB", Target::Under(1000.0));
    Ok(())
}

pub fn dreidel() -> Result<()> {
    for (until, version, players, dollars, target) in
        [("last", 1, 4, 13, 5.0), ("ruin", 2, 2, 130, 50.0)]
    {
        let plain = yardstick("dreidel", &format!("{version} {players} {dollars}"))?;
        let job = format!("dreidel --players {players} --dollars {dollars} --until {until}");
        compare(&format!("{players} with {dollars} until {until}"), &job, &plain, target)?;
    }
    reach("2 with 1,000", "dreidel --dollars 1000")?;
    reach("the fraction for 2 with 20", "dreidel --dollars 20 --exact").map(drop)
}

pub fn dyadic() -> Result<()> {
    let job = "dyadic --dimensions 4 --order 4";
    compare("order 4 in four dimensions", job, &yardstick("dyadic", "4 4")?, 8.0)?;
    reach("order 5 in three", "dyadic --dimensions 3 --order 5").map(drop)
}

pub fn go() -> Result<()> {
    for (rows, cols) in [(2, 3), (1, 7), (1, 8), (1, 9)] {
        reach(&format!("{rows}×{cols}"), &format!("go --rows {rows} --cols {cols}"))?;
    }
    Ok(())
}

pub fn subset_sums() -> Result<()> {
    let (scratch, mut luck, mut slowest) = (Scratch::new()?, Rand32::new(0), 0.0_f64);
    for set in 0..300 {
        let mut number = || match set % 3 {
            0 => luck.rand_range(1..1000).to_string(),
            1 => format!("{}/{}", luck.rand_range(1..1_000_000), luck.rand_range(1..100)),
            _ => format!("sqrt({})", luck.rand_range(1..1000)),
        };
        let numbers = [(); 4].map(|()| number()).join(",");
        let cost = scratch.run(&format!("solve subset-sums {numbers}"))?;
        ensure!(!cost.rows[0]["least_size"].is_empty(), "{numbers} is unresolved");
        slowest = slowest.max(cost.cpu);
    }
    report("CPU for the slowest of 300 sets of four", slowest, " s", Target::Under(1.0));
    let primes = (2..72).filter(|n| (2..*n).all(|factor| n % factor > 0));
    let roots = Vec::from_iter(primes.map(|prime| format!("sqrt({prime})")));
    let cost = scratch.run(&format!("solve subset-sums {}", roots.join(",")))?;
    report("CPU for a cover of the roots of twenty primes", cost.cpu, " s", Target::None);
    Ok(())
}
