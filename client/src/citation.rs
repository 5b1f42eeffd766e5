//! BibTeX for nimgrid, and for one of its jobs.

use std::time::{Duration, UNIX_EPOCH};

use nimgrid_proto::v1;

use crate::{ClientError, Result};

/// As in `CITATION.cff`.
const TITLE: &str =
    "a distributed batch engine for very large exact searches in combinatorial game theory";
const AUTHORS: &str = "The nimgrid authors";

/// The entry for this release, and one for the results of `job`, which must be done.
pub fn citation(job: Option<&v1::Job>) -> Result<String> {
    let release = [
        ("author", format!("{{{AUTHORS}}}")),
        ("title", format!("{{nimgrid}}: {TITLE}")),
        ("howpublished", "Software".into()),
        ("note", format!("Version {}", env!("CARGO_PKG_VERSION"))),
    ];
    let Some(job) = job else { return Ok(entry("nimgrid", &release)) };
    if job.state() != v1::JobState::Done {
        return Err(ClientError::BadInput(format!(
            "{} is unfinished, so it has no digest to cite; resume it",
            job.name
        )));
    }
    let date =
        humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(job.submitted)).to_string();
    let command = typewritten(&format!("nimgrid run {} {}", job.search, job.description));
    let results = [
        ("key", format!("nimgrid-{:.8}", job.id)),
        ("title", format!("Results of {{{command}}}")),
        ("howpublished", format!("Computed with nimgrid {}", typewritten(&job.version))),
        ("year", format!("{date:.4}")),
        ("note", format!("Job {}, digest {}", typewritten(&job.id), typewritten(&job.digest))),
    ];
    Ok(format!("{}\n{}", entry("nimgrid", &release), entry(&results[0].1, &results)))
}

fn entry(key: &str, fields: &[(&str, String)]) -> String {
    let fields: String =
        fields.iter().map(|(name, value)| format!("  {name} = {{{value}}},\n")).collect();
    format!("@misc{{{key},\n{fields}}}\n")
}

/// BibTeX counts even escaped braces, so TeX's own characters are given by their codes.
fn typewritten(text: &str) -> String {
    let letter = |letter: char| match letter {
        '\\' | '{' | '}' | '$' | '&' | '#' | '^' | '_' | '~' | '%' | '@' | '"' => {
            format!("\\symbol{{{}}}", u32::from(letter))
        }
        // Two would be set as a dash.
        '-' => "{-}".into(),
        _ => letter.into(),
    };
    format!(
        "\\texttt{{{}}}",
        text.chars().filter(|c| !c.is_control()).map(letter).collect::<String>()
    )
}
