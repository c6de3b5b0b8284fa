// A tab list that follows the ARIA keyboard pattern.

import { byId } from "./dom.js";

/** Calls `onSelect` with the id of the chosen panel, starting with the first. */
export function startTabs(list, onSelect) {
  const tabs = [...list.children];

  function select(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    onSelect(chosen.getAttribute("aria-controls"));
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
  select(tabs[0]);
}
