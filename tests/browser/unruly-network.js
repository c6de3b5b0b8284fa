// Answers come late, out of order or not at all, and ignore their cancellation as if they had
// already left the network. After each action and each change, whatever result can be seen is noted.
(seed) => {
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  const fetchNow = window.fetch;
  window.fetch = async (address, options) => {
    const response = await fetchNow(address, { ...options, signal: null });
    await new Promise((resume) => setTimeout(resume, 300 * random() ** 3));
    if (random() < 0.15) throw new TypeError("lost");
    return response;
  };

  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (id) => document.getElementById(id).textContent;
  const value = (id) => document.getElementById(id).value;
  const inputs = {
    Measures: () => [
      value("recording-id"),
      all("[data-measure]").flatMap((box) => (box.value ? [[box.dataset.measure, box.value]] : [])),
    ],
    Table: () => [text("table-name"), value("speaker-column")],
    Voice: () => [
      value("person-id"),
      all("#takes li:not(.together) .name").map((each) => each.textContent),
    ],
  };
  window.seen = new Set();
  const look = () => {
    if (!document.getElementById("call").checkVisibility({ visibilityProperty: true })) return;
    const tab = all("[role=tab][aria-selected=true]")[0].textContent;
    const result = ["subject", "risk", "origin"].map(text);
    window.seen.add(JSON.stringify([tab, value("model"), inputs[tab](), ...result]));
  };
  const everything = { subtree: true, childList: true, attributes: true };
  new MutationObserver(look).observe(document.body, everything);
  for (const kind of ["input", "change", "click", "paste", "drop"]) {
    addEventListener(kind, () => setTimeout(look));
  }
};
