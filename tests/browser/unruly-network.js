// Answers come late, out of order or not at all, and ignore their cancellation as if they had
// already left the network. After each action and each change, whatever result can be seen is noted.
(seed) => {
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  const fetchNow = window.fetch;
  window.fetch = async (address, options) => {
    const response = await fetchNow(address, { ...options, signal: null });
    await new Promise((resume) => setTimeout(resume, 300 * random() ** 3));
    if (random() < 0.15 && !window.isCalm) throw new TypeError("lost");
    return response;
  };

  const text = (id) => document.getElementById(id).textContent;
  window.seen = new Set();
  const look = () => {
    if (!document.getElementById("call").checkVisibility({ visibilityProperty: true })) return;
    const tab = document.querySelector("[role=tab][aria-selected=true]").textContent;
    const input = {
      Measures: () => document.getElementById("entry").selectedOptions[0].text,
      Table: () => text("table-name"),
      Voice: () => text("person-name"),
    };
    window.seen.add(JSON.stringify([tab, input[tab](), ...["subject", "risk", "origin"].map(text)]));
  };
  const everything = { subtree: true, childList: true, attributes: true };
  new MutationObserver(look).observe(document.body, everything);
  for (const kind of ["input", "change", "click", "paste", "drop"]) {
    addEventListener(kind, () => setTimeout(look));
  }
};
