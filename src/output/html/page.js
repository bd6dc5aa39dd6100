// The page is complete without this script, which adds the filter and the keys.

const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
const tiles = Array.from(document.querySelectorAll("button"));
const rows = Array.from(document.querySelectorAll("tr"))
  .filter((row) => row.dataset.kinds)
  .map((row) => ({
    element: row,
    link: /** @type {HTMLAnchorElement} */ (row.querySelector("a")),
    kinds: (row.dataset.kinds ?? "").split(" "),
    words: `${row.textContent} ${row.dataset.words}`.toLowerCase(),
  }));

/** The plan that was open last, whose row gets the focus back. */
let lastPlan = "";

/** @returns {void} */
function applyFilter() {
  const kind = tiles.find((tile) => tile.ariaPressed === "true")?.dataset.kind ?? "all";
  const wanted = filter.value.toLowerCase().split(/\s+/);
  let count = 0;
  for (const row of rows) {
    const matches = row.kinds.includes(kind) && wanted.every((word) => row.words.includes(word));
    row.element.hidden = !matches;
    count += Number(matches);
  }
  shown.textContent = count === rows.length ? "" : `${count} of ${rows.length} plans`;
}

/** @returns {HTMLElement | null} */
function openPlan() {
  return document.getElementById(location.hash.slice(1))?.closest(".plan") ?? null;
}

/**
 * Goes to the next or the previous plan that the filter lets through.
 * @param {1 | -1} step
 * @returns {void}
 */
function move(step) {
  const links = rows.filter((row) => !row.element.hidden).map((row) => row.link);
  const plan = openPlan();
  const current = links.findIndex((link) => (plan ? link.hash === `#${plan.id}` : link === document.activeElement));
  const next = links[current + step];
  if (plan) {
    next?.click();
  } else {
    next?.focus();
  }
}

/** @returns {void} */
function followLocation() {
  const plan = openPlan();
  if (plan) {
    lastPlan = `#${plan.id}`;
  } else {
    rows.find((row) => row.link.hash === lastPlan)?.link.focus();
  }
}

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function followKey(event) {
  const isTyping = event.target === filter;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (isTyping ? event.key === "ArrowDown" || event.key === "Enter" : event.key === "j") {
    move(1);
  } else if (!isTyping && event.key === "k") {
    move(-1);
  } else if (!isTyping && event.key === "/" && !openPlan()) {
    filter.focus();
  } else if (event.key === "Escape" && openPlan()) {
    location.hash = "overview";
  } else {
    return;
  }
  event.preventDefault();
}

for (const tile of tiles) {
  tile.addEventListener("click", () => {
    for (const other of tiles) {
      other.ariaPressed = String(other === tile);
    }
    applyFilter();
  });
}
filter.addEventListener("input", applyFilter);
document.addEventListener("keydown", followKey);
window.addEventListener("hashchange", followLocation);
followLocation();
