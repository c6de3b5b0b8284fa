"""Synthetic vowels and speech with known properties, and the files that people bring them in."""

import io
import math

import av
import numpy as np

# Frequency and bandwidth in Hz. Wide enough to die away within a cycle, so that cycles do not
# blur each other's jitter and shimmer.
AH_FORMANTS = ((730, 160), (1090, 180), (2440, 220))

# File kind: FFmpeg's container and encoder.
FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "flac": ("flac", "flac"),
    "mp3": ("mp3", "libmp3lame"),
    "m4a": ("ipod", "aac"),
    "ogg": ("ogg", "libopus"),
    "webm": ("webm", "libopus"),
    "aac": ("adts", "aac"),
    "aiff": ("aiff", "pcm_s16be"),
    "caf": ("caf", "pcm_s16le"),
}
OTHER_VOWELS = (
    ((350, 90), (2290, 150), (3010, 200)),
    ((730, 90), (1090, 110), (2440, 200)),
    ((400, 90), (870, 110), (2240, 200)),
    ((530, 90), (1840, 150), (2480, 200)),
)
SYLLABLE_SECONDS, CONSONANT_SECONDS = 0.2, 0.06


def vowel(
    *,
    pitch: float = 130.0,
    jitter: float = 0.5,
    shimmer: float = 3.0,
    noise: float = -25.0,
    tremor: float = 5.0,
    loudness_tremor: float = 0.0,
    tremor_hz: float = 5.5,
    drift: float = 10.0,
    seconds: float = 3.0,
    rate: int = 16_000,
    seed: int = 0,
    formants: tuple[tuple[float, float], ...] = AH_FORMANTS,
) -> np.ndarray:
    """A held "aaah" with a peak of 0.5: one burst of ringing formants for each voice cycle.

    `pitch` is in Hz. `jitter` and `shimmer` are the local kinds, in percent. `noise` is in dB
    relative to the voice, within 300-3,400 Hz, so the true HNR is its negative. `tremor` (at
    `tremor_hz`) and `drift` (at 1.3 Hz) are root-mean-square pitch changes in cents, and
    `loudness_tremor` is a root-mean-square change in percent.
    """
    random = np.random.default_rng(seed)
    tremor_phase, drift_phase = random.uniform(0, 2 * np.pi, 2)
    # Successive standard normal values differ by 2 / sqrt(pi) on average.
    per_percent = np.sqrt(np.pi) / 200
    length, onset, cycles = round(seconds * rate), 0.0, []
    while (first := math.ceil(onset * rate)) < length:
        shake = math.sqrt(2) * math.sin(2 * math.pi * tremor_hz * onset + tremor_phase)
        wander = math.sqrt(2) * math.sin(2 * math.pi * 1.3 * onset + drift_phase)
        strength = 1 + shimmer * per_percent * random.normal() + loudness_tremor / 100 * shake
        cycles.append((first, first / rate - onset, strength))
        period = 2 ** (-(tremor * shake + drift * wander) / 1200) / pitch
        onset += period * (1 + jitter * per_percent * random.normal())
    firsts, ages, strengths = np.array(cycles).T[:, :, None]
    poles = np.array([np.pi * (2j * centre - width) for centre, width in formants])
    ring = np.arange(round(0.03 * rate))
    rings = np.exp(np.outer(poles, ring / rate)) / np.arange(1, len(poles) + 1)[:, None] ** 2
    bursts = ((strengths * np.exp(ages * poles)) @ rings).imag
    samples = np.bincount((firsts.astype(int) + ring).ravel(), bursts.ravel(), length)[:length]

    hiss = np.fft.rfft(random.normal(size=len(samples)))
    hertz = np.fft.rfftfreq(len(samples), 1 / rate)
    hiss = np.fft.irfft(hiss * ((hertz > 300) & (hertz < 3400)), len(samples))
    samples += hiss * samples.std() / hiss.std() * 10 ** (noise / 20)
    time = np.arange(len(samples)) / rate
    samples *= np.clip(np.minimum(time, seconds - time) / 0.04, 0, 1)
    return 0.5 * samples / np.abs(samples).max()


def speech(
    *,
    phrases: int = 10,
    syllables: int = 7,
    pause: float = 0.5,
    pitch: float = 130.0,
    pitch_range: float = 4.0,
    rate: int = 16_000,
    seed: int = 0,
) -> np.ndarray:
    """Phrases of five syllables a second, with `pause` seconds between one voice and the next.

    The syllables' pitches are spread evenly, so that their interquartile range in semitones is
    `pitch_range`.
    """
    random = np.random.default_rng(seed)
    count = phrases * syllables
    semitones = random.permutation(np.linspace(-pitch_range, pitch_range, count))
    parts = []
    for turn, step in enumerate(semitones):
        syllable = vowel(
            pitch=pitch * 2 ** (step / 12),
            seconds=SYLLABLE_SECONDS - CONSONANT_SECONDS,
            formants=OTHER_VOWELS[turn % len(OTHER_VOWELS)],
            noise=-40,
            rate=rate,
            seed=turn,
        )
        gap = pause if (turn + 1) % syllables == 0 else CONSONANT_SECONDS
        parts += [syllable * 0.08 / syllable.std(), np.zeros(round(gap * rate))]
    samples = np.concatenate([np.zeros(rate // 4), *parts[:-1], np.zeros(rate // 4)])
    return samples + 1e-4 * random.normal(size=len(samples))


def encode(
    samples: np.ndarray,
    rate: int = 16_000,
    kind: str = "wav",
    *,
    codec: str | None = None,
    bit_rate: int = 64_000,
    options: dict[str, str] | None = None,
) -> bytes:
    """A file of one of the `FORMATS`, from samples shaped (time,) or (channels, time).

    Any other `kind` is FFmpeg's name for a container. `codec` replaces the kind's usual encoder,
    and `options` go to FFmpeg's muxer.
    """
    container, usual_codec = FORMATS.get(kind, (kind, codec))
    codec = codec or usual_codec
    channels = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo"}.get(len(channels), f"{len(channels)} channels")
    frame = av.AudioFrame.from_ndarray(channels.T.reshape(1, -1).copy(), "flt", layout)
    frame.sample_rate = rate
    frame.pts = 0
    file = io.BytesIO()
    with av.open(file, "w", format=container, container_options=options) as output:
        stream = output.add_stream(codec, 48_000 if codec == "libopus" else rate, layout=layout)
        stream.bit_rate = bit_rate
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()
