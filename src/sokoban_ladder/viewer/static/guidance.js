// This module decides what the card says to a person who is playing, and which buttons it offers.

import { commentOn } from "./commentary.js";
import { counted, pushCount } from "./words.js";

const HOW_TO_MOVE = "Move with the arrow keys, WASD or a swipe; there is no undo.";
const DROPPED = "The connection broke off, and keys that had not arrived were dropped. Wait a second, then go on.";

/**
 * Return the card's comment and `actions` for a person who is playing. Each action has a `key` that also runs it.
 * `handlers` has the page's functions that the actions run.
 */
export function guidance({ state, game, step, turns, isGivingUp }, handlers) {
  if (state.halted) return commentOn(game, step);
  const deadSquares = { label: "Dead squares", key: "H", run: handlers.toggleDeadSquares };
  if (state.name === "looking-back") {
    const actions = [{ label: "Back to the game", key: "Enter", run: handlers.resume }, deadSquares];
    const clock = turns.isTimed
      ? "The clock runs on, and each turn is spent when its time ends."
      : "No move is played until you go back.";
    return { kind: "past", headline: "Looking back", detail: `This is an earlier board. ${clock}`, actions };
  }
  if (step.ending) {
    const hasNext = step.level.index + 1 < game.tiers.length;
    const actions = hasNext ? [{ label: "Next level", key: "Enter", run: handlers.nextLevel }] : [];
    return { ...commentOn(game, step), actions };
  }
  if (isGivingUp) {
    const actions = [
      { label: "Give it up", key: "Enter", run: handlers.giveUp },
      { label: "Keep playing", key: "Esc", run: handlers.resume },
    ];
    const detail = "The crates that you have parked still count.";
    return { kind: "given_up", headline: "Give up this level?", detail, actions };
  }
  const headline = `${counted(step.movesLeft, "move")} left`;
  const actions = [
    { ...deadSquares, plain: true },
    { label: "Give up", key: "G", run: handlers.askToGiveUp },
  ];
  if (turns.hasDroppedMoves) return { kind: "missed", headline, detail: DROPPED, actions };
  if (turns.movesPerTurn === 1) {
    const detail = `From its start, this level takes ${pushCount(step.level.optPushes)}. ${HOW_TO_MOVE}`;
    return { headline, detail, actions };
  }
  const when = turns.secondsLeft === null ? "when the turn's time ends" : `in ${turns.secondsLeft}\u00a0s`;
  const typed = turns.typed || "none";
  const detail = `Type or swipe up to ${turns.movesPerTurn} moves. They are sent ${when}. So far: ${typed}.`;
  return { headline, detail, actions: [{ label: "Send", key: "Enter", run: () => turns.sendByHand() }, ...actions] };
}
