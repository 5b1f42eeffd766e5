//! The `nimgrid` binary.

fn main() {
    nimgrid::main(nimgrid_searches::registry())
}
