// How the run was made.
import { data } from "./data.js";
import { card, definitions, html } from "./dom.js";
import { asFacts } from "./facts.js";
import { formatPlain, formatRate, formatSize } from "./format.js";

const SETTINGS_A_COLUMN = 8;

/** @type {Map<string, (value: number) => string>} */
const SETTING_UNITS = new Map([
  ["size", formatSize],
  ["collective-size", formatSize],
  ["expect", (rate) => (rate ? formatRate(rate) : "")],
  ["ticks_per_second", (ticks) => `${(ticks / 1e6).toFixed(1)} million`],
]);

/** @param {string} title @param {import("./data.js").Facts} facts */
function settingsGroup(title, facts) {
  /** @type {[string, string][]} */
  const rows = Object.entries(facts).map(([name, value]) => {
    const format = SETTING_UNITS.get(name);
    const items = [value].flat().map((item) => (format && typeof item === "number" ? format(item) : item));
    return [name, formatPlain(items)];
  });
  const given = rows.filter(([, text]) => text);
  const columns = Array.from({ length: Math.ceil(given.length / SETTINGS_A_COLUMN) }, (_, column) =>
    definitions(given.slice(column * SETTINGS_A_COLUMN, (column + 1) * SETTINGS_A_COLUMN)),
  );
  return columns.length > 0 && html("div", {}, html("h3", {}, title), html("div", { class: "columns" }, columns));
}

export function settingsSection() {
  const nccl = data.hosts.find(({ facts }) => facts?.nccl)?.facts?.nccl;
  return card(
    "settings",
    "Settings",
    html(
      "div",
      { class: "columns" },
      settingsGroup("Options", data.settings),
      settingsGroup("Software", { ...data.software, "this page": `fabricmap ${data.version}` }),
      settingsGroup("Timer", data.timer),
      settingsGroup("NCCL", asFacts(nccl?.settings)),
    ),
  );
}
