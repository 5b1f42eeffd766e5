//! The file `BLOCKS`, which lists the places that hold a store's packs, one to a line.
//!
//! New packs go to the first. The others are still read, so a store can change places, and packs can
//! be moved between them by hand. The store's own folder is always one of them.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use nimgrid_packs::Place;

use super::{Claim, StoreError};

const FILE: &str = "BLOCKS";
/// The store's own folder, which is listed by this name so that the store can move.
pub const OWN_FOLDER: &str = "blocks";

pub fn own_place(store: &Path) -> Place {
    let folder = store.join(OWN_FOLDER);
    Place::Directory(std::path::absolute(&folder).unwrap_or(folder))
}

/// Where the store in `store` puts new packs, or would if it were made.
pub fn block_place(store: &Path) -> Result<Place, StoreError> {
    Ok(read(store)?.remove(0))
}

pub fn read(store: &Path) -> Result<Vec<Place>, StoreError> {
    let text = match fs::read_to_string(store.join(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text.map_err(|error| StoreError::Io(store.into(), error))?,
    };
    let place = |(number, line): (usize, &str)| match line {
        OWN_FOLDER => Ok(own_place(store)),
        _ => line.parse().map_err(|cause| StoreError::Places(store.join(FILE), number, cause)),
    };
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let mut places = lines.map(place).collect::<Result<Vec<_>, _>>()?;
    places.extend(Some(own_place(store)).filter(|own| !places.contains(own)));
    Ok(places)
}

pub fn write<'a>(claim: &Claim, places: impl Iterator<Item = &'a Place>) -> Result<(), StoreError> {
    let own = own_place(claim.path());
    let line = |place: &Place| {
        if *place == own { format!("{OWN_FOLDER}\n") } else { format!("{place}\n") }
    };
    let text: String = places.map(line).collect();
    claim.replace(FILE, &text).map_err(|error| StoreError::Io(claim.path().into(), error))
}
