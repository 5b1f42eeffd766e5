//! A changed job file is planned or refused, and nothing else.

#[path = "../../searches/tests/fuzz/mutation.rs"]
mod mutation;

use self::mutation::{Dice, cases};
use crate::sandbox::Sandbox;

const JOB_FILES: [&str; 4] = [
    "search = \"periods\"\nname = \"hunt\"\nmax-move = \"1..9\"\ntop = 20\npriority = -1\n",
    "search = 'tournament' # pairs\nfamily = '{s,t+1}'\nparam = ['s=1..3', 't=4']\novershoot = true\n",
    "search = \"chomp\"\r\nrows = 3\r\ncols = 1_0\r\ntable = \"patterns\"\r\n",
    "search = \"cycle\"\nfile = \"graph.txt\"\ngame = \"mean-payoff\"\n",
];

#[test]
fn job_files() {
    let sandbox = Sandbox::new();
    sandbox.write("graph.txt", "1 2 3\n2 1 -1\n");
    for sample in JOB_FILES {
        sandbox.write("job.toml", sample);
        sandbox.ok("run job.toml --dry-run");
        // A process costs more than a call.
        for seed in 0..cases() / 4 {
            let changed = Dice(seed).mutate(sample.as_bytes());
            sandbox.write("job.toml", &changed);
            let ended = sandbox.spawn("run job.toml --dry-run").end();
            assert!(matches!(ended.status, Some(0 | 2)), "{}: {ended:?}", changed.escape_ascii());
        }
    }
}
