//! `--dry-run`.

use anyhow::Result;
use nimgrid_client::Request;

use crate::exit::note;
use crate::output::{Field, Format, print_record};

/// Prints what a job would cost from nothing. `threads` are this machine's, if it would run here.
pub fn print(request: &Request, threads: Option<u32>, format: Format) -> Result<()> {
    let (total, items) = (request.total, request.search.items());
    let seconds = request.forecast()?;
    if seconds.is_none() {
        note!(
            "the cost is unknown: it rests on results that cannot be foreseen, or sampled quickly"
        );
    }
    let unknown = |name| Field::seconds(name, None).shown_as("unknown".into());
    let fields = vec![
        Field::new("search", &*request.spec.search),
        Field::new("description", request.search.describe()),
        Field::new("parameters", &*request.spec.parameters),
        Field::new("parts", request.search.parts().len()),
        Field::new("size", total.size).shown_as(format!("{} {items}", total.size)),
        seconds.map_or_else(|| unknown("cpu_seconds"), |_| Field::seconds("cpu_seconds", seconds)),
        Field::new("threads", threads),
        Field::seconds(
            "wall_seconds",
            seconds.zip(threads).map(|(seconds, threads)| seconds / f64::from(threads)),
        ),
        Field::bytes("memory", total.memory),
        Field::bytes("least_memory", total.least_memory),
        Field::bytes("disk", total.disk),
    ];
    print_record(format, fields)
}
