// What is broken and what to do about it; then what is only worth knowing.
import { findings, toneOf } from "./blame.js";
import { data } from "./data.js";
import { byId, definitions, fill, html, remark } from "./dom.js";
import { counted, formatCount } from "./format.js";
import { selectFinding, setView, view, watch } from "./view.js";

const FIRST_FINDINGS = 6;
const FIRST_NOTES = 4;

/** @param {import("./data.js").Finding} finding @param {number} index */
function findingItem(finding, index) {
  const click = () => (view.finding === index + 1 ? setView({ finding: 0 }) : selectFinding(index));
  return html(
    "li",
    { class: `finding ${toneOf(finding)}` },
    html(
      "button",
      { click },
      html("span", { class: `badge ${toneOf(finding)}` }, String(index + 1)),
      html("span", { class: "summary" }, finding.summary),
      finding.change && html("span", { class: `tag ${finding.change}` }, finding.change),
    ),
    html("p", { class: "action" }, finding.action),
    html(
      "div",
      { class: "evidence" },
      definitions([
        ["Evidence", finding.evidence],
        ["Part", html("code", {}, finding.parts.join(" and "))],
        ["Or else", finding.alternatives.join("; ")],
        ["Certainty", finding.confirmed ? "Confirmed" : "Inferred, not confirmed"],
        ["Map", finding.sampled && "Only a sample of its pairs is lit."],
      ]),
    ),
  );
}

/**
 * The first items, and the rest behind a button.
 * @param {"ol" | "ul"} tag @param {HTMLElement[]} items @param {number} first @param {string} noun
 */
function foldedList(tag, items, first, noun) {
  const list = html(tag, { class: `${noun}s folded` }, items);
  for (const item of items.slice(first)) item.classList.add("later");
  const click = () => list.classList.remove("folded");
  return [
    list,
    items.length > first &&
      html("button", { class: "link unfold", click }, `Show ${counted(items.length - first, `more ${noun}`)}`),
  ];
}

function adviceWithoutFindings() {
  if (data.diagnosis.verdict === "incomplete")
    return "Nothing is wrong in what was measured, but the run did not finish. Finish it before you rely on it.";
  if (data.diagnosis.notes.some(({ warns }) => warns)) return "None, but read the warning before you rely on that.";
  return data.maps.length
    ? "No part needs attention."
    : "The cabling shows no fault. Only a run can show what it carries.";
}

export function showFindings() {
  const { count, notes } = data.diagnosis;
  const items = findings.map(findingItem);
  const plain = notes.filter(({ warns }) => !warns).map(({ text }) => html("li", {}, text));
  const warnings = notes.filter(({ warns }) => warns).map(({ text }) => html("li", {}, text));
  fill(
    byId("findings"),
    html("h2", {}, "Findings"),
    count ? foldedList("ol", items, FIRST_FINDINGS, "finding") : html("p", {}, adviceWithoutFindings()),
    count > items.length && remark(`findings.json lists ${formatCount(count - items.length)} more.`),
    foldedList("ul", warnings, FIRST_NOTES, "warning"),
    plain.length > 0 && [html("h3", {}, "Notes"), ...foldedList("ul", plain, FIRST_NOTES, "note")],
  );
  watch(["finding"], () =>
    items.forEach((item, index) => {
      const chosen = item.classList.toggle("chosen", view.finding === index + 1);
      item.firstElementChild?.setAttribute("aria-expanded", String(chosen));
    }),
  );
}
