use super::file::{Mistake, reader, relation};
use crate::poset::rules::Shape;

fn parse(text: &str) -> Result<(Shape, Vec<String>), Mistake> {
    let mut posets = Vec::new();
    reader(None)
        .read(text.into(), |graph, _| relation(&graph).map(|it| posets.push(it.into_poset())))?;
    Ok(posets.remove(0))
}

const DIAMOND: &str = "a b\na c\nb d\nc d\ne\n";

fn refusal(text: &str) -> String {
    let mistake = parse(text).unwrap_err();
    format!("{}: {}", mistake.line.unwrap_or(0), mistake.problem)
}

#[test]
fn every_spelling_of_a_poset_reads_alike() {
    for text in [
        "e\n\n  c   d \nb d\na c\t\na b\na d\na b",
        "# a diamond\na < b < d  # left\nd>c>a\n\"e\"\n",
        "a <= a\na ≤ b\na -> c;\nd <- b\nc < d\ne\n",
        "a b\na < c\nb d\nc < d\ne\n",
        "a,b\n\"a\",\"c\"\n,\nb, d\nc,d,\ne,\n",
        "sep=;\nA small poset;;\n\nLower;Upper;Note\na;b;x\na;c;\nb;d;\nc;d;y\ne;;\n",
        "upper\tlower\nb\ta\nc\ta\nd\tb\nd\tc\ne\n",
        r#"{"a": ["b", "c"], "b": "d", "c": ["d"], "d": [], "e": null}"#,
        r#"{"a": ["b"], "e": [], "a": ["c"], "b": ["d"], "c": ["d"]}"#,
        "/* DOT */ strict digraph G { rankdir=BT; a -> {b \"c\"} -> d [label=x]; e [shape=box] }",
        "```json\n// covers\n{\"a\": [\"b\", \"c\"], \"b\": \"d\", \"c\": \"d\", \"e\": []}\n```\n",
        r#"[["a", "b"], ["a", "c"], ["b", "d"], ["c", "d"], ["e"]]"#,
        "\"src\",\"dst\"\n\"a\",\"b\"\n\"a\",\"c\"\n\"b\",\"d\"\n\"c\",\"d\"\n\"e\",\"\"\n",
        "src,dst,weight\na,b,1\na,c,1\nb,d,1\nsrc,dst,weight\nc,d,1\ne,e,0\n",
        "| lower | upper |\n|---|---|\n| a | b |\n| a | c |\n| b | d |\n| c | d |\n| e | |\n",
        "a b {}\na c {'weight': 2}\nb d {}\nc d {}\ne e {}\n",
        "a b 1.0\na c 1.0\nb d 1.0\nc d 1.0\ne e 1.0\n",
        "o3 = {{a, b}, {a, c}, {b, d},\n     -------\n     {c, d}, {e}}\n\no3 : List\n",
        "OutEdgeView([('a', 'b'), ('a', 'c'), ('b', 'd'), ('c', 'd'), ('e', 'e')])",
        "{'a': ['b', 'c'], 'b': {'d': {}}, 'c': ['d'], 'e': [],}",
        r#"{"elements": ["a", "b", "c", "d", "e"], "covers": [["a", "b"], ["a", "c"], ["b", "d"], ["c", "d"]]}"#,
    ] {
        assert_eq!(parse(text), parse(DIAMOND), "{text}");
    }
}

#[test]
fn names_may_be_any_text() {
    for (text, names) in [
        ("New York < São Paulo\nNew York\n", &["New York", "São Paulo"][..]),
        ("\"a < b\" \"say \"\"hi\"\"\"\n\"# x\"", &["# x", "a < b", "say \"hi\""]),
        ("{} {1,2}\n{1,2} (1, 2)\n", &["{}", "{1,2}", "(1, 2)"]),
        ("-2<-1\n-1 < x'\n", &["-2", "-1", "x'"]),
        ("lower upper\nupper C#\n", &["lower", "upper", "C#"]),
        ("graph tree\n", &["graph", "tree"]),
        ("item #1,top\ntop,item #2 # why\n", &["item #1", "top", "item #2"]),
        ("#1,#2\n#2,#3\n#3,top\n# why, not\n", &["#1", "#2", "#3", "top"]),
        ("a;x,b\nb,c\nc,d\n", &["a;x", "b", "c", "d"]),
        ("Room 1,Room 2\nRoom 2,Room 3\n", &["Room 1", "Room 2", "Room 3"]),
        (
            "tail_1 head_1\ntail_2 head_2\nhead_1 tail_2\n",
            &["tail_1", "head_1", "tail_2", "head_2"],
        ),
        ("{{1},{2}} {{1,2}}\n", &["{{1},{2}}", "{{1,2}}"]),
        ("[({1}, {1, 2}), (frozenset({3}), {1})]", &["frozenset({3})", "{1}", "{1, 2}"]),
        ("\"\\alpha\" \"a\\\"b\\\\\"", &["\\alpha", "a\"b\\"]),
        (r#"{"1": [2, 1.50], "2": [""]}"#, &["1", "2", "", "1.50"]),
    ] {
        assert_eq!(parse(text).unwrap().1, names, "{text}");
    }
}

#[test]
fn mistakes_name_their_line_and_cause() {
    for (text, words) in [
        ("# nothing\n", "0: there is no poset"),
        ("{}", "0: there is no poset"),
        ("x a\na b\nb c\nc a\nc y\n", "cycle a < b < c < a,"),
        ("a < a\n", "1: 'a' cannot lie below itself"),
        ("a b\nb c d\n", "2: expected a name, or two"),
        ("a b\n\"b c\n", "2: expected a closing quote"),
        ("a < b\nb <\n", "2: a sign"),
        ("a < b, c\n", "1: 'b, c' may be"),
        ("My poset\na < b\n", "1: 'My poset' may be a title"),
        ("a,b\nNew York\n", "2: 'New York' may be"),
        ("(a, b)\n(b, c)\n", "1: '(a, b)' may be"),
        ("{\"a\": [\"b\"],\n\"b\": [", "2: the file ends inside a list"),
        ("{\"a\": [true]}", "neither text nor a number"),
        ("digraph {\na -> b\nb -> a }", "cycle a < b < a,"),
        ("digraph {\na -> b", "2: the file ends inside the graph"),
        ("graph { a -- b }", "undirected"),
        ("{1 -> 2, 1 -> 3}", "1: '{1 -> 2, 1 -> 3}' may be"),
        ("1 2 3\n2 4\n3\n4\n", "1: expected a name, or two"),
        ("a: b, c\nb: d\n", "adjacency list"),
        ("0 1 1\n0 0 1\n0 0 0\n", "adjacency matrix"),
        ("[[0, 1, 1], [0, 0, 1], [0, 0, 0]]", "adjacency matrix"),
        ("[[1, 2], [3], [3], []]", "is not a pair"),
        ("([1, 2, 3], [[1, 2], [1, 3]])", "is not a pair"),
        (r#"{"source": {"0": 1, "1": 1}, "target": {"0": 2, "1": 3}}"#, "table by its columns"),
        (r#"{"columns": ["a", "b"], "index": [0], "data": [[1, 2]]}"#, "table by its columns"),
        ("graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]", "undirected"),
    ] {
        assert!(refusal(text).contains(words), "{text}: {}", refusal(text));
    }
    let chain: String = (0..9000).map(|n| format!("{n} {}\n", n + 1)).collect();
    assert!(refusal(&chain).starts_with("8192: there are more than 8192 elements"));
    assert!(refusal(&"x".repeat(1001)).contains("bytes long"));
}
