import { commentOn } from "./commentary.js";
import { counted, pushCount } from "./words.js";

const HOW_TO_MOVE = "Move with the arrow keys, WASD or a swipe; there is no undo.";

/**
 * What the card says to a person in the seat, and offers. Each action has the `key` that also runs it.
 * `can` holds what the page can do.
 */
export function guidance({ state, game, step, turns, isGivingUp }, can) {
  const dead = { label: "Dead squares", key: "H", run: can.toggleDeadSquares };
  if (state.halted) return commentOn(game, step);
  if (state.name === "looking-back") {
    const actions = [{ label: "Back to the game", key: "Enter", run: can.resume }, dead];
    const clock = turns.isTimed ? "The clock runs on, and each turn is spent when its time ends." : "No move is played until you go back.";
    return { kind: "past", headline: "Looking back", detail: `This is an earlier board. ${clock}`, actions };
  }
  if (step.ending) {
    const hasNext = step.level.index + 1 < game.tiers.length;
    return { ...commentOn(game, step), actions: hasNext ? [{ label: "Next level", key: "Enter", run: can.goOn }] : [] };
  }
  if (isGivingUp) {
    const actions = [{ label: "Give it up", key: "Enter", run: can.giveUp }, { label: "Keep playing", key: "Esc", run: can.resume }];
    return { kind: "given_up", headline: "Give up this level?", detail: "The crates that you have parked still count.", actions };
  }
  const headline = `${counted(step.movesLeft, "move")} left`;
  const actions = [{ ...dead, plain: true }, { label: "Give up", key: "G", run: can.askToGiveUp }];
  if (turns.length === 1) {
    return { headline, detail: `From its start, this level takes ${pushCount(step.level.optPushes)}. ${HOW_TO_MOVE}`, actions };
  }
  const when = turns.secondsLeft === null ? "when the turn's time ends" : `in ${turns.secondsLeft}\u00a0s`;
  const detail = `Type or swipe up to ${turns.length} moves. They are sent ${when}. So far: ${turns.moves || "none"}.`;
  return { headline, detail, actions: [{ label: "Send", key: "Enter", run: () => turns.sendByHand() }, ...actions] };
}
