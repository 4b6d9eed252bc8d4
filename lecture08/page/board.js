// Shows the game that game.js plays. No control ever moves, so a second tap lands where the first did.

const FIRST_EXPECTATION = 700; // out of 1,000: where the slider for the predicted score starts

// Mark a button as usable or not. The `disabled` attribute would take the focus away from it.
function enable(selector, isEnabled) {
  one(selector).setAttribute("aria-disabled", !isEnabled);
}

// Where an epoch (from 0) and its score are on the chart, which shows no score below 400.
// game.html places the points of its examples in the same way.
const chartPoint = (score, epoch) => `${48 + 34 * epoch},${228 - 0.22 * Math.max(score, 400)}`;

// A trial's curve so far. `part` is "train" or "dev".
function curveOf(trial, part, className) {
  const scores = lookUp(part, trial).slice(0, epochsShownOf(trial)).filter((score) => score >= 0);
  const points = scores.map(chartPoint);
  const line = document.createElementNS("http://www.w3.org/2000/svg", "polyline");
  line.setAttribute("points", [points[0], ...points].join(" ")); // one point alone is not drawn
  line.setAttribute("class", className);
  return line;
}

function showChart() {
  const selected = selectedTrial();
  const drawn = game.trials.filter((trial) => isOver() || !trial.dropped);
  const curves = drawn.filter((trial) => trial !== selected).map((trial) => curveOf(trial, "dev", "other"));
  if (drawn.includes(selected)) curves.push(curveOf(selected, "train", "train"), curveOf(selected, "dev", "dev"));
  one("#curves").replaceChildren(...curves);
}

function rowOf(trial, position) {
  const row = element("tr", "", trial.dropped ? "dropped" : "");
  const radio = Object.assign(element("input"), { type: "radio", name: "trial" });
  radio.checked = position === game.selected;
  radio.setAttribute("aria-label", say("trial", { number: position + 1 }));
  const first = element("td");
  first.append(radio, `${position + 1}${position === game.chosen ? " ★" : ""}`);
  const values = KNOBS.map((name, i) => TABLES.knobs[name][trial.stops[i]]);
  const cells = [...values, epochsSpentOn(trial), percent(bestScoreOf(trial))];
  row.append(first, ...cells.map((cell) => element("td", cell)));
  row.classList.toggle("selected", radio.checked);
  return row;
}

let scrolledTo = null; // the position of the trial that the list was last scrolled to

function showList() {
  const list = one("#trials");
  one("tbody", list).replaceChildren(...game.trials.map(rowOf));
  const row = one(".selected", list);
  if (row && list.clientHeight && scrolledTo !== game.selected) {
    scrolledTo = game.selected;
    // Scroll the list to the row, and leave the page where it is.
    const highest = row.offsetTop - one("thead", list).offsetHeight;
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), highest);
  }
}

function describe(trial) {
  if (!trial) return say("no_trial_yet");
  const number = game.selected + 1;
  if (isOver()) {
    const key = game.selected === game.chosen ? "reading_of_chosen" : "reading";
    return say(key, { number, reading: lookUp("readings", trial) });
  }
  if (trial.dropped) return say("is_dropped", { number });
  const [train, dev] = ["train", "dev"].map((part) => lookUp(part, trial)[trial.epochs - 1]);
  const values = { number, epochs: epochsSpentOn(trial), train: percent(train), dev: percent(dev) };
  return say(dev < 0 ? "diverged" : "scores", values);
}

function showStanding() {
  one("#epochs-left").textContent = say("left", { left: epochsLeft() });
  const scores = game.trials.map(bestScoreOf);
  const best = Math.max(-1, ...scores);
  const values = { score: percent(best), number: scores.indexOf(best) + 1 };
  one("#best-so-far").textContent = best < 0 ? "" : say(isOver() ? "best_at_the_end" : "best_so_far", values);
  const earlier = game.earlierScores.map(percent).join(", ");
  one("#earlier-games").textContent = earlier && say("earlier_games", { scores: earlier });
}

function showControls() {
  const trial = selectedTrial();
  enable("#one-more", trial && canTrain(trial));
  enable("#to-the-end", trial && canTrain(trial));
  enable("#drop", trial && game.stage === "playing");
  enable("#choose", trial && !trial.dropped && !isOver());
  const isAlreadyTried = positionOfSameTrial() >= 0;
  enable("#start-trial", game.stage === "playing" && epochsLeft() > 0 && !isAlreadyTried);
  enable("#test-it", game.stage === "predicting" && game.expected !== null);
  enable("#new-game", game.trials.length > 0);
  let label = say("start_trial");
  if (isAlreadyTried) label = say("already_tried", { number: positionOfSameTrial() + 1 });
  if (!epochsLeft()) label = say("now_choose");
  one("#start-trial").textContent = label;
  one("#drop").textContent = say(trial?.dropped ? "take_back" : "drop");
  KNOBS.forEach((name, position) => (one(`#knob-${name}`).value = game.stops[position]));
  labelSlider(one("#knob-lr"), TABLES.knobs.lr[game.stops[0]]);
  one("#expect input").value = game.expected ?? FIRST_EXPECTATION;
  labelSlider(one("#expect input"), game.expected === null ? "?" : percent(game.expected));
}

function showResult() {
  const { rivals, best } = TABLES.games[game.number];
  const scorePosition = lookUp("test", game.trials[game.chosen]); // among TABLES.scores
  const gap = game.expected - testScore();
  let key = "exact";
  if (gap > 0) key = "optimistic";
  if (gap < 0) key = "modest";
  const outcome = say(key, {
    number: game.chosen + 1,
    test: percent(testScore()),
    expected: percent(game.expected),
    gap: (Math.abs(gap) / 10).toFixed(1),
  });
  const ranks = element("ul");
  for (const name of ["grid", "random", "halving"]) {
    const { median, beaten, level } = rivals[name];
    const values = {
      name: say(name),
      median: percent(median),
      beaten: beaten[scorePosition],
      level: level[scorePosition],
      of: TABLES.searches,
    };
    ranks.append(element("li", say(values.level ? "rank_with_ties" : "rank", values)));
  }
  const afterword = element("p", say("best_rate", { lr: TABLES.knobs.lr[best] }));
  one("#game-result").replaceChildren(element("p", outcome, "takeaway"), ranks, afterword);
}

function showGame() {
  showStanding();
  showChart();
  showList();
  showControls();
  one("#selected").textContent = describe(selectedTrial());
  one("#new-trial").hidden = game.stage !== "playing";
  one("#expect").hidden = game.stage !== "predicting";
  one("#game-result").hidden = !isOver();
  if (game.stage === "predicting") {
    const values = { number: game.chosen + 1, dev: percent(bestScoreOf(game.trials[game.chosen])) };
    one("#chosen").textContent = say("chosen", values);
  }
  if (isOver()) showResult();
}
