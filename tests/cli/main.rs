//! The real binary, end to end.

mod bad_input;
mod chomp;
mod cluster;
mod commands;
mod cycle;
mod faults;
mod hunt;
mod interruptions;
mod liar;
mod poset;
mod sandbox;
mod security;
mod tournament;
mod upgrades;
mod verify;
