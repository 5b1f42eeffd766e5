//! What people type, their files, and the JSON of the API.

use nimgrid_searches::registry;
use nimgrid_shared::engine::JobSpec;
use nimgrid_shared::{BlockId, Bytes, Id, Inputs, PartSpec, Results, SearchError};

use crate::decoders::RUNS;
use crate::recording::job;
use crate::{Target, fuzz};

/// A store that cannot be opened, which ends `solve` where the long work would begin.
struct Closed;

impl Results for Closed {
    fn finished_specs(&self, _: &str) -> Result<Vec<PartSpec>, SearchError> {
        Err(SearchError::Stopped)
    }

    fn encoded_answer(&self, _: Id) -> Result<Option<Bytes>, SearchError> {
        Err(SearchError::Stopped)
    }

    fn content(&self, _: BlockId) -> Result<Bytes, SearchError> {
        Err(SearchError::Stopped)
    }
}

/// Plans a job as `--dry-run` does.
fn plans(job: &JobSpec) -> bool {
    let registry = registry();
    let Ok(search) = registry.open_search(job) else { return false };
    _ = (search.describe(), search.tables());
    search.parts().iter().take(3).all(|part| registry.open_part(part).is_ok())
}

/// Whether a command line is accepted, with `word` in place of its `@`.
fn accepts(line: &str, word: &str) -> bool {
    let words: Vec<&str> = line.split(' ').map(|w| if w == "@" { word } else { w }).collect();
    if words[0] == "run" {
        return job(&words[1..], &mut Inputs::default()).is_some_and(|job| plans(&job));
    }
    let registry = registry();
    let command = registry.game_commands().find(|game| game.get_name() == words[1]).unwrap();
    command.try_get_matches_from(&words[1..]).is_ok_and(|flags| {
        matches!(registry.explain(words[1], &flags, &Closed), Ok(_) | Err(SearchError::Stopped))
    })
}

#[test]
fn arguments() {
    let samples = [
        ("run periods --max-move @", "3..12"),
        ("run periods --max-move 20 --size @", "2..=5"),
        ("run periods --max-move 9 --max-steps @", "2.5e6"),
        ("run periods --family @ --param a=1..3,b=2..4", "{a, 4b, a(a+1)/2, gcd(a,b)^2 + b%2}"),
        ("run periods --family {a,b} --param @", "a=1..3,b=7"),
        (
            "run periods --family {a,b} --param a=1..4,b=1..4 --where @",
            "1<=a<b and not (a=2 or b/1>3)",
        ),
        ("run tournament --max-move @ --size 2", "1..10"),
        ("run poset --divisors @", "2^2*3*5"),
        ("run poset --divisors @ --max-positions 1000", "10..14"),
        ("run poset --chains @", "2x3x2"),
        ("run cycle --random 5 --vertices @", "4..9"),
        ("run cycle --random 5 --vertices 5 --weights @", "-3..7"),
        ("solve subtraction @ --max-steps 10000", "{2, 5, 7}"),
        ("solve subtraction 2,5,7 --heap @", "10^18"),
        ("solve partizan @ 2,3 --max-steps 10000", "1,3"),
        ("solve cycle ../examples/graphs/turn-matters.txt --options --moves @", "a -> b"),
        ("solve chomp @", "5,4,4,1"),
        ("solve chomp @", "3x4"),
        ("solve chomp 5,4 --reply @", "(1,3)"),
        ("solve poset --divisors 36 --position @", "{4,6,9}"),
        ("solve poset --chains 2x3 --moves @", "(2,3) (1,2)"),
        ("solve game @", "{2|1||-1/2, *3} + ^2* - +-(0.5, v)"),
        ("solve domineering @", "#..|...|.#."),
        ("solve domineering @ --nodes 3", "3x4"),
        ("run domineering --explore --from @", "#..|...|.#."),
        ("solve crash @", "2,1,.,0,-2"),
        ("solve cash-nim @", "15,12,3"),
        ("solve go @", "2x2"),
        ("solve subset-sums @ --max-steps 100", "{2, 0.5, (1+sqrt(5))/2}"),
    ];
    let target = |(line, sample): (&'static str, &str)| {
        Target::new(line, sample, move |bytes| accepts(line, &String::from_utf8_lossy(bytes)))
    };
    fuzz("arguments", samples.map(target).into());
}

#[test]
fn files() {
    let sets = [
        "Sets\n2,5,7\n1;3 # small\n\n4\t9\n",
        "S = {2, 5, 7} [1;3]\n[[2,5],[1,4]]",
        "id,moves,period\n1,\"{2,5,7}\",22\n2,\"{1,3}\",2\n",
        "a,b,c\n1,2,3\n4,5,\n",
        r#"[{"moves": [2,5,7]}, {"moves": "{1,3}"}]"#,
    ];
    let posets = [
        "a < b < d # chain\nc > a\n\"New York\" -> (1,2)\ne\n",
        "lower,upper\n1,2\n1,3\n\"2\",4\n5,\n",
        "digraph g { a -> b -> {c d} [label=\"x\"]; /* alone */ e }",
        r#"{"a": ["b", 1], "c": []}"#,
        r#"[["a", "b"], ["c"]]"#,
        "o1 = {{1, 2}, {1, x_3*(y)}}\no1 : List\n",
        "{'a': [('b', 1), \"\\u00e9\"], (1,): {2: {}}}",
        "#1,item #2 # why\n\"a\\\"\",#1\n(1,2) b {}\nb,#1\n",
        "&BH?\n&DM[???\n",
    ];
    let graphs = [
        "# roads\n1 2 3\n2 -> 1 -1/2\n2 2 1e2\n",
        "Roads;;\nFrom;To;Weight;Owner\n\"a b\";c;3;max\nc;\"a b\";-0,5;min\n",
        "c roads\np sp 2 2\na 1 2 3\na 2 1 -0.5\n",
        "digraph { edge [weight=3] 1 -> {2 3}; subgraph s { 2:n -> 1 [label=\"-1/2\"] } // end\n}",
        "graph { a [player=0, weight=2]; b [player=1, weight=<1>]; a -- b }",
        "parity 2;\nstart 1;\n1 3 0 2,1 \"a;b\";\n2 -5 1 1;\n",
        r#"strict digraph { subgraph s {a, "b" + "c"} a -> subgraph s {} [weight=1, key=k]; a -> a [weight=2] }"#,
        "(0, 0) (0, 1) {'weight': np.int64(3)}\n(0, 1) (0, 0) {'weight': 4}\n",
        ",0,1,2,3\n0,0,1,-3,7\n1,1,0,1,8\n",
        "[(1, 2, 3), ('2', 1, {'weight': -1/2}), [{1, 2}, 5]]",
        r#"{"directed": true, "nodes": [{"id": [0, 1], "owner": 1}], "links": [{"source": [0, 1], "target": [0, 1], "weight": 2}]}"#,
        "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3e0\n",
        "graph [ node [ id 0 label \"&#233;\" g [ x 1 ] ] edge [ source 0 target 0 weight 3 ] ]",
        r#"<graphml><key id="w" attr.name="weight"><default>1</default></key><graph><node id="a"/><edge source="a" target="a"><data key="w">3</data></edge></graph></graphml>"#,
    ];
    let utf16 = "\u{feff}1 2 3\r\n2 1 4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let target = |line: &'static str, sample: Vec<u8>| {
        let file = tempfile::NamedTempFile::new().unwrap();
        Target::new(line, sample, move |bytes| {
            std::fs::write(&file, bytes).unwrap();
            accepts(line, file.path().to_str().unwrap())
        })
    };
    let mut targets = vec![
        target("run cycle --file @ --weights -1..1", ">>digraph6<<&BP_\n&CSg_\n".into()),
        target("run cycle --file @", utf16),
        target(
            "run cycle --file @",
            include_bytes!("../../../tests/graph_files/edges.txt.gz").into(),
        ),
        target(
            "run cycle --file @ --owner min --dead-ends prune",
            "p x 3 3\na 1 2 1 7\na 1 3 1 7\na 3 3 2 7\n".into(),
        ),
    ];
    targets.extend(sets.map(|sample| target("run periods --sets @", sample.into())));
    targets.extend(posets.map(|sample| target("run poset --file @", sample.into())));
    targets.extend(graphs.map(|sample| target("solve cycle @ --game mean-payoff", sample.into())));
    fuzz("files", targets);
}

#[test]
fn parameters() {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut targets = Vec::new();
    for run in RUNS.iter() {
        targets.extend(run.job.clone().map(|JobSpec { search, parameters }| {
            Target::new(search.clone(), parameters, move |bytes| {
                plans(&JobSpec { search: search.clone(), parameters: text(bytes) })
            })
        }));
        let PartSpec { kind, parameters } = run.parts[0].clone();
        targets.push(Target::new(kind.clone(), parameters, move |bytes| {
            let part =
                registry().open_part(&PartSpec { kind: kind.clone(), parameters: text(bytes) });
            part.is_ok_and(|part| part.start(&nimgrid_shared::Local::default()).is_ok())
        }));
    }
    fuzz("parameters", targets);
}
