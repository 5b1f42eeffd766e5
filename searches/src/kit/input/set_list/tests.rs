//! Files and families, as people write them.

use super::*;
use crate::kit::input::text_file;

fn shown(list: &SetList) -> String {
    list.sets.iter().map(|set| set.moves.to_string()).collect::<Vec<_>>().join(" ")
}

fn read(bytes: impl AsRef<[u8]>) -> Result<SetList, String> {
    let text = text_file::decode("sets.txt", bytes.as_ref()).map_err(|error| error.to_string())?;
    file::parse("sets.txt".into(), &text).map_err(|error| error.to_string())
}

/// In `parameters`, a space parts two flags, and `_` stands for a space.
fn expand(formulas: &str, parameters: &str, filter: &str) -> Result<SetList, String> {
    let texts: Vec<_> = parameters.split_whitespace().map(|text| text.replace('_', " ")).collect();
    let parameters = parameter::read(&texts).map_err(|error| error.to_string())?;
    let filter = Some(filter).filter(|filter| !filter.is_empty());
    let lists = family::Family::new([("--family", formulas)], &parameters, filter)
        .and_then(|it| it.expand());
    lists.map(|[list]| list).map_err(|error| error.to_string())
}

#[test]
fn every_spelling_of_a_list_is_one_input() {
    let expected = read("2,5,7\n1,300").unwrap();
    assert_eq!(shown(&expected), "{2,5,7} {1,300}");
    for text in [
        "{7, 5, 2}\r\n\r\n[1;300]\r\n",
        "# mine\nSets to try in 2026\n\n2 5 7 # good\n1 300 // better\n",
        "moves,,\n2,5,7\n,,\n1,300,\n",
        "a;b;c\n2.0;5.0;7.0\n1;300;\n",
        "\"move 1\",\"move 2\",\"move 3\"\n\"2\",\"5\",\"7\"\n\"1\",\"300\",\"\"",
        "moves\n\"2,5,7\"\n\"1,300\"\n",
        "Records,,\nmax_move,moves,period\n7,\"{2,5,7}\",22\n\n300,{1,300},301\n",
        "Set\tnote\n2 5 7\t\"two\nlines\"\n1,300\t\n",
        "| id | moves |\n|---|---|\n| 1 | {2,5,7} |\n| 2 | {1,300} |",
        "[\n [\n  2,\n  5,\n  7\n ],\n [1, 300]\n]",
        "{{2,5,7},{1,300}}",
        "2E+00 5.000e+00 7.000e+00\n1.000e+00 3.000000000000000000e+02",
        "```json\n// mine\n[{\"set\": [2,5,7]}, {\"set\": [1,300]}]\n```",
        "#,moves\n# first, \"the best\n1,2 5 7\n2,1 300",
        "S = {2,5,7}\nT = (1, 300)",
        r#"["{2,5,7}", "1 300"]"#,
        r#"[{"period": 22, "moves": "{2,5,7}"}, {"moves": [1, 300]}]"#,
        "{\"moves\": [2,5,7]}\n{\"moves\": [1,300]}",
        r#"{"sets": [[2,5,7], [1,300]]}"#,
    ] {
        let encoded = read(text).map(|list| list.encode().unwrap());
        assert_eq!(encoded, Ok(expected.encode().unwrap()), "{text}");
    }
    let utf16: Vec<u8> =
        "\u{feff}2,5,7\r\n1,300".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16).unwrap(), expected);
}

#[test]
fn bad_files_name_the_line_and_the_cause() {
    for (text, message) in [
        ("moves\n1,2\n\n0,3", "line 4: '0' is not a move"),
        ("1,-2", "line 1: '-2' is not a move"),
        ("x,2,3\n1,2", "line 1: 'x' is not a move"),
        ("1,2\nthree", "line 2: 'three' is not a move"),
        ("1,2,#N/A", "line 1: '#N/A' is not a move"),
        ("1,1.2E+03", "line 1: '1.2E+03' is not a move"),
        ("1,2.000", "line 1: '2.000' is not a move"),
        ("{1,\n99999999999999999999}", "line 2: the move 99999999999999999999 is too large"),
        ("id,moves\n1,{2}\n\n2,{0}", "line 4: '0' is not a move"),
        ("id,moves\n1,", "line 2: a set needs at least one move"),
        ("id,moves\n1,2,5,7", "line 2: it has more cells"),
        ("moves,note\n1,\"a\n2,b", "line 2: a quote is never closed"),
        ("[{\"moves\": [1]},\n{\"moves\": [1.5]}]", "line 2: '1.5' is not a move"),
        ("[{\"a\": 1, \"b\": 2}]", "line 1: this object has no field"),
        ("id,a,b\n1,2,5", "line 1: it is unclear which columns"),
        ("set,a,b\n1,2,5\n2,3,4", "line 1: it is unclear which columns"),
        ("id a b\n1 2 5", "line 1: it is unclear which columns"),
        ("\"\",\"a\",\"b\"\n\"1\",2,5", "line 1: it is unclear which columns"),
        ("{2,5,7},22", "line 1: '22' stands beside a set"),
        ("\"2,5,7\",22", "line 1: its separators differ"),
        ("2 5 7,22", "line 1: its separators differ"),
        ("{5, 1,200}", "line 1: '1,200' may be one number or several"),
        ("1,050", "line 1: '050' may be one number or several"),
        ("{1}\n{2,\n3", "line 2: the bracket '{'"),
        ("[[[[[[1]]]]]]", "line 1: brackets nest at most"),
        ("moves\n# none", "sets.txt has no sets"),
        ("PK\u{3}\u{4}\0\0", "sets.txt is not text"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.starts_with("sets.txt") && error.contains(message), "{text}: {error}");
    }
}

#[test]
fn families_expand_in_order() {
    for (formulas, parameters, filter, expected) in [
        ("{s,4s,12s+1,16s+1}", "s=1..2", "", "{1,4,13,17} {2,8,25,33}"),
        ("a, b, a+b", "a=1..3 b=1..3", "a<b", "{1,2,3} {1,3,4} {2,3,5}"),
        ("(2ab^2, 2^3^a, -a^2+10, a(a+1)/2)", "a=2 b=3", "", "{3,6,36,512}"),
        ("(n+1)(n-1), n², 20-n-1", "n=3", "", "{8,9,16}"),
        ("{2n+1, 4n+1..5n}", "n=0..2", "", "{1} {3,5} {5,9,10}"),
        ("{1..n step 3, 20}", "n=6..7", "", "{1,4,20} {1,4,7,20}"),
        ("floor(n/2), ceil(n/2)+10, floor(-n/2)+9", "n=5", "", "{2,6,13}"),
        ("{9+k}", "k=-2..0", "", "{7} {8} {9}"),
        ("{9+k, j}", "k=5,-1,j=1..3_step_2", "", "{1,14} {3,14} {1,8} {3,8}"),
        (
            "[a;b]",
            "a=1..6 b=1..6",
            "1<a<b<=5 and gcd(a,b)=1 and not b%2=0",
            "{2,3} {2,5} {3,5} {4,5}",
        ),
        ("{a}", "a=0..9", "(a>0 and 6%a=0) and ((a+1)*2>6 or a=1)", "{1} {3} {6}"),
    ] {
        assert_eq!(shown(&expand(formulas, parameters, filter).unwrap()), expected);
    }
}

#[test]
fn bad_families_name_the_place_and_the_cause() {
    let deep = "(".repeat(500);
    for (formulas, parameters, filter, message) in [
        ("{s,4s+}", "s=1", "", "--family, position 7: expected a number"),
        ("{s,4t}", "s=1", "", "position 5: 't' is not a parameter"),
        ("{s 4s}", "s=1", "", "position 4: expected an operator"),
        ("{s,2s", "s=1", "", "position 6: expected an operator, ',' or '}', but found the end"),
        ("{4/2s}", "s=1", "", "position 5: expected * or parentheses"),
        ("{s}", "s=1", "s+1", "--where, position 4: expected a comparison"),
        ("{s}", "s=1", &deep, "nest at most"),
        ("{s-2}", "s=1..3", "", "at s=1: '-1' is not a move"),
        ("{s/2}", "s=3", "", "3/2 is not a whole number"),
        ("{9^9^s}", "s=9", "", "does not fit"),
        ("{s}", "s=1 t=1", "", "--param t is in neither"),
        ("{s}", "s=1 S=1", "", "given twice"),
        ("{s}", "s=1..9", "s>9", "no values"),
        ("{a,b}", "a=1..9999 b=1..9999", "", "at most 1000000 sets"),
        ("{a,b}", "a=1..9999 b=1..9999", "a=b", "combinations"),
    ] {
        let error = expand(formulas, parameters, filter).unwrap_err();
        assert!(error.contains(message), "{formulas}: {error}");
    }
}

#[test]
fn any_slice_of_an_encoded_list_can_be_read() {
    let list = expand("{a,1000b}", "a=1..20 b=1..20", "").unwrap();
    let input = list.encode().unwrap().into();
    let encoded = EncodedList::open(&input, 400).unwrap();
    assert_eq!(encoded.slice(130..400).unwrap(), list.sets[130..]);
    assert!(encoded.get(400).is_err());
    assert!(EncodedList::open(&input, 399).is_err());
    assert!(EncodedList::open(&input.slice(..100), 400).is_err());
}
