// The page is complete without this script, which adds the filter and the keys.

const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
const missing = /** @type {HTMLElement} */ (document.getElementById("missing"));
const tiles = Array.from(document.querySelectorAll("button"));
const rows = Array.from(document.querySelectorAll("tr"))
  .filter((row) => row.dataset.kinds)
  .map((row) => ({
    element: row,
    link: /** @type {HTMLAnchorElement} */ (row.querySelector("a")),
    kinds: (row.dataset.kinds ?? "").split(" "),
    words: (row.dataset.words ?? "").toLowerCase(),
  }));

/** The plan that was open last, whose row gets the focus back. */
let lastPlan = "";

/** @returns {string} */
function chosenKind() {
  return tiles.find((tile) => tile.ariaPressed === "true")?.dataset.kind ?? "all";
}

/**
 * @param {string} kind
 * @returns {void}
 */
function chooseKind(kind) {
  const chosen = tiles.find((tile) => tile.dataset.kind === kind) ?? tiles[0];
  for (const tile of tiles) {
    tile.ariaPressed = String(tile === chosen);
  }
}

/** @returns {void} */
function applyFilter() {
  const kind = chosenKind();
  // A verdict is matched from its start, so that "conformant" does not find its opposite.
  const wanted = filter.value.toLowerCase().replace(/\bnot[ -]c/g, "not_c").split(/\s+/);
  let count = 0;
  for (const row of rows) {
    const has = (/** @type {string} */ word) =>
      row.words.includes(word) || row.kinds.some((own) => own !== "all" && own.startsWith(word));
    const matches = row.kinds.includes(kind) && wanted.every(has);
    row.element.hidden = !matches;
    count += Number(matches);
  }
  shown.textContent = count === rows.length ? "" : `${count} of ${rows.length} plans`;
}

/** @returns {void} */
function saveFilter() {
  applyFilter();
  const query = new URLSearchParams();
  if (filter.value) {
    query.set("filter", filter.value);
  }
  if (chosenKind() !== "all") {
    query.set("show", chosenKind());
  }
  const address = new URL(location.href);
  address.search = query.toString();
  history.replaceState(null, "", address);
}

/** @returns {void} */
function restoreFilter() {
  const query = new URLSearchParams(location.search);
  filter.value = query.get("filter") ?? "";
  chooseKind(query.get("show") ?? "all");
  applyFilter();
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
  restoreFilter();
  const name = location.hash.slice(1);
  const isUnknown = name !== "" && !document.getElementById(name);
  // A finding that has been mended leads to its plan.
  const [planName] = name.split("~");
  if (isUnknown && document.getElementById(planName)) {
    location.replace(`#${planName}`);
    return;
  }
  missing.hidden = !isUnknown;
  missing.textContent = isUnknown ? `This report has no plan ${planName.replace(/^plan-/, "")}.` : "";
  const plan = openPlan();
  if (plan) {
    lastPlan = `#${plan.id}`;
  } else if (document.activeElement !== filter) {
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
  } else if (!isTyping && event.key === "/") {
    if (openPlan()) {
      location.hash = "overview";
    }
    filter.focus();
  } else if (event.key === "Escape" && isTyping) {
    filter.blur();
  } else if (event.key === "Escape" && openPlan()) {
    location.hash = "overview";
  } else {
    return;
  }
  event.preventDefault();
}

for (const tile of tiles) {
  tile.addEventListener("click", () => {
    chooseKind(tile.dataset.kind ?? "all");
    saveFilter();
  });
}
filter.addEventListener("input", saveFilter);
document.addEventListener("keydown", followKey);
window.addEventListener("hashchange", followLocation);
window.addEventListener("pageshow", restoreFilter);
followLocation();
