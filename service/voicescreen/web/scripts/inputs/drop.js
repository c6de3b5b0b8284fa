// A file chooser that also takes files dropped anywhere on the page while it is in view.

export function onFiles(chooser, receive) {
  const zone = chooser.closest(".drop");
  const concernsUs = (event) => event.dataTransfer.types.includes("Files");

  chooser.addEventListener("change", () => {
    const files = [...chooser.files];
    chooser.value = ""; // or choosing the same file again, once mended, would do nothing
    if (files.length) receive(files);
  });
  addEventListener("dragover", (event) => {
    if (!concernsUs(event)) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    if (!concernsUs(event)) return;
    event.preventDefault(); // or the browser would leave the page for the file
    zone.classList.remove("over");
    if (zone.checkVisibility()) receive([...event.dataTransfer.files]);
  });
}
