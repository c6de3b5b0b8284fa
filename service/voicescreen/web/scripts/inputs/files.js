// Files that the user gives: chosen, or dropped anywhere on the page while their `zone` is in view.

import { SMALLER } from "../api.js";
import { whole } from "../format.js";

export function onFiles(chooser, zone, receive) {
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
    const files = [...event.dataTransfer.files];
    if (files.length && zone.checkVisibility()) receive(files);
  });
}

/** The file's bytes as they are now. A result must not change, or fail, when the disk does. */
export async function bytesOf(file, { max_upload_bytes: most }) {
  if (file.size > most) {
    throw new Error(
      `This file is over ${whole(most / 2 ** 20)} MB, which is the most that the service takes. ${SMALLER}`,
    );
  }
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Error("This is a folder, or cannot be read. Give the files themselves.");
  }
}
