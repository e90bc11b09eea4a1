/**
 * What the presentation proves of the moves left at a step whose board has a solution:
 * "enough", "too few", or "unknown". Short of proof, "too few for the line" says that the solver's
 * winning line starts here and does not fit; another line may take fewer moves.
 */
export function prospects({ steps, stepBudget }, step) {
  const { level } = step;
  if (level.outOfTime !== undefined) return step.tick >= (level.outOfTime ?? Infinity) ? "too few" : "enough";
  if (step.left > step.movesLeft || level.optMoves > stepBudget) return "too few";
  if (level.outcome === "solved" || step.moves === 0) return "enough";
  if (!level.winningLine) return "unknown";
  const lineStart = steps[level.lineAt];
  if (level.winningLine.moves.length <= lineStart.movesLeft) return "enough";
  return step === lineStart ? "too few for the line" : "unknown";
}
