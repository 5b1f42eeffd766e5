//! The flags of `cycle` and `solve cycle`, and the files that they name.

mod read;

use std::mem::take;
use std::path::{Path, PathBuf};

use nimgrid_shared::{Inputs, SearchError};

use self::read::{DeadEnds, Reader, Weights};
use super::kernel::GameKind;
use super::parts::{Family, Listing, WeightRange};
use super::rules::Graph;
use crate::kit::input::text_file;
use crate::kit::{Result, Span};

const MEGABYTE_LIMIT: u64 = 1000;

/// Solve games on weighted digraphs: first-cycle, mean-payoff and repetition
///
/// A file may be an edge list or CSV, DIMACS, DOT, PGSolver or digraph6, and is recognised by its
/// content. One hard first-cycle graph is shared among the workers; a family is shared out by graph.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("graphs").args(["file", "random"]).required(true))]
#[command(after_help = "\
Tables: values; for mean-payoff, potentials; for a family, spread and (first-cycle) disagreements

Examples:
  nimgrid run cycle --file roads.csv --start Bern
  nimgrid run cycle --file games/ --game mean-payoff
  nimgrid run cycle --file digraphs.d6 --weights -1..1 --table disagreements
  nimgrid run cycle --random 1000 --vertices 10..40 --seed 7 --table spread")]
pub struct Options {
    /// A graph, a folder of graphs or a digraph6 stream; - is standard input
    #[arg(long, value_name = "PATH", alias = "folder")]
    file: Option<PathBuf>,

    /// Solve this many random graphs
    #[arg(long, value_name = "COUNT", requires = "vertices", conflicts_with = "start")]
    random: Option<u64>,

    /// The random graphs' numbers of vertices, taken in turn
    #[arg(long, value_name = "A..B", conflicts_with = "file")]
    vertices: Option<Span>,

    /// How many other vertices each vertex of a random graph leads to
    #[arg(long, value_name = "D", default_value_t = 3, conflicts_with = "file")]
    degree: u64,

    /// Fixes the random graphs
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "file")]
    seed: u64,

    /// Try every weighting of unweighted graphs; or the random graphs' weights [default: -100..100]
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    weights: Option<WeightRange>,

    #[command(flatten)]
    pub(crate) rules: RuleOptions,
}

#[derive(Debug, clap::Args)]
pub struct RuleOptions {
    /// Which game to play
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub game: GameKind,

    /// Where play starts [default: the first vertex in the file]
    #[arg(long, value_name = "VERTEX", allow_negative_numbers = true)]
    start: Option<String>,

    /// What to do about a vertex with no move
    #[arg(long, value_enum, ignore_case = true, default_value_t, value_name = "RULE")]
    dead_ends: DeadEnds,

    /// With --game repetition, also find how soon Max can force a draw from the start
    #[arg(long)]
    pub draw_length: bool,
}

impl Options {
    /// The graphs, and the label of a lone one. That is kept apart, so that its work is shared under
    /// any file name.
    pub(crate) fn family(&self, inputs: &mut Inputs) -> Result<(Family, Option<String>)> {
        if self.weights.is_some() && self.rules.game == GameKind::Repetition {
            return Err(SearchError::bad_input(
                "weights play no part in the repetition game; leave out --weights",
            ));
        }
        let Self { degree, seed, weights, .. } = *self;
        match (&self.file, self.random.zip(self.vertices)) {
            (Some(path), _) => {
                let mut listing = Listing::default();
                listing.weights = weights;
                let (mut last, mut is_lone) = (None, weights.is_none());
                self.rules.read(path, weights.is_some(), &mut |graph| {
                    if let Some(before) = last.replace(graph) {
                        listing.add(&before);
                        is_lone = false;
                    }
                })?;
                let label = last.as_mut().filter(|_| is_lone).map(|graph| take(&mut graph.label));
                last.iter().for_each(|graph| listing.add(graph));
                Ok((listing.into_family(inputs), label))
            }
            (None, Some((instances, vertices))) => {
                let weights = weights.unwrap_or(WeightRange::USUAL);
                Ok((Family::Random { instances, vertices, degree, weights, seed }, None))
            }
            (None, None) => Err(SearchError::bad_input("give --file, or --random and --vertices")),
        }
    }
}

impl RuleOptions {
    /// Passes on each graph of a file, or of a folder's files in the order of their names.
    pub fn read(
        &self,
        path: &Path,
        supplies_weights: bool,
        each: &mut dyn FnMut(Graph),
    ) -> Result<()> {
        let mut reader = Reader {
            start: self.start.clone(),
            dead_ends: self.dead_ends,
            weights: match self.game {
                GameKind::Repetition => Weights::Unused,
                _ if supplies_weights => Weights::Supplied,
                _ => Weights::Needed,
            },
            ignores_owners: self.game == GameKind::FirstCycle,
            ..Reader::default()
        };
        let unreadable = |error| SearchError::bad_input(format!("{}: {error}", path.display()));
        for file in files(path).map_err(unreadable)? {
            let (name, text) = text_file::read(&file, MEGABYTE_LIMIT)?;
            let label = file.file_name().filter(|name| *name != "-");
            let label = label.map_or("stdin".into(), |name| name.to_string_lossy());
            reader.read(&label, &text, each).map_err(|mistake| mistake.in_file(&name))?;
        }
        reader.notes.iter().for_each(|note| tracing::warn!("{note}"));
        Ok(())
    }
}

pub fn check_draw_length(game: GameKind, draw_length: bool) -> Result<()> {
    if draw_length && game != GameKind::Repetition {
        return Err(SearchError::bad_input(
            "--draw-length belongs to the repetition game; add --game repetition",
        ));
    }
    Ok(())
}

/// A file itself, or a folder's files but for hidden ones.
fn files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        let entry = entry?;
        if entry.path().is_dir() {
            tracing::warn!("the folder {} is left out", entry.path().display());
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    if files.is_empty() {
        Err(std::io::Error::other("the folder holds no files"))
    } else {
        Ok(files)
    }
}
