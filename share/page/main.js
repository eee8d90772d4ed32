// Puts the page together. A section that the run has nothing for is left out.
import { changeSection } from "./change.js";
import { collectivesSection } from "./collectives.js";
import { data } from "./data.js";
import { byId, fill, html } from "./dom.js";
import { endpointsSection } from "./endpoints.js";
import { eventsSections } from "./events.js";
import { fabricSection } from "./fabric.js";
import { showFindings } from "./findings.js";
import { showHeatmap } from "./heatmap.js";
import { nodesSection } from "./nodes.js";
import { pairsSection } from "./pairs.js";
import { railsSection } from "./rails.js";
import { settingsSection } from "./settings.js";
import { sweepSection } from "./sweep.js";
import { showVerdict } from "./verdict.js";

const measured = data.maps.length > 0;
showVerdict();
showFindings();
if (measured) {
  byId("top").classList.add("measured");
  showHeatmap(byId("top"));
  byId("top").append(pairsSection());
}

const sections = [
  changeSection(),
  railsSection(),
  sweepSection(),
  fabricSection(),
  measured && endpointsSection(),
  ...eventsSections(),
  collectivesSection(),
  nodesSection(),
  settingsSection(),
].flatMap((section) => section || []);
byId("top").after(...sections);

// Buttons, not links: the fragment holds the view.
fill(
  byId("contents"),
  sections.map((section) =>
    html("button", { click: () => section.scrollIntoView() }, section.querySelector("h2")?.textContent),
  ),
);
