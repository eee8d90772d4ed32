// NCCL's collectives over all GPUs.
import { curveChart } from "./chart.js";
import { data } from "./data.js";
import { card, html, remark } from "./dom.js";
import { asNumber, factColumn, flagged, listFacts } from "./facts.js";
import { formatCount, formatPlain, formatRate, formatSeconds, formatSize } from "./format.js";
import { createTable } from "./table.js";

export function collectivesSection() {
  const results = listFacts(data.collectives);
  if (!results.length) return undefined;
  const timed = results
    .map(({ facts }) => facts)
    .filter(({ bytes, busbw }) => asNumber(bytes) > 0 && asNumber(busbw) > 0);
  const curves = [...new Set(timed.map(({ operation }) => operation))].map((name) => ({
    name: formatPlain(name),
    points: timed
      .filter(({ operation }) => operation === name)
      .map(({ bytes, busbw }) => ({ x: bytes, y: busbw, title: `${formatSize(bytes)}: ${formatRate(busbw)}` })),
  }));
  const table = createTable([
    factColumn("Operation", "operation"),
    factColumn("GPUs", "gpus"),
    factColumn("Hosts", "hosts"),
    factColumn("Size", "bytes", formatSize),
    factColumn("Time", "seconds", formatSeconds),
    factColumn("algbw", "algbw", formatRate),
    factColumn("busbw", "busbw", formatRate),
    { ...factColumn("Wrong values", "wrong"), show: (wrong) => flagged(formatCount(wrong), wrong > 0) },
  ]);
  return card(
    "collectives",
    "Collectives",
    remark("algbw is the size over the time; busbw is what each link then carries, as nccl-tests defines it."),
    html(
      "div",
      { class: "charts" },
      curves.some(({ points }) => points.length > 1) && curveChart("Bus bandwidth", curves, formatSize, formatRate),
      table.show(results),
    ),
  );
}
