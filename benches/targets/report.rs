//! Printing a figure beside its target.

pub enum Target {
    AtLeast(f64),
    Under(f64),
    None,
}

pub fn report(what: &str, value: f64, unit: &str, target: Target) {
    let verdict = |is_met: bool| if is_met { "met" } else { "MISSED" };
    let target = match target {
        Target::AtLeast(bound) => format!("at least {bound}{unit}: {}", verdict(value >= bound)),
        Target::Under(bound) => format!("under {bound}{unit}: {}", verdict(value < bound)),
        Target::None => String::new(),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    println!("  {what:<58} {:>12}  {target}", format!("{value:.decimals$}{unit}"));
}
