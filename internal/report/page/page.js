// The page works without this. It adds the search box, the keys, the handling of focus and a word on a wrong address.
const byID = id => document.getElementById(id);
const failures = byID("failures");
const search = byID("search");
const overview = document.querySelector("main");
const rows = [...overview.querySelectorAll(".grid tbody tr")];

// A pair is the marks of both models' trials of one repeat, which open together. The new model's comes first.
const pairs = rows.flatMap(row => {
  const [inUse, fresh] = [...row.querySelectorAll(".marks")].map(cell => [...cell.querySelectorAll("a")]);
  const repeats = Math.max(inUse.length, fresh.length);
  return Array.from({length: repeats}, (_, i) => [fresh[i], inUse[i]].filter(Boolean));
});

const openTrial = () => document.querySelector(".pair :target");
let lastTrial;

// A trial that was never planned has no mark, so it goes by the other one of its pair.
function pairOf(trial) {
  return pairs.find(pair => pair.some(mark => trial.closest(".pair").contains(byID(mark.hash.slice(1)))));
}

// The mark that stands for a pair is one that the filters leave, and one with a fault if there is any.
function markFor(pair) {
  const shown = pair.filter(mark => mark.checkVisibility());
  return shown.find(mark => !mark.matches(".clean")) ?? shown[0];
}

function filter() {
  const query = search.value.trim();
  const words = query.normalize().toLowerCase().split(/[\s“”"()]+/);
  for (const row of rows) {
    const text = (row.cells[0].textContent + " " + row.dataset.words).normalize().toLowerCase();
    row.hidden = !words.every(word => text.includes(word));
  }
  const isEmpty = query !== "" && !rows.some(row => row.checkVisibility());
  byID("none").hidden = !isEmpty;
  byID("none").textContent = (failures.checked ? "No failure or doubt" : "Nothing") + " matches “" + query + "”.";
}

function follow() {
  const trial = openTrial();
  overview.inert = Boolean(trial);
  if (trial) {
    trial.focus({preventScroll: true});
  } else if (lastTrial) {
    const pair = pairOf(lastTrial);
    (pair.find(mark => mark.hash === "#" + lastTrial.id) ?? pair[0]).focus();
  }
  lastTrial = trial;

  const isUnknown = location.hash !== "" && !document.querySelector(":target");
  byID("unknown").hidden = !isUnknown;
  if (isUnknown) {
    byID("unknown").textContent = `This report has no trial at ${location.hash}. All of its trials are listed below.`;
    scrollTo(0, 0);
  }
}

// Moves to the next or the previous pair that the filters leave.
function move(by) {
  const trial = openTrial();
  const current = trial ? pairOf(trial) : pairs.find(pair => pair.includes(document.activeElement));
  const from = pairs.indexOf(current);
  const ahead = by > 0 ? pairs.slice(from + 1) : pairs.slice(0, Math.max(from, 0)).reverse();
  const next = ahead.find(markFor);
  if (next && trial) {
    location.replace(markFor(next).hash);
  } else if (next) {
    markFor(next).focus();
  }
}

function actionsFor(event) {
  if (event.target === search) {
    return {Escape: () => search.blur(), Enter: () => move(1)};
  }
  const moves = {j: () => move(1), k: () => move(-1)};
  if (openTrial()) {
    return {...moves, Escape: () => location.assign("#fixtures")};
  }
  return {...moves, f: () => failures.click(), "/": () => search.focus()};
}

addEventListener("keydown", event => {
  const action = actionsFor(event)[event.key];
  if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
});
search.addEventListener("input", filter);
failures.addEventListener("change", filter);
addEventListener("hashchange", follow);
addEventListener("pageshow", () => {
  filter();
  follow();
});
search.hidden = false;
byID("keys").hidden = false;
