//! `plot`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use nimgrid_client::Client;
use nimgrid_proto::v1;

use crate::args::JobName;
use crate::exit::{BadInput, note};
use crate::output::Destination;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid plot hunt
  nimgrid plot hunt --output paper/records.svg")]
pub struct PlotArgs {
    #[command(flatten)]
    of: JobName,
    /// The SVG file to write [default: stdout, or JOB.svg if that is a terminal]
    #[arg(long, short, value_name = "FILE", value_parser = svg_file)]
    output: Option<PathBuf>,
}

pub async fn plot(args: PlotArgs, client: &mut Client) -> Result<()> {
    let job = client.job(&args.of.job).await?.name;
    let request = v1::JobRequest { job: job.clone() };
    let drawn = client.call(async |to| Ok(to.queries().plot(request.clone()).await?));
    let v1::PlotResponse { svg, partial } = drawn.await?.into_inner();
    let named = || PathBuf::from(format!("{}.svg", job.replace('/', "_")));
    let unasked = (args.output.is_none() && Destination::stdout().is_terminal()).then(named);
    let file = args.output.as_deref().or(unasked.as_deref());
    let mut out = file.map_or_else(|| Ok(Destination::stdout()), Destination::file)?;
    out.write_all(svg.as_bytes())?;
    out.finish()?;
    if let Some(file) = unasked {
        note!("wrote {}", file.display());
    }
    if partial {
        note!("note: {job} is unfinished, so the plot covers only its finished parts");
    }
    Ok(())
}

fn svg_file(text: &str) -> Result<PathBuf, BadInput> {
    let path = PathBuf::from(text);
    let is = |kind: &&str| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(kind));
    match ["pdf", "png", "eps", "jpg"].into_iter().find(is) {
        Some(kind) => Err(BadInput(format!(
            "plots are SVG; name the file .svg, and let rsvg-convert or Inkscape make the {kind}"
        ))),
        None => Ok(path),
    }
}
