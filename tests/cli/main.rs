//! The real binary, end to end.

mod bad_input;
mod browser;
mod chomp;
mod cluster;
mod commands;
mod cycle;
mod dashboard;
mod digests;
mod docs;
mod faults;
mod findings;
mod fuzz;
mod hunt;
mod interruptions;
mod later_release;
mod liar;
mod markdown;
mod plot;
mod poset;
mod python;
mod query;
mod sandbox;
mod security;
mod tournament;
mod upgrades;
mod verify;
