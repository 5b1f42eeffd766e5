//! Keyword arguments as the flags that the command line would be given, so that both mean the same.

use anyhow::Result;
use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};
use nimgrid::embedding::Resources;
use nimgrid_shared::SearchError;

/// Each flag's name, without `--`, and its values. A switch has none.
pub type Flags = Vec<(String, Vec<String>)>;

/// The search or game of this name. `what` is the word for those.
pub fn command(
    all: impl Iterator<Item = Command>,
    what: &str,
    name: &str,
) -> Result<Command, SearchError> {
    let mut names = Vec::new();
    for command in all {
        if command.get_name() == name {
            return Ok(command);
        }
        names.push(command.get_name().to_owned());
    }
    Err(SearchError::bad_input(format!("no {what} is called '{name}'; try {}", names.join(", "))))
}

pub fn parse(
    command: Command,
    flags: Flags,
    arguments: Vec<String>,
) -> Result<ArgMatches, SearchError> {
    let mut words = Vec::new();
    for (name, values) in flags {
        let flag = command.get_arguments().find(|flag| flag.get_long() == Some(&name));
        match flag.map(|flag| flag.get_action()) {
            _ if values.is_empty() => words.push(format!("--{name}")),
            Some(ArgAction::Append) => {
                words.extend(values.iter().map(|value| format!("--{name}={value}")))
            }
            _ => words.push(format!("--{name}={}", values.join(","))),
        }
    }
    words.extend((!arguments.is_empty()).then(|| "--".into()).into_iter().chain(arguments));
    command.no_binary_name(true).try_get_matches_from(words).map_err(|error| {
        let rendered = error.render().to_string();
        let paragraphs = rendered.trim_start_matches("error: ").split("\n\n");
        let own = paragraphs
            .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
        SearchError::bad_input(Vec::from_iter(own).join("\n\n").trim_end().to_owned())
    })
}

/// Reads `threads`, `memory` and the like.
pub fn resources(flags: Flags) -> Result<Resources> {
    let matches = parse(Resources::augment_args(Command::new("nimgrid")), flags, Vec::new())?;
    Ok(Resources::from_arg_matches(&matches)?)
}
