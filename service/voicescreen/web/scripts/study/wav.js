// Mono 16-bit WAV. A browser's own recorder would compress the voice, which alters its measures.

const HEADER_BYTES = 44;

export function wavOf(blocks, rate) {
  const bytes = 2 * blocks.reduce((sum, block) => sum + block.length, 0);
  const view = new DataView(new ArrayBuffer(HEADER_BYTES + bytes));
  let offset = 0;
  const text = (tag) => [...tag].forEach((letter) => view.setUint8(offset++, letter.charCodeAt(0)));
  const short = (value) => view.setInt16((offset += 2) - 2, value, true);
  const long = (value) => view.setUint32((offset += 4) - 4, value, true);

  text("RIFF");
  long(HEADER_BYTES - 8 + bytes);
  text("WAVEfmt ");
  long(16); // bytes in this format chunk
  short(1); // PCM
  short(1); // channels
  long(rate);
  long(2 * rate); // bytes a second
  short(2); // bytes a sample
  short(16); // bits a sample
  text("data");
  long(bytes);
  for (const block of blocks) {
    for (const sample of block) short(Math.round(32767 * Math.max(-1, Math.min(1, sample))));
  }
  return new Blob([view], { type: "audio/wav" });
}
