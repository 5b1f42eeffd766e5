//! The manual's commands work and print what it shows, and its links lead somewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::markdown::{Page, ROOT, files};
use crate::sandbox::{Process, Sandbox};

/// What a command in an `sh` block is run with, in place of what it says.
const STAND_INS: [(&str, &str); 13] = [
    // Jobs that take minutes or more.
    ("--max-move 1..36", "--max-move 1..16"),
    ("--max-move 1..44", "--max-move 1..17"),
    ("--max-move 70 --explore", "--max-move 70 --explore --rounds 2"),
    ("--rows 10 --cols 42", "--rows 10 --cols 14"),
    ("2^4*3^4*5^4", "2^3*3^3*5^3"),
    // Ports that are not the test's own.
    ("0.0.0.0:7070", "127.0.0.1:0"),
    ("--dashboard 8080", "--dashboard 127.0.0.1:0"),
    // Files copied from another machine.
    ("--access reader-access.json", "--access big/reader-access.json"),
    (" --access access.json", ""),
    // Other people's programs.
    ("nauty-geng -c 4 | nauty-directg", "echo '&BP_'"),
    ("nauty-genposetg 7 t", r"printf '&BH?\n&BW?\n'"),
    ("--coordinator-job", "--coordinator-job --print && nimgrid resume hunt"),
    ("cluster kubernetes", "cluster kubernetes --print"),
];

/// How those commands start that build, install or deploy. `make test-cluster` runs the last kind.
const ELSEWHERE: [&str; 11] = [
    "make ",
    "pip ",
    "cargo ",
    "FUZZ_CASES=",
    "scripts/",
    "export ",
    "tar ",
    "cp ",
    "docker ",
    "kubectl ",
    "(umask ",
];

/// Commands that go on until they are stopped, with what they log once they work.
const SERVICES: [(&str, &str); 3] = [
    ("nimgrid coordinator", "serving"),
    ("nimgrid worker ", "working for"),
    ("nimgrid dashboard", "http"),
];

/// A reader's terminal, in a folder with the files that the pages take for granted.
struct Terminal(Sandbox);

impl Terminal {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        symlink(Path::new(ROOT).join("examples"), sandbox.path("examples")).unwrap();
        let binary = Path::new(env!("CARGO_BIN_EXE_nimgrid"));
        fs::create_dir(sandbox.path("target")).unwrap();
        symlink(binary.parent().unwrap(), sandbox.path("target/release")).unwrap();
        sandbox.write("sets.txt", "1,3\n2,3\n1,4\n");
        sandbox.write("order.txt", "a < b\nc < b\n");
        Self(sandbox)
    }

    fn start(&self, line: &str) -> Process {
        println!("$ {line}");
        let mut bash = Command::new("bash");
        bash.args(["-o", "pipefail", "-c", &format!("PATH=$PWD/target/release:$PATH; {line}")]);
        Process::start(self.0.prepare(bash, ""))
    }

    /// Runs an `sh` block.
    fn run(&self, block: &str) {
        let mut services = Vec::new();
        for line in block.lines().filter(|line| !ELSEWHERE.iter().any(|w| line.starts_with(w))) {
            let line = STAND_INS.iter().fold(line.to_owned(), |l, (old, new)| l.replace(old, new));
            match SERVICES.iter().find(|(command, _)| line.starts_with(command)) {
                Some((_, words)) => {
                    let service = self.start(&format!("exec {line}"));
                    service.wait_for_log(words);
                    services.push(service);
                }
                None => _ = self.start(&line).succeed(),
            }
        }
    }

    /// Runs a `console` block, and compares its output.
    fn replay(&self, block: &str) {
        for exchange in block.strip_prefix("$ ").unwrap().split("\n$ ") {
            let (line, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
            assert_eq!(self.start(line).succeed().trim_end(), shown.trim_end(), "{line}");
        }
    }
}

#[test]
fn every_command_works_and_prints_what_is_shown() {
    for page in Page::all() {
        let terminal = Terminal::new();
        for (language, block) in page.blocks() {
            match language {
                "sh" => terminal.run(block),
                "console" => terminal.replay(block),
                "toml" => {
                    terminal.0.write("job.toml", block);
                    terminal.run("nimgrid run job.toml --dry-run");
                }
                "text" | "rust" | "python" | "r" | "yaml" => {}
                _ => panic!("{} has a block of '{language}'", page.path.display()),
            }
        }
        let has_no_blanks = |span: &&str| !span.contains(char::is_uppercase);
        let examples = page.spans().filter(|span| span.starts_with("nimgrid solve "));
        examples.filter(has_no_blanks).for_each(|line| terminal.run(line));
    }
}

#[test]
fn the_rust_in_the_manual_is_that_of_the_example() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let sources = files("examples/euclid", "rs").into_iter().map(fs::read_to_string);
    let source = words(&sources.map(Result::unwrap).collect::<String>());
    let page = Page::read("docs/adding-a-search.md");
    let excerpts: Vec<_> = page.blocks().filter(|(language, _)| *language == "rust").collect();
    assert!(!excerpts.is_empty());
    for (_, excerpt) in excerpts {
        assert!(source.contains(&words(excerpt)), "{excerpt}");
    }
}

#[test]
fn every_link_within_the_repository_leads_somewhere() {
    for page in Page::all() {
        for link in page.links().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let is_there = target.exists()
                && (anchor.is_empty() || Page::read(target).anchors().any(|it| it == anchor));
            assert!(is_there, "{}: {link}", page.path.display());
        }
    }
}
