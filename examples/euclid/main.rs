//! The `nimgrid` command with one more search. `docs/adding-a-search.md` walks through it.

mod rules;
mod search;
mod square;

fn main() {
    let mut registry = nimgrid_searches::registry();
    registry.search::<search::Euclid>();
    nimgrid::main(registry)
}
