//! The Hasse diagram of a position, as Graphviz DOT.

use crate::poset::input::Board;
use crate::poset::rules::Elements;

/// Draws the elements that are left, with an arrow from each to those that cover it.
pub fn draw(board: &Board, position: &Elements, winning: &[usize]) -> String {
    let id = |element: usize| quoted(&board.names[element]);
    let mut dot = String::from("digraph hasse {\n  rankdir=BT;\n  edge [arrowhead=none];\n");
    let elements = board.listed(position.iter());
    for &element in &elements {
        let name = &board.names[element];
        let mut attributes = Vec::new();
        // Graphviz would read `&lt;` in a label as `<`.
        if name.contains('&') {
            attributes.push(format!("label={}", quoted(&name.replace('&', "&amp;"))));
        }
        if winning.contains(&element) {
            attributes.push("class=winning, style=filled, fillcolor=gold, peripheries=2".into());
        }
        let list = format!(" [{}]", attributes.join(", "));
        dot += &format!("  {}{};\n", id(element), if attributes.is_empty() { "" } else { &list });
    }
    for &upper in &elements {
        for lower in board.listed(board.order.lower_covers(upper)) {
            dot += &format!("  {} -> {};\n", id(lower), id(upper));
        }
    }
    dot + "}\n"
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
