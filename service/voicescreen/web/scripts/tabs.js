// A tab list that follows the ARIA keyboard pattern.

import { byId } from "./dom.js";

/** Calls `onSelect` with the id of the chosen panel. Each has an address, as in `#/voice`. */
export function startTabs(list, onSelect) {
  const tabs = [...list.children];
  const panelOf = (tab) => tab.getAttribute("aria-controls");
  const addressed = () => tabs.find((tab) => location.hash.replace(/^#\/?/, "") === panelOf(tab));

  function show(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(panelOf(tab)).hidden = tab !== chosen;
    }
    onSelect(panelOf(chosen));
  }

  function select(chosen) {
    if (chosen !== addressed()) history.pushState(null, "", `#/${panelOf(chosen)}`);
    show(chosen);
  }

  for (const [place, tab] of tabs.entries()) {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const target = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      const next = tabs.at(target % tabs.length);
      next.focus();
      select(next);
    });
  }
  addEventListener("popstate", () => show(addressed() ?? tabs[0]));
  show(addressed() ?? tabs[0]);
}
