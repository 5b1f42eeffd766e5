//! Reading large graphs, as `--dry-run` does: it reads a file, and solves nothing.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use crate::measure::{Cost, Running, Scratch, released};
use crate::report::{Target, report};

/// A format's name, whether the release reads it, and its head, edge and foot.
type Format = (&'static str, bool, [&'static str; 3]);

const FORMATS: [Format; 9] = [
    ("edge list", true, ["", "FROM TO WEIGHT\n", ""]),
    ("CSV with names", true, ["from,to,weight\n", "vFROM,vTO,WEIGHT\n", ""]),
    ("DIMACS", true, ["p sp VERTICES EDGES\n", "a FROM TO WEIGHT\n", ""]),
    ("DOT", true, ["digraph {\n", "vFROM -> vTO [weight=WEIGHT];\n", "}"]),
    ("networkx's edge list", false, ["", "FROM TO {'weight': WEIGHT}\n", ""]),
    ("a list of triples", false, ["[", "(FROM, TO, WEIGHT), ", "]"]),
    (
        "node-link JSON",
        false,
        [r#"{"links": ["#, r#"{"source": FROM, "target": TO, "weight": WEIGHT}, "#, "[1, 1, 0]]}"],
    ),
    ("GML", false, ["graph [ directed 1\n", "edge [ source FROM target TO weight WEIGHT ]\n", "]"]),
    (
        "GraphML",
        false,
        [
            "<graphml><graph>",
            "<edge source='FROM' target='TO'><data key='weight'>WEIGHT</data></edge>\n",
            "</graph></graphml>",
        ],
    ),
];

/// Each vertex has four edges, which lead far away.
fn write(path: &Path, [head, edge, foot]: [&str; 3], edges: u64) -> Result<()> {
    let (mut file, vertices) = (BufWriter::new(File::create(path)?), edges / 4);
    let head = head.replace("VERTICES", &vertices.to_string()).replace("EDGES", &edges.to_string());
    let pieces: Vec<&str> = ["FROM", "TO", "WEIGHT"].iter().fold(vec![edge], |pieces, field| {
        pieces.iter().flat_map(|piece| piece.split(field)).collect()
    });
    file.write_all(head.as_bytes())?;
    for index in 0..edges {
        let hash = xxhash_rust::xxh3::xxh3_64(&index.to_le_bytes());
        for (piece, number) in pieces.iter().zip([index / 4 + 1, hash % vertices + 1, hash >> 57]) {
            write!(file, "{piece}{number}")?;
        }
        file.write_all(pieces[3].as_bytes())?;
    }
    file.write_all(foot.as_bytes())?;
    Ok(file.flush()?)
}

pub fn graphs() -> Result<()> {
    const LINE: &str = "run cycle --file graph --game mean-payoff --dry-run";
    let (scratch, release) = (Scratch::new()?, released()?);
    let path = scratch.0.path().join("graph");
    for (name, is_released, template) in FORMATS {
        let read = |edges| -> Result<Cost> {
            write(&path, template, edges)?;
            scratch.run(LINE)
        };
        let (small, large) = (read(1_000_000)?, read(10_000_000)?);
        report(&format!("{name}: CPU for ten million edges"), large.cpu, " s", Target::None);
        report("  against one million", large.cpu / small.cpu, "×", Target::Under(20.0));
        report("  peak of memory", large.peak_mb, " MB", Target::None);
        report("  against one million", large.peak_mb / small.peak_mb, "×", Target::Under(12.0));
        if is_released {
            let before =
                Running::start(&mut scratch.command_of(&release, &format!("{LINE} --format csv")))?
                    .finish()?;
            report(
                "  speed against the release",
                before.cpu / large.cpu,
                "×",
                Target::AtLeast(1.0),
            );
        }
    }
    Ok(())
}
