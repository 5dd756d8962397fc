// The search page. FlexSearch ranks a word by how early it comes, so a match in a title comes first.
const index = new FlexSearch.Index({ tokenize: "forward", resolution: 100 });
passages.forEach(({ title, text }, number) => index.add(number, `${title} ${text}`));

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function card({ title, page, address, text }) {
  const item = element("li");
  item.append(element("a", { href: address, textContent: title }));
  item.append(element("p", { textContent: `${page && `${page}: `}${text.replace(/^(.{160}\S*).+/s, "$1…")}` }));
  return item;
}

// A term's definition comes first, and then the sections whose titles have her very words.
function rank({ title, address }, query) {
  const spaced = (text) => ` ${text.toLowerCase().split(/[^\p{L}\d]+/u).join(" ").trim()} `;
  const isDefinition = address.startsWith("glossary.html") && title.split(/[(),]/).map(spaced).includes(spaced(query));
  return isDefinition ? 0 : spaced(title).includes(spaced(query)) ? 1 : 2;
}

const box = document.querySelector("[type=search]");
box.oninput = () => {
  const matches = index.search(box.value, { limit: passages.length }).map((number) => passages[number]);
  const found = matches.sort((a, b) => rank(a, box.value) - rank(b, box.value)).map(card);
  document.querySelector(".cards").replaceChildren(...found);
  document.querySelector("[role=status]").textContent = box.value && `${found.length || "Nothing"} found.`;
};
addEventListener("pageshow", box.oninput); // Back brings her words back
