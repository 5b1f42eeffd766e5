use proptest::prelude::*;

use super::RuleOptions;
use super::setup::Mistake;
use crate::cycle::rules::{Graph, Player};
use crate::kit::testing::seeded;

#[derive(clap::Parser)]
struct Flags {
    #[command(flatten)]
    rules: RuleOptions,
    #[arg(long)]
    weights: bool,
}

/// The graphs, and the notes after the line that says what was read.
fn read_with(flags: &str, text: &str) -> Result<(Vec<Graph>, String), String> {
    let flags: Flags =
        clap::Parser::parse_from(["cycle"].into_iter().chain(flags.split_whitespace()));
    let ((mut reader, mut setup), mut graphs) =
        (flags.rules.reader(flags.weights).unwrap(), vec![]);
    let read = reader
        .read(text.into(), |file, report| setup.graph(file, "g", report).map(|g| graphs.push(g)));
    read.map_err(|Mistake { line, problem }| format!("{}: {problem}", line.unwrap_or(0)))?;
    assert!(graphs.iter().all(Graph::is_sound));
    Ok((graphs, reader.report.lines("g", reader.purpose)[1..].concat()))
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
    check_with("", text, expected, note);
}

#[track_caller]
fn check_with(flags: &str, text: &str, expected: &str, note: &str) {
    let (graphs, notes) = read_with(flags, text).unwrap_or_else(|error| panic!("{text}: {error}"));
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
        "Roads 2; ; \n; ; \nFrom; To; Weight\n1; 2; 3\n; ; \n2; 1; -0,5",
        "\"Roads\",\"\",\"\"\n\"\",\"\",\"\"\n\"From\",\"To\",\"Weight\"\n\"1\",\"2\",\"3\"\n\"2\",\"1\",\"-0.5\"",
        "\"\";\"\";\"\"\n\"From\";\"To\";\"Weight\"\n\"1\";\"2\";\"3\"\n\"2\";\"1\";\"-0,5\"",
        "sep=|\n1|2|3\n2|1|-0.5 # back",
        "1->2 3\n2->1 -0.5",
        "FromNodeId\tToNodeId\tWeight\n1\t2\t3\nFromNodeId\tToNodeId\tWeight\n2\t1\t-0.5",
        "lower,upper,weight\n1,2,3\n2,1,-0.5",
        "1 2 {'weight': np.int64(3), 'name': 'a ) b'}\n2 1 {'weight': np.float64(-0.5)}",
        "1,2,{'weight': 3, 'x': 1}\n2,1,{'weight': -0.5, 'x': 2}",
        "[(1, 2, 3), (2, 1, -1/2)]",
        "edges = [('1', '2', {'weight': 3}), # first\n (2, 1, 0, {'weight': -0.5})];",
        "{[[1, 2], 3], [[2, 1], -1/2]}",
        "{1: {2: {'weight': 3}}, 2: {1: -0.5}}",
        "{1: {2: {0: {'weight': 3}}}, 2: {1: {0: {'weight': -0.5}}}}",
        r#"[{"target": 2, "source": 1, "weight": 3}, {"from": 2, "to": 1, "weight": -5e-1}]"#,
        r#"{"links": [{"source": 1, "target": 2, "weight": 3}, {"source": 2, "target": 1, "weight": "-1/2"}], "nodes": [{"id": 1}, {"id": 2}]}"#,
        "%%MatrixMarket matrix coordinate real general\n%\n2 2 2\n1 2 3.0e+00\n2 1 -5.0e-01",
        "Creator \"x\" graph\n[ node [ id 7 name \"&#49;\" graphics [ w 9 ] ] node [ id 8 name \"2\" ] edge [ source 7 target 8 weight 3 ] edge [ source 8 target 7 weight -0.5 ] directed 1 ]",
        r#"<graphml><key id="w" for="edge" attr.name="weight"><default>3</default></key><key id="n" for="node" attr.name="name"/>
           <graph edgedefault="directed"><node id="n0"><data key="n">&#49;</data></node><node id="n1"><data key="n"><![CDATA[2]]></data></node>
           <edge source="n0" target="n1"/><edge source="n1" target="n0"><data key="w"> -0.5 </data></edge></graph></graphml>"#,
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
    check("source target 1\ntarget source 2", "source target 1; target source 2", "");
    check("#1,a,1\na,#1,2\n# a,a,9", "#1 a 1; a #1 2", "");
    check_with("--game repetition", "a,x b 1\nb a,x 2", "a,x b 1; b a,x 2", "play no part");
    check_with(
        "--game repetition",
        "Room 1,Room 2\nRoom 2,Room 1",
        "Room 1 Room 2 0; Room 2 Room 1 0",
        "",
    );
    check("x<1 x<2 1\nx<2 x<1 2", "x<1 x<2 1; x<2 x<1 2", "");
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
    check("a,a,1,1400\na,a,2,1500", "a a 1; a a 2", "column '4' is ignored");
    check(r#"[{"source": 1, "target": 1, "value": 5}]"#, "1 1 5", "attribute 'value'");
    check_with("--game repetition", "a a 1", "a a 1", "play no part");
    assert!(read_with("--weights", "a a 1").unwrap_err().contains("own weights"));
}

#[test]
fn what_is_in_doubt_gets_a_note() {
    check("Roads\n1|2|3\n2|1|4", "1 2 3; 2 1 4", "read as a title");
    check("2 3\n1 2 3\n2 1 4\n2 2 5", "1 2 3; 2 1 4; 2 2 5", "read as a count");
    check("2 2 2\n1 2 3\n2 1 4", "2 2 2; 2 1 4; 1 2 3", "the counts of what follows");
    check("[[1, 2, 3], [2, 3, 1], [3, 1, 2]]", "1 2 3; 2 3 1; 3 1 2", "adjacency matrix");
    check_with("--input-format edges", "1 2 3\n2 3 1\n3 1 2", "1 2 3; 2 3 1; 3 1 2", "");
    check("1 1.0 1\n1.0 1 1", "1 1.0 1; 1.0 1 1", "'1' and '1.0' are two vertices");
    check("digraph { a -> a [weight=1, dir=back] }", "a a 1", "dir=back");
    check("digraph { a -> a [weight=1]; {a} [weight=2] }", "a a 1", "after a subgraph");
    check("{{1, 1, 5}}", "1 1 5", "an edge from a to b");
}

#[test]
fn undirected_edges_lead_both_ways() {
    for text in [
        "p edge 2 2\ne 1 2 3\ne 2 2 4",
        "{[{1, 2}, 3], [{2, 2}, 4]}",
        "%%MatrixMarket matrix coordinate integer symmetric\n2 2 2\n2 1 3\n2 2 4",
        "graph [ edge [ source 1 target 2 weight 3 ] edge [ source 2 target 2 weight 4 ] ]",
        r#"{"directed": false, "edges": [[1, 2, 3], [2, 2, 4]]}"#,
        r#"<graphml><graph edgedefault="undirected"><edge source="1" target="2"><data key="weight">3</data></edge>
           <edge source="2" target="2" directed="true"><data key="weight">4</data></edge></graph></graphml>"#,
    ] {
        check(text, "1 2 3; 2 1 3; 2 2 4", "both ways");
    }
    let skew = "%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 3";
    check(skew, "1 2 -3; 2 1 3", "");
}

#[test]
fn the_weight_column_can_be_chosen() {
    for (column, text, note) in [
        ("Time", "source,target,weight,time\n1,1,3,7", "'weight' is ignored"),
        ("Zeit", "von;nach;Zeit\n1;1;7", ""),
        ("4", "1 1 3 7", "'3' is ignored"),
        ("4", "p x 1 1\na 1 1 3 7", "'3' is ignored"),
        ("time", "1 1 {'weight': 3, 'time': 7}", "'weight' is ignored"),
        ("time", "digraph { 1 -> 1 [label=3, time=7] }", ""),
        ("label", "graph [ directed 1 edge [ source 1 target 1 label \"7\" ] ]", ""),
    ] {
        check_with(&format!("--weight-column {column}"), text, "1 1 7", note);
    }
    let refusal = read_with("--weight-column tiem", "from,to,time\n1,1,7").unwrap_err();
    assert!(refusal.ends_with("holds a weight; try 'time'"), "{refusal}");
    assert!(read_with("--weight-column time", "1 1 7").unwrap_err().contains("no such column"));
}

#[test]
fn dead_ends_lose_loop_or_are_refused_or_pruned() {
    let text = "parity 2;\n0 1 0 1;\n1 7 1 ;";
    let read = |rule| read_with(&format!("--dead-ends {rule}"), text);
    assert!(read("lose").unwrap().1.contains("loses"));
    assert_eq!(edges(&read("loop").unwrap().0[0]), "0 1 1; 1 1 7");
    assert!(read("error").unwrap_err().starts_with("3: the vertex '1' has no move"));
    assert!(read("prune").unwrap().1.contains("no cycle is not pruned"));

    let tails = "x y 1\ny z 1\nb x 2\nb c 1/2\na b 5\nc b 4";
    check_with("--dead-ends prune", tails, "b c 1/2; c b 4; a b 5", "3 of 6");
    assert_eq!(read_with("--dead-ends prune --start a", tails).unwrap().0[0].start, 2);
    assert!(read_with("--dead-ends prune --start y", tails).unwrap_err().contains("removes it"));
}

#[test]
fn a_dead_end_in_a_list_is_lost_by_its_owner_or_else_by_who_did_not_move_there() {
    let owners = |flags: &str, rows: &str| {
        let read =
            read_with(&format!("--game mean-payoff {flags}"), &format!("from,to,w,owner\n{rows}"));
        read.map(|(graphs, _)| graphs[0].owners.clone())
    };
    let (max, min) = (Player::Max, Player::Min);
    assert_eq!(owners("", "a,b,1,max\nb,c,1,min").unwrap(), [max, min, max]);
    assert_eq!(owners("", "a,b,1,max\nb,c,1,min\nc,,,min").unwrap(), [max, min, min]);
    assert_eq!(owners("--owner min", "a,b,1,max").unwrap(), [min, min]);
    assert!(owners("", "a,c,1,max\nb,c,1,min").unwrap_err().starts_with("2: both players"));
    assert!(
        owners("", "a,b,1,max\nb,a,1,").unwrap_err().starts_with("2: the vertex 'b' has no owner")
    );
}

#[test]
fn digraph6_holds_a_graph_to_a_line() {
    let (graphs, _) = read_with("--game repetition", ">>digraph6<<&DI?AO?\n&BP_\n").unwrap();
    assert_eq!(edges(&graphs[0]), "0 2 0; 0 4 0; 3 1 0; 3 4 0");
    assert_eq!((&*graphs[1].label, &*edges(&graphs[1])), ("&BP_", "0 1 0; 1 2 0; 2 0 0"));
}

#[test]
fn mistakes_name_their_line() {
    let nested = format!("digraph {}", "{".repeat(10_000));
    for (text, expected) in [
        (
            r#"{"directed": true, "nodes": [], "links": [{"source": 1, "target": 1},]}"#,
            "1: this is not valid JSON: ",
        ),
        ("", "0: there is no graph"),
        ("a b 1\nb a", "2: the edge from 'b' to 'a' has no weight"),
        ("a b\nb a", "1: the edges have no weights"),
        ("a b 1\n\nb a x", "3: 'x' is not a weight"),
        ("a b 1\nb a nan", "2: 'nan' is not a weight"),
        ("a b 1\nb a 1/0", "2: '1/0' is not a weight"),
        ("von nach Gewicht\na a 1", "1: 'Gewicht' is not a weight; if this line is a title"),
        ("a b 1\nfrom to weight\nb a 2", "1: this edge stands above the header"),
        ("a b 1\nb a 1 2", "2: this line has 4 cells, and line 1 has 3"),
        ("a,b,1\nb,a,1,5", "2: this line has 4 cells"),
        ("a,b,1,5\nb,a,1", "2: this line has 3 cells"),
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
        ("p sp 2 1\nn 1 2", "2: expected an edge"),
        ("p sp 2 1\na 1 2 1\na 2 1 1", "3: the header is too small"),
        ("p sp 99999999999 1", "1: there are more than 4000000 vertices"),
        ("parity 1;\n0 1 0 1;", "2: there is no vertex '1'"),
        ("parity 1;\n0 1 0 0;\n1 1 0 0", "3: the file ends inside a vertex"),
        ("parity 1;\n0 1 0 0\n1 1 0 0;", "2: expected `;`"),
        ("parity 2;\n0 1 0 0;\n0 1 0 0;", "3: the vertex '0' is defined twice"),
        ("parity 1;\n0 1 2 0;", "2: '2' is not an owner"),
        ("digraph {\na -> b [weight=1]\nb -> a [weight=", "3: the file ends inside the graph"),
        (
            "digraph {\na -> b [weight=1]\nb -> a [label=x] }",
            "3: the edge from 'b' to 'a' has no weight",
        ),
        ("digraph {\na [weight=1]\na -> b }", "3: the vertex 'b' has no weight"),
        ("digraph {\na -- b }", "2: expected `->` in a digraph"),
        ("0 1 0 2\n3 0 1 1\n0 0 0 1\n1 0 0 0", "0: this looks like an adjacency matrix"),
        ("\"a\" \"b\"\n\"a\" 0 1\n\"b\" 2 0", "0: this looks like an adjacency matrix"),
        ("1 2 3\n2 3\n3 1", "0: this looks like an adjacency list"),
        ("*Vertices 2\n1 a\n2 b\n*Arcs\n1 2 3", "0: this looks like Pajek's format"),
        (":Fa@x^", "0: this is sparse6"),
        ("<?xml version='1.0'?>\n<gexf></gexf>", "2: this is GEXF"),
        ("%%MatrixMarket matrix array real general\n1 1\n5", "1: this is a dense adjacency matrix"),
        (
            "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 3 5",
            "2: expected the size of a square",
        ),
        (
            "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 5",
            "3: the header announces 2 entries",
        ),
        ("<graphml>\n<graph>\n<node id='a'/>", "3: the file ends inside the graph"),
        (
            "<graphml><graph>\n<node id='a'/>\n<edge source='a' target='b'/></graph></graphml>",
            "3: there is no vertex 'b'",
        ),
        ("<graphml><graph>\n</graphml>", "2: this is not valid XML"),
        ("graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", "3: the vertex '1' is defined twice"),
        ("graph [\nnode [ id 1 ]\nedge [ source 1", "3: the file ends inside the graph"),
        ("[(1, 2, 3),\n(2, 1, 'x')]", "2: 'x' is not a weight"),
        ("[(1, 2, 3),\n(2, 1", "2: the file ends inside a list"),
        ("[[1, 2, 3],\n[2, 1, 3, 4]]", "2: '(2, 1, 3, 4)' is not a pair"),
        (&"[".repeat(10_000), "1: expected brackets nested at most"),
        (&("[".repeat(10_000) + &"]".repeat(10_000)), "1: expected brackets nested at most"),
        ("digraph { a -> a [weight=1] }\ndigraph {}", "2: expected the end of the file"),
        (&nested, "1: expected subgraphs nested at most"),
        ("&BP_\n", "1: the edges have no weights"),
        ("&BP", "1: the header announces 2 characters"),
    ] {
        let message = read_with("", text).unwrap_err();
        assert!(message.starts_with(expected), "{text:.40}: {message}");
    }
    assert!(read_with("--start z", "a a 1").unwrap_err().contains("'z', which is no vertex"));
}

proptest! {
    #![proptest_config(seeded(5, 20_000))]

    #[test]
    fn no_text_causes_a_panic_or_an_unsound_graph(
        flags in prop::sample::select(&["--dead-ends loop", "--dead-ends prune --game repetition", "--weight-column 2"][..]),
        head in prop::sample::select(&["", "digraph{", "parity 1;", "p sp 2 1\n", "&", "from,to,w\n", "[[", "[(", "graph [ edge [ ", "<graphml>"][..]),
        words in prop::collection::vec(prop::sample::select(&[
            "0", "1", " ", " ", "\n", ";", ",", "\"", "a", "é", "->", "{", "}", "[", "]", "weight=", "<", ">",
            "/*", "#", "-", ".", "e9", "/", "\\", "?", "~", "\t", "\u{a0}", "(", ")", "'", ":", "+",
        ][..]), 0..16),
    ) {
        _ = read_with(flags, &[head, &words.concat()].concat());
    }
}
