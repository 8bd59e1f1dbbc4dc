"use strict";
// The page is whole without this script, which adds the filter.

const MOST_OPENED = 3;
const [filter, shown, unfold] = ["filter", "shown", "unfold"].map((id) => document.getElementById(id));
const textOf = (node) => node.textContent.toLowerCase();
const setHidden = (node, hidden) => node.hidden !== hidden && (node.hidden = hidden);
let topics;

function readTopics() {
  return Array.from(document.querySelectorAll(".topic"), (node) => ({
    node,
    text: textOf(node.firstElementChild) + " " + textOf(node.lastElementChild),
    more: node.querySelector(".more"),
    tests: Array.from(node.querySelectorAll(".test"), (test) => ({ node: test, text: textOf(test) })),
  }));
}

function applyFilter() {
  topics ??= readTopics();
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = [];
  let matching = 0;
  let total = 0;
  for (const topic of topics) {
    // A word that names some of a cause's tests picks those, even if its error or message has the word too.
    const open = words.filter((word) => !topic.text.includes(word) || topic.tests.some((t) => t.text.includes(word)));
    topic.matching = 0;
    for (const test of topic.tests) {
      const matches = open.every((word) => test.text.includes(word));
      setHidden(test.node, !matches);
      topic.matching += matches;
    }
    setHidden(topic.node, !topic.matching);
    topic.more?.classList.toggle("filtered", topic.matching < topic.tests.length);
    if (topic.more) topic.more.open = topic.matching < topic.tests.length;
    if (topic.matching) found.push(topic);
    matching += topic.matching;
    total += topic.tests.length;
  }
  if (words.length && found.length <= MOST_OPENED) found.forEach((topic) => (topic.node.open = true));
  for (const section of document.querySelectorAll("section")) {
    setHidden(section, !section.querySelector(".topic:not([hidden])"));
  }
  shown.value = words.length ? `${matching} of ${total}` : "";
}

filter.addEventListener("input", applyFilter);
unfold.addEventListener("click", () => {
  const open = unfold.classList.toggle("pressed");
  document.querySelectorAll(".topic").forEach((topic) => (topic.open = open));
  unfold.textContent = open ? "Collapse all" : "Expand all";
});
document.getElementById("tools").hidden = false;
