//! The real binary, end to end.

mod bad_input;
mod chomp;
mod commands;
mod faults;
mod hunt;
mod interruptions;
mod liar;
mod sandbox;
mod security;
mod verify;
mod tournament;
