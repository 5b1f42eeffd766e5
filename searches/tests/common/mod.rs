//! From the words of a command line to a search or an explanation.

#![allow(dead_code, reason = "each test file uses only some of these")]

use clap::{ArgMatches, Command};
use nimgrid_searches::registry;
use nimgrid_shared::{Explanation, Inputs, Local, Results, Search, SearchError};

/// What clap refuses is a failure here, so that it cannot pass for a search's own refusal.
fn flags<'a>(
    mut commands: impl Iterator<Item = Command>,
    name: &str,
    words: impl IntoIterator<Item = &'a str>,
) -> Result<ArgMatches, SearchError> {
    let command = commands.find(|command| command.get_name() == name).unwrap();
    command.no_binary_name(true).try_get_matches_from(words).map_err(SearchError::failed)
}

/// The search of `nimgrid run`. Its inputs go to `local`.
pub fn job<'a, S: Search>(
    words: impl IntoIterator<Item = &'a str>,
    local: &mut Local,
) -> Result<S, SearchError> {
    let (registry, mut inputs) = (registry(), Inputs::default());
    let flags = flags(registry.search_commands(), S::NAME, words)?;
    let spec = registry.job_from_flags(S::NAME, &flags, &mut inputs)?;
    local.add_inputs(&inputs);
    Ok(serde_json::from_str(&spec.parameters).unwrap())
}

/// What `nimgrid solve` says.
pub fn explain<'a>(
    game: &str,
    words: impl IntoIterator<Item = &'a str>,
    results: &dyn Results,
) -> Result<Explanation, SearchError> {
    let registry = registry();
    registry.explain(game, &flags(registry.game_commands(), game, words)?, results)
}
