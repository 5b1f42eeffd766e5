// A solved game to click through. The search says where each square leads.

import { h, latest, showError } from "./common.js";

export function boardCard(signal) {
  const ask = latest(signal);
  const [grid, verdict, trouble] = [h("div.squares"), h("p", { id: "verdict", "aria-live": "polite" }), h("div")];
  const position = h("input", { id: "position", "aria-label": "Position", spellcheck: "false" });
  const undo = h("button", { id: "undo", type: "button", onclick: () => show(trail.slice(0, -1)) }, "Undo");
  const restart = h("button", { type: "button", onclick: () => show([""]) }, "Restart");
  const onsubmit = (event) => {
    event.preventDefault();
    show([position.value]);
  };
  const element = h(
    "section.card",
    { id: "board", hidden: "" },
    h("form.bar", { onsubmit }, h("h2", "Board"), position, undo, restart),
    trouble,
    h("div.scroll", grid),
    verdict,
    h("p.faint", "Click a square to play there, or type a position. Green squares win."),
  );
  let job;
  /** The positions played, up to the one shown. */
  let trail = [];
  /** The grid's rows and columns. */
  let size;

  function square({ row, column, text, leads_to, wins }) {
    const title = `(${row},${column})${leads_to && ` leaves ${leads_to}`}${wins ? " and wins" : ""}`;
    const onclick = () => show([...trail, leads_to]);
    const button = h(wins ? "button.wins" : "button", { title, "aria-label": title, disabled: !leads_to, onclick });
    button.textContent = text || (wins ? "✓" : "");
    button.style.gridArea = `${row} / ${column}`;
    return button;
  }

  async function show(positions) {
    try {
      const board = await ask("board", { job, position: positions.at(-1) });
      element.hidden = !board;
      if (!board) return;
      trail = positions;
      // The grid keeps the largest size of the game, so that squares stay in place as others go.
      if (trail.length === 1) size = [1, 1];
      for (const { row, column } of board.squares) size = [Math.max(size[0], row), Math.max(size[1], column)];
      grid.style.setProperty("--rows", size[0]);
      grid.style.setProperty("--columns", size[1]);
      grid.replaceChildren(...board.squares.map(square));
      [position.value, verdict.textContent, undo.disabled] = [board.position, board.verdict, trail.length === 1];
      trouble.replaceChildren();
    } catch (error) {
      showError(trouble, error);
    }
  }

  return {
    element,
    load({ name }) {
      job = name;
      show([""]);
    },
  };
}
