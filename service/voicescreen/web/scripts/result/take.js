// One recording: its wave, with the pauses and the pitch that were measured, and a way to hear it.

import { byId, el, fill, svg } from "../dom.js";
import { counted, measured } from "../format.js";

const WIDTH = 1000;
const HEIGHT = 100;

const [card, plot, play] = ["take", "wave", "play"].map(byId);
let shown, sound, context, playing;

function outline(buffer) {
  const samples = buffer.getChannelData(0);
  const peaks = new Float32Array(WIDTH);
  for (let channel = 0; channel < buffer.numberOfChannels; channel += 1) {
    buffer.getChannelData(channel).forEach((sample, place) => {
      const column = Math.floor((place * WIDTH) / samples.length);
      peaks[column] = Math.max(peaks[column], Math.abs(sample));
    });
  }
  const scale = HEIGHT / 2 / (Math.max(...peaks) || 1);
  return [...peaks]
    .map(
      (peak, x) =>
        `M${x} ${(HEIGHT / 2 - peak * scale).toFixed(1)}v${(2 * peak * scale).toFixed(1)}`,
    )
    .join("");
}

function draw({ timeline: { pauses, pitch }, quality }, wave) {
  const x = (seconds) => ((WIDTH * seconds) / quality.duration_s).toFixed(1);
  const hertz = pitch.map(([, each]) => each).sort((a, b) => a - b);
  const [low, high] = [hertz[0], hertz.at(-1)];
  // At least an octave, so that a flat voice looks flat.
  const octaves = Math.max(Math.log2(high / low), 1);
  const y = (each) =>
    (HEIGHT * (0.5 - (0.9 * Math.log2(each / Math.sqrt(low * high))) / octaves)).toFixed(1);
  const contour = pitch.map(
    ([time, each], place) =>
      `${time - pitch[place - 1]?.[0] < 0.05 ? "L" : "M"}${x(time)} ${y(each)}`,
  );
  const label = `${counted(pauses.length, "pause")}, and a pitch from ${Math.round(low)} to ${Math.round(high)} Hz`;
  fill(
    plot,
    svg(
      "svg",
      {
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": label,
      },
      pauses.map(([start, end]) =>
        svg("rect", { class: "pause", x: x(start), width: x(end - start), height: HEIGHT }),
      ),
      svg("path", { class: "wave", d: wave }),
      svg("path", { class: "pitch", d: contour.join("") }),
    ),
    el("i.cursor"),
  );
  fill(byId("wave-note"), `${Math.round(quality.duration_s)} seconds, with ${label}.`);
}

function stop() {
  if (playing) {
    playing.onended = null;
    playing.stop();
  }
  playing = null;
  for (const each of plot.getAnimations({ subtree: true })) each.cancel();
  fill(play, "Play");
}

function start(share) {
  stop();
  if (!sound) return;
  context ??= new AudioContext();
  playing = new AudioBufferSourceNode(context, { buffer: sound });
  playing.connect(context.destination);
  playing.onended = stop;
  playing.start(0, share * sound.duration);
  plot.lastChild.animate(
    { left: [`${100 * share}%`, "100%"], opacity: [1, 1] },
    1000 * (1 - share) * sound.duration,
  );
  fill(play, "Stop playing");
}

function check({ label, value, unit, at_least: least, at_most: most }) {
  const limit = least === null ? `at most ${measured(most)}` : `at least ${measured(least)}`;
  return el("li.note", {}, `The ${label} is ${measured(value)} ${unit}, and must be ${limit}.`);
}

export async function showTake(take) {
  card.hidden = !take;
  fill(byId("take-name"), take?.title);
  if (take?.audio === shown) return;
  stop();
  [shown, sound] = [take?.audio, null];
  if (!take) return;
  play.hidden = true;
  draw(take, "");
  fill(byId("checks"), take.quality.checks.map(check));
  try {
    const decoded = await new OfflineAudioContext(1, 1, 22_050).decodeAudioData(
      await take.audio.arrayBuffer(),
    );
    if (shown !== take.audio) return;
    sound = decoded;
    play.hidden = false;
    draw(take, outline(decoded));
  } catch {
    if (shown === take.audio) byId("wave-note").append(" This browser cannot play its format.");
  }
}

play.addEventListener("click", () => (playing ? stop() : start(0)));
plot.addEventListener("click", ({ clientX }) =>
  start((clientX - plot.getBoundingClientRect().left) / plot.clientWidth),
);
