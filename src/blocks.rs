//! `--blocks`, which the commands that may own a store share.

use anyhow::{Result, bail};
use clap::Args;
use nimgrid_client::Target;
use nimgrid_coordinator::{block_place, store_is_owned};
use nimgrid_packs::Place;

use crate::exit::BadInput;

/// What `coordinator` takes in place of the flag, for containers. Empty, it counts as unset.
const VARIABLE: &str = "NIMGRID_BLOCKS";

#[derive(Args)]
pub struct BlocksFlag {
    /// Where new blocks go from now on: a directory that all machines see, or s3://BUCKET/PREFIX
    /// [default: where they went last, at first in the store]
    #[arg(long, global = true, value_name = "PLACE", help_heading = "Block options")]
    blocks: Option<String>,
}

impl BlocksFlag {
    pub fn or_variable(self) -> Self {
        let variable = std::env::var(VARIABLE).ok().filter(|text| !text.is_empty());
        Self { blocks: self.blocks.or(variable) }
    }

    pub fn place(&self) -> Result<Option<Place>, BadInput> {
        self.blocks.as_deref().map(read_place).transpose()
    }

    /// Refuses a place that the store's owner would not use, since that is another process.
    pub fn place_for(&self, target: &Target) -> Result<Option<Place>> {
        let Some(place) = self.place()? else { return Ok(None) };
        match target {
            Target::Store(store) if !store_is_owned(store) || block_place(store)? == place => {
                Ok(Some(place))
            }
            _ => bail!(BadInput(
                "another process owns the store and chooses where blocks go; give --blocks to \
                 that coordinator, or stop it first"
                    .into()
            )),
        }
    }
}

/// The message does not repeat the text, which may hold a key.
pub fn read_place(text: &str) -> Result<Place, BadInput> {
    text.parse().map_err(|error| BadInput(format!("--blocks: {error}")))
}
