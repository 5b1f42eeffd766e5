use super::parse;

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
        ("a < a\n", "cycle a < a,"),
        ("a b\nb c d\n", "2: expected a name, or two"),
        ("a b\n\"b c\n", "2: a quote"),
        ("a < b\nb <\n", "2: a sign"),
        ("a < b, c\n", "1: 'b, c' may be"),
        ("My poset\na < b\n", "1: 'My poset' may be a title"),
        ("a,b\nNew York\n", "2: 'New York' may be"),
        ("(a, b)\n(b, c)\n", "1: '(a, b)' may be"),
        ("{\"a\": [\"b\"],\n\"b\": [", "2: EOF"),
        ("{\"a\": [true]}", "neither text nor a number"),
        ("digraph {\na -> b\nb -> a }", "cycle a < b < a,"),
        ("digraph {\na -> b", "2: the file ends inside the graph"),
        ("graph { a -- b }", "undirected"),
        ("{1: [2]}", "1: key must be a string"),
    ] {
        assert!(refusal(text).contains(words), "{text}: {}", refusal(text));
    }
    let chain: String = (0..9000).map(|n| format!("{n} {}\n", n + 1)).collect();
    assert!(refusal(&chain).starts_with("8192: there are more than 8192 elements"));
    assert!(refusal(&"x".repeat(1001)).contains("bytes long"));
}
