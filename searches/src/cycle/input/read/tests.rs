use proptest::prelude::*;

use super::{DeadEnds, Reader, Weights};
use crate::cycle::rules::Graph;
use crate::kit::testing::seeded;

fn read_with(mut reader: Reader, text: &str) -> Result<(Vec<Graph>, String), String> {
    let mut graphs = vec![];
    let read = reader.read("g", text, &mut |graph| graphs.push(graph));
    read.map_err(|mistake| format!("{}: {}", mistake.line.unwrap_or(0), mistake.problem))?;
    assert!(graphs.iter().all(Graph::is_sound));
    Ok((graphs, reader.notes.into_iter().collect()))
}

/// The edges as `from to weight`, in the order of their vertices.
fn edges(graph: &Graph) -> String {
    let all = (0..graph.vertices()).flat_map(|v| graph.edges_from(v).map(move |edge| (v, edge)));
    let edge =
        |(v, e)| format!("{} {} {}", graph.name(v), graph.name(graph.target(e)), graph.weight(e));
    all.map(edge).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(text: &str, expected: &str, note: &str) {
    let (graphs, notes) = read_with(Reader::default(), text).unwrap();
    assert_eq!(edges(&graphs[0]), expected, "{text}");
    assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{text}: {notes}");
}

#[test]
fn one_graph_in_every_spelling() {
    for text in [
        "1 2 3\n2 1 -0.5\n",
        "# roads\n\n  1\t2   3  # first\n% more\n2 -> 1 \u{2212}1/2",
        "1,2,3\n2,1,-5e-1",
        "```csv\n1,2,3.000\n2,1,-0.500\n```",
        "1, 2, +3.0\n2, 1, -.5",
        "Roads of the year 2026\nFrom To Weight\n1 2 3\n2 1 -0,5",
        "Roads;;\n;;\nFrom;To;Weight\n1;2;3\n;;\n2;1;-0,5;",
        "Roads\n1|2|3\n2|1|-0.5",
        "\"weight\",\"Source\",\"Target\"\n\"3\",1,2\n\"-0,5\",2,1",
        ",from,to,cost (EUR)\n0,1,2,3\n1,2,1,-0.5",
        "\t1\t2\t3\n\t2\t1\t-0.5",
        "c roads\np sp 2 2\nc more\na 1 2 3\na 2 1 -0.5",
        "/* roads */ strict digraph \"g\" { rankdir=LR; 1 -> 2 [weight=3, label=\"3\"] 2:n -> 1 [label=-0.5 penwidth=2]; }",
        "digraph { node [weight=3]; 1; subgraph s { node [weight=-0.5]; 2 } 1 -> 2 -> 1 }",
        "digraph { edge [weight=3] 1 -> {2} // first\n edge [weight=\"-1/2\"] 2 -> 1 }",
    ] {
        check(text, "1 2 3; 2 1 -1/2", "");
    }
    for text in ["parity 2;\n1 3 0 2 \"a;b\";\n2 -0.5 1 1;", "1 3 0 2;\n\n2 -0.5 1 1;"] {
        check(text, "1 2 3; 2 1 -1/2", "second column");
    }
}

#[test]
fn names_are_any_text() {
    check(
        "New York,\"a \"\"b\"\", c\",1\n\"a \"\"b\"\", c\",New York,2",
        "New York a \"b\", c 1; a \"b\", c New York 2",
        "",
    );
    check("p a 1\na c 2\nc p 3", "p a 1; a c 2; c p 3", "");
    check("u v 1\nv u 2", "u v 1; v u 2", "");
    check("graph parity 1\nparity graph 2", "graph parity 1; parity graph 2", "");
}

#[test]
fn no_weight_is_ignored_in_silence() {
    check("Roads of 2026\nFrom To Weight\n1 2 3\n2 1 -0,5", "1 2 3; 2 1 -1/2", "read as a title");
    check("from,to,toll\na,a,5", "a a 5", "'toll' is read as the weight");
    check("from,to,weight,toll\na,a,1,5", "a a 1", "'toll' is ignored");
    check("digraph { a [weight=2]; a -> a [weight=1] }", "a a 3", "both vertices and edges");
    check("digraph { a -> a [weight=1, label=7] }", "a a 1", "labels differ");
    check("digraph { a -> a [weight=1, cost=7] }", "a a 1", "'cost' is ignored");
    check("graph { a -- b [weight=1] }", "a b 1; b a 1", "undirected");
    check("a;a;1,250\na;a;0,5", "a a 5/4; a a 1/2", "");
    let unused = Reader { weights: Weights::Unused, ..Reader::default() };
    assert!(read_with(unused, "a a 1").unwrap().1.contains("play no part"));
    let supplied = Reader { weights: Weights::Supplied, ..Reader::default() };
    assert!(read_with(supplied, "a a 1").unwrap_err().contains("own weights"));
}

#[test]
fn dead_ends_lose_loop_or_are_refused() {
    let text = "parity 2;\n0 1 0 1;\n1 7 1 ;";
    let read = |dead_ends| read_with(Reader { dead_ends, ..Reader::default() }, text);
    assert!(read(DeadEnds::Lose).unwrap().1.contains("loses"));
    assert_eq!(edges(&read(DeadEnds::Loop).unwrap().0[0]), "0 1 1; 1 1 7");
    assert!(read(DeadEnds::Error).unwrap_err().starts_with("3: the vertex '1' has no move"));
}

#[test]
fn digraph6_holds_a_graph_to_a_line() {
    let reader = Reader { weights: Weights::Unused, ..Reader::default() };
    let (graphs, _) = read_with(reader, ">>digraph6<<&DI?AO?\n&BP_\n").unwrap();
    assert_eq!(edges(&graphs[0]), "0 2 0; 0 4 0; 3 1 0; 3 4 0");
    assert_eq!((&*graphs[1].label, &*edges(&graphs[1])), ("&BP_", "0 1 0; 1 2 0; 2 0 0"));
}

#[test]
fn mistakes_name_their_line() {
    let nested = format!("digraph {}", "{".repeat(10_000));
    for (text, expected) in [
        ("", "0: there is no graph"),
        ("a b 1\nb a", "2: this edge has no weight"),
        ("a b\nb a", "1: the edges have no weights"),
        ("a b 1\n\nb a x", "3: 'x' is not a weight"),
        ("a b 1\nb a nan", "2: 'nan' is not a weight"),
        ("a b 1\nb a 1/0", "2: '1/0' is not a weight"),
        ("von nach Gewicht\na a 1", "1: 'Gewicht' is not a weight; if this line is a title"),
        ("a b 1\nfrom to weight\nb a 2", "1: this edge stands above the header"),
        ("a b 1\nb a 1 2", "2: expected an edge"),
        ("a,b,1\nb,a,1,5", "2: expected an edge"),
        ("a b 1\nb", "2: expected an edge"),
        ("a,b,1\n\"b,a,1", "2: expected a closing quote"),
        ("a;b;2\nb;a;1,250", "2: '1,250' may have a decimal mark"),
        ("a;b;1.250\nb;a;0,5", "1: '1.250' may have a decimal mark"),
        ("a b 1\nb a 1e37", "2: this weight has too many digits"),
        ("a b 1e-20\nb a 1e20", "2: this weight has too many digits"),
        ("a b 1\nb a 1e-999999999", "2: this weight has too many digits"),
        ("from to w owner\na b 1 0\na a 1 1", "3: the vertex 'a' is defined twice"),
        ("p sp 2 3\na 1 2 1\na 2 1 1", "3: the header announces 3 edges, and there are 2"),
        ("p sp 2 1\na 1 3 1", "2: there is no vertex '3'"),
        ("p sp 2 1\na 1 2 1 5", "2: expected an edge"),
        ("p sp 99999999999 1", "1: a graph has at most"),
        ("parity 5;\n0 1 0 0;", "2: the header announces 5 vertices"),
        ("parity 1;\n0 1 0 1;", "2: there is no vertex '1'"),
        ("parity 1;\n0 1 0 0;\n1 1 0 0", "3: the file ends inside a vertex"),
        ("parity 1;\n0 1 0 0\n1 1 0 0;", "2: expected `;`"),
        ("parity 2;\n0 1 0 0;\n0 1 0 0;", "3: the vertex '0' is defined twice"),
        ("parity 1;\n0 1 2 0;", "2: '2' is not an owner"),
        ("digraph {\na -> b [weight=1]\nb -> a [weight=", "3: the file ends inside the graph"),
        ("digraph {\na -> b [weight=1]\nb -> a [label=x] }", "3: this edge has no weight"),
        ("digraph {\na [weight=1]\na -> b }", "3: the vertex 'b' has no weight"),
        ("digraph {\na [player=1]\na -> b [weight=1] }", "3: the vertex 'b' has no owner"),
        ("digraph { a -> a [weight=1] }\ndigraph {}", "2: expected the end of the file"),
        (&nested, "1: expected subgraphs nested at most"),
        ("&BP_\n", "1: the edges have no weights"),
        ("&BP", "1: the header announces 2 characters"),
    ] {
        let message = read_with(Reader::default(), text).unwrap_err();
        assert!(message.starts_with(expected), "{text:.40}: {message}");
    }
    let reader = Reader { start: Some("z".into()), ..Reader::default() };
    assert!(read_with(reader, "a a 1").unwrap_err().contains("'z', which is no vertex"));
}

proptest! {
    #![proptest_config(seeded(5, 20_000))]

    #[test]
    fn no_text_causes_a_panic_or_an_unsound_graph(
        head in prop::sample::select(&["", "digraph{", "parity 1;", "p sp 2 1\n", "&", "from,to,w\n"][..]),
        words in prop::collection::vec(prop::sample::select(&[
            "0", "1", " ", " ", "\n", ";", ",", "\"", "a", "é", "->", "{", "}", "[", "]", "weight=", "<", ">",
            "/*", "#", "-", ".", "e9", "/", "\\", "?", "~", "\t", "\u{a0}",
        ][..]), 0..16),
    ) {
        _ = read_with(Reader { dead_ends: DeadEnds::Loop, ..Reader::default() }, &[head, &words.concat()].concat());
    }
}
