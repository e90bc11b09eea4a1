// This module gives the frame after any move, from a first frame and the change that each move makes.
//
// A frame is the cog's cell and then the crates' cells. A change is `[cog]`, or `[cog, index, cell]` for a push that
// puts the crate with that index on `cell`. Only one whole frame is kept. It is moved forward or back to the move that
// is asked for, so the next move costs as little on a long game as on a short one.

const isListOfCells = (list) => Array.isArray(list) && list.every(Number.isInteger);

/** Return the changes of a turn or a winning line that starts at the frame `before`. */
export function changesOf({ changes, frames }, before) {
  if (changes) return changes;
  // Up to version 4, a presentation has the whole frame after each move.
  return frames.map((frame, moveIndex) => {
    if (!isListOfCells(frame) || frame.length !== before.length) throw new TypeError("a frame is not a list of cells");
    const previous = frames[moveIndex - 1] ?? before;
    const moved = frame.findIndex((cell, place) => place > 0 && cell !== previous[place]);
    return moved < 0 ? [frame[0]] : [frame[0], moved - 1, frame[moved]];
  });
}

/** `Frames` holds the frames of a level or of a winning line. It throws a TypeError if it is given malformed data. */
export class Frames {
  #frame;
  #shownMoves = 0; // the number of moves that lead to `#frame`
  #changes = [];
  #undoings = []; // for each change that has ever been made, the change that takes it back

  constructor(first) {
    if (!isListOfCells(first)) throw new TypeError("a frame is not a list of cells");
    this.#frame = [...first];
  }

  /** Add the change that the next move makes. */
  add(change) {
    const isPush = change.length === 3 && change[1] >= 0 && change[1] < this.#frame.length - 1;
    if (!isListOfCells(change) || !(isPush || change.length === 1)) throw new TypeError("a change is malformed");
    this.#changes.push(change);
  }

  /** Return the frame after this many moves, as a new list. */
  after(moves) {
    while (this.#shownMoves < moves) {
      this.#undoings[this.#shownMoves] = this.#make(this.#changes[this.#shownMoves]);
      this.#shownMoves += 1;
    }
    while (this.#shownMoves > moves) {
      this.#shownMoves -= 1;
      this.#make(this.#undoings[this.#shownMoves]);
    }
    return this.#frame.slice();
  }

  /** Make a change to the frame that is kept, and return the change that takes it back. */
  #make([cog, index, cell]) {
    const frame = this.#frame;
    const undoing = [frame[0]];
    frame[0] = cog;
    if (index !== undefined) {
      undoing.push(index, frame[index + 1]);
      frame[index + 1] = cell;
    }
    return undoing;
  }
}

/** Return the frame after a step's move. */
export const frameOf = (step) => step.frames.after(step.frameIndex);

/** Return the frame before a step's move. */
export const frameBefore = (step) => step.frames.after(step.frameIndex - 1);
