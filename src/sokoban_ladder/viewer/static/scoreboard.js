/* global byId, html, icon, figure, counted, OUTCOMES, CAUSES */
/* exported buildScoreboard */

const END_RULES = { turnCap: "The turn cap ended the episode", wallClock: "The clock ran out", fault: "A fault ended the episode" };

function outcomeWords(game, level) {
  if (!level) return "to come";
  const words = OUTCOMES[level.outcome];
  if (level.outcome === "solved") return `${words} in ${counted(game.steps[level.last].moves, "move")}`;
  if (level.cause === "fatal_push") return `${words} · fatal push at ${game.steps[level.lostAt].tick}`;
  return level.cause && level.outcome !== "unreached" ? `${words} · ${CAUSES[level.cause]}` : words;
}

function levelRow(game, tier, index, seek) {
  const level = game.levels[index];
  const name = [`${index + 1}. `, level?.title && [html("bdi", {}, level.title), " · "], tier].flat();
  const row = html(
    "button",
    { class: "level", "data-key": index },
    icon(level?.ending),
    html("b", {}, name),
    html("small", {}, outcomeWords(game, level)),
  );
  row.disabled = !level || level.last < level.first;
  row.onclick = () => seek(level.first);
  return html("li", {}, row);
}

function buildScoreboard(presentation, game, seek) {
  const { policy, alias, variant, seed, score, perfectScore, parWeight, endRule, stopDetail } = presentation;
  document.title = `${policy} · Sokoban ladder`;
  byId("policy").textContent = policy;
  const about = [`${alias}, the blue cog`, html("bdi", {}, variant), seed && `seed ${seed}`];
  byId("about").replaceChildren(...about.filter(Boolean).flatMap((it, n) => (n ? [" · ", it] : it)));
  byId("score").textContent = figure(score.total);
  byId("perfect").textContent = endRule ? `of a perfect ${figure(perfectScore)}` : "live";
  byId("levels").replaceChildren(...presentation.tiers.map((it, n) => levelRow(game, it, n, seek)));

  const terms = [
    [`Solved weight ${score.solvedWeight} (par ${parWeight})`, score.solvedWeight * 1e6],
    [`Crates parked ${score.boxCredit}`, score.boxCredit * 1e4],
    ["Moves saved", score.movesSaved],
    ["Score", score.total, "sum"],
    endRule && ["Perfect score", perfectScore],
  ].filter(Boolean);
  byId("terms").replaceChildren(
    ...terms.flatMap(([name, points, className]) => [
      html("dt", { class: className }, name),
      html("dd", { class: className }, figure(points)),
    ]),
  );
  const ending = [END_RULES[endRule], stopDetail].filter(Boolean).join(": ");
  byId("ending").textContent = ending;
  byId("ending").hidden = !ending;
}
