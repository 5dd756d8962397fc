// The list of screens to jump to. The button with the focus is the marked one.
const list = document.getElementById("list");
const entries = [];

function element(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

outline.forEach(({ title, when, screens: names }, number) => {
  const heading = element("h2", title);
  heading.append(element("small", when ?? ""));
  const group = document.createElement("section");
  group.append(heading);
  names.forEach((name, screen) => {
    const button = element("button", name);
    button.addEventListener("click", () => {
      list.close();
      go(number, screen);
    });
    entries.push({ part: number, screen, button });
    group.append(button);
  });
  list.querySelector("nav").append(group);
});

const skipped = (STAGE.skipped ?? []).map((name) => element("p", `Skipped, since its lesson no longer has it: ${name}`));
list.append(...skipped);

function mark(entry) {
  entry.button.focus();
  entry.button.scrollIntoView({ block: "nearest" });
}

function openList() {
  const here = entries.findLast((entry) => entry.part === part && entry.screen <= at);
  for (const entry of entries) entry.button.ariaCurrent = entry === here;
  list.showModal();
  mark(here);
}

// The left and right arrows move by a whole part.
function moveMark(by, key) {
  const index = entries.findIndex((entry) => entry.button === document.activeElement);
  const byPart = key === "ArrowLeft" || key === "ArrowRight";
  const neighbour = entries.find((entry) => entry.part === entries[index]?.part + by);
  mark(byPart && neighbour ? neighbour : entries[Math.max(0, Math.min(index + by, entries.length - 1))]);
}

function jumpToMarked() {
  document.activeElement.click();
}

document.getElementById("open-list").addEventListener("click", openList);
list.addEventListener("click", () => list.close());
