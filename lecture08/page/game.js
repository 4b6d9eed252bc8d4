// Tune it yourself. Every curve, test score and rank is looked up in tables that Python made.
// Accuracies are whole numbers out of 1,000, and -1 once a run has diverged.
// A trial's `stops` are the positions of the four controls, one for each of KNOBS.

const TABLES = JSON.parse(one("#tables").textContent);
const KNOBS = ["lr", "hidden", "dropout", "weight_decay"];
const percent = (score) => (score < 0 ? "–" : `${(score / 10).toFixed(1)}%`);

function freshGame(number, earlierScores) {
  return {
    number: number % TABLES.games.length,
    trials: [], // each has its `stops` on the four controls, its `epochs`, and whether it is `dropped`
    selected: null, // a position among the trials
    chosen: null,
    stage: "playing", // then "predicting", and then "over"
    stops: KNOBS.map((name) => Math.floor(TABLES.knobs[name].length / 2)), // of the next trial
    expected: null, // the test score that the player predicts
    earlierScores,
  };
}

const FIRST_GAME = freshGame(Math.floor(Math.random() * TABLES.games.length), []);
const loadGame = () => load("game") ?? structuredClone(FIRST_GAME);
let game = loadGame();

// Make a change to the game, store it and show it. The change starts from what is stored, since
// another tab may have played on.
function play(change) {
  game = loadGame();
  change();
  save("game", game);
  showGame();
}

// A trial's entry in one of the tables: "train", "dev", "test" or "readings".
function lookUp(table, trial) {
  const [rate, hidden, dropout, decay] = trial.stops;
  const recordedRate = TABLES.games[game.number].rows[rate]; // each game shifts the rates
  return TABLES[table][recordedRate][hidden][dropout][decay];
}

// The last epoch that a trial can run: the one in which it diverges, if it does.
const lastEpochOf = (trial) => lookUp("dev", trial).indexOf(-1) + 1 || TABLES.epochs;
const epochsSpentOn = (trial) => Math.min(trial.epochs, lastEpochOf(trial));
const epochsLeft = () => game.trials.reduce((left, trial) => left - epochsSpentOn(trial), TABLES.budget);
const isOver = () => game.stage === "over";
const epochsShownOf = (trial) => (isOver() ? TABLES.epochs : trial.epochs);
const bestScoreOf = (trial) => Math.max(...lookUp("dev", trial).slice(0, epochsShownOf(trial)));
const testScore = () => TABLES.scores[lookUp("test", game.trials[game.chosen])];
const canTrain = (trial) =>
  game.stage === "playing" && !trial.dropped && epochsLeft() > 0 && trial.epochs < lastEpochOf(trial);

function train(trial, epochs) {
  if (canTrain(trial)) trial.epochs += Math.min(epochs, lastEpochOf(trial) - trial.epochs, epochsLeft());
}

// A prediction is about one trial, so choosing another clears it.
function choose() {
  if (game.chosen !== game.selected) game.expected = null;
  Object.assign(game, { chosen: game.selected, stage: "predicting" });
}

// The position of the trial that has the settings which are now on the controls, or -1.
const positionOfSameTrial = () => game.trials.findIndex((trial) => `${trial.stops}` === `${game.stops}`);

function startTrial() {
  game.selected = game.trials.length;
  game.trials.push({ stops: [...game.stops], epochs: 1, dropped: false });
}

function newGame() {
  play(() => {
    const scores = isOver() ? [...game.earlierScores, testScore()] : game.earlierScores;
    game = freshGame(game.number + 1, scores);
  });
  focusOn(one("#knob-lr"), one("#board"));
}

// When the button is pressed and is enabled, play the `change`, and afterwards call `then`.
function onPress(selector, change, then = () => {}) {
  onClick(selector, (event) => {
    game = loadGame();
    showControls(); // another tab may have made this button useless
    if (event.currentTarget.getAttribute("aria-disabled") === "true") return;
    play(change);
    then();
  });
}

const selectedTrial = () => game.trials[game.selected];
onPress("#start-trial", startTrial, () => one("#board").scrollIntoView({ block: "nearest" }));
onPress("#one-more", () => train(selectedTrial(), 1));
onPress("#to-the-end", () => train(selectedTrial(), TABLES.epochs));
onPress("#drop", () => (selectedTrial().dropped = !selectedTrial().dropped));
onPress("#choose", choose, () => focusOn(one("#expect input"), one("#board")));
onPress(
  "#not-yet",
  () => Object.assign(game, { chosen: null, stage: "playing" }),
  () => focusOn(one("#choose")),
);
onPress(
  "#test-it",
  () => Object.assign(game, { selected: game.chosen, stage: "over" }),
  () => focusOn(one("#game-result"), one("#game-result p")),
);
onClick("#new-game", () => {
  if (isOver()) newGame();
  else if (game.trials.length) askFirst(say("really_leave"), say("yes_leave"), newGame);
});

KNOBS.forEach((name, position) => {
  one(`#knob-${name}`).addEventListener("input", (event) => {
    play(() => (game.stops[position] = Number(event.target.value)));
  });
});
// A tap that moves nothing counts as a prediction too.
for (const type of ["input", "pointerup"]) {
  one("#expect input").addEventListener(type, (event) => {
    play(() => (game.expected = Number(event.target.value)));
  });
}
one("#trials tbody").addEventListener("click", (event) => {
  const row = event.target.closest("tr");
  play(() => (game.selected = row.sectionRowIndex));
  focusOn(one("#trials input:checked"));
});

keepShowing(() => {
  game = loadGame();
  showGame();
});
