// Measurements beside the maps: a soak's passes that differed, and suspects that were measured again.
import { chartFrame, linearAxis } from "./chart.js";
import { data, endpointAt } from "./data.js";
import { card, html, remark, svg } from "./dom.js";
import { flagged } from "./facts.js";
import { formatClock, formatCount, formatRate, formatValue, mapTitle } from "./format.js";
import { createTable } from "./table.js";
import { fitsSearch, watch } from "./view.js";

/** @typedef {import("./data.js").Observation} Observation */

/** As a field would hold it. @param {Observation} seen */
const resultOf = ({ rate, status }) => rate ?? -status;

/** @param {Observation} seen */
const endsOf = ({ map, from, to }) => [from, to].map((member) => endpointAt(map, member).name);

/** @param {Observation[]} events */
function timeline(events) {
  /** @param {Observation} seen */
  const share = ({ rate, usual }) => (rate === null ? 0 : Math.min(usual ? rate / usual : 1, 2));
  const end = Math.max(data.seconds, ...events.map(({ seconds }) => seconds));
  const unit = end >= 7200 ? 3600 : end >= 120 ? 60 : 1;
  const title = "Each event's rate, as a share of the first pass";
  const { element, x, y } = chartFrame(
    title,
    linearAxis(end / unit, (time) => formatClock(time * unit)),
    linearAxis(Math.max(1, ...events.map(share)), (value) => formatValue("expected", value)),
    150,
  );
  for (const seen of events)
    element.append(
      svg(
        "circle",
        { cx: x(seen.seconds / unit), cy: y(share(seen)), r: 2.5, class: share(seen) < 0.9 ? "event bad" : "event" },
        svg("title", {}, `${endsOf(seen).join(" → ")}: ${formatValue("bandwidth", resultOf(seen))}`),
      ),
    );
  return html("figure", {}, html("figcaption", {}, title), element);
}

/** @param {Observation[]} events */
function eventsTable(events) {
  /** @type {import("./table.js").Column<Observation>[]} */
  const columns = [
    { title: "Time", value: ({ seconds }) => seconds, show: formatClock },
    { title: "From", value: (seen) => endsOf(seen)[0] },
    { title: "To", value: (seen) => endsOf(seen)[1] },
    { title: "Map", value: ({ map }) => (data.maps.length > 1 ? mapTitle(map) : "") },
    { title: "Result", value: resultOf, show: (value) => flagged(formatValue("bandwidth", value), value < 0) },
    { title: "In the map", value: ({ usual }) => usual ?? undefined, show: (rate) => formatRate(rate) },
  ];
  const table = createTable(columns, 8);
  watch(["find"], () => table.show(events.filter((seen) => endsOf(seen).some(fitsSearch))));
  return table.element;
}

export function eventsSections() {
  const { list, count } = data.events;
  const [soak, again] = [true, false].map((wanted) => list.filter((seen) => seen.soak === wanted));
  const sampled = () =>
    count > list.length && remark(`A sample of the ${formatCount(count)} observations in run.json.`);
  return [
    soak.length > 0 &&
      card(
        "soak",
        "Soak",
        remark("Later passes in which a pair differed from the map."),
        sampled(),
        html("div", { class: "charts" }, timeline(soak), eventsTable(soak)),
      ),
    again.length > 0 &&
      card(
        "again",
        "Measured again",
        remark("Suspects, with the rest of the fabric idle. Fast here and slow in the map means contention."),
        sampled(),
        eventsTable(again),
      ),
  ];
}
