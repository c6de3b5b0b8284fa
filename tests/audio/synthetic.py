"""Synthetic vowels with known properties, and the files that people would bring them in."""

import io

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
}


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
    samples = np.zeros(round(seconds * rate))
    ring = np.arange(round(0.03 * rate))
    onset = 0.0
    while (first := int(np.ceil(onset * rate))) < len(samples):
        shake = np.sqrt(2) * np.sin(2 * np.pi * tremor_hz * onset + tremor_phase)
        wander = np.sqrt(2) * np.sin(2 * np.pi * 1.3 * onset + drift_phase)
        age = (first + ring[: len(samples) - first]) / rate - onset
        burst = sum(
            np.exp(-np.pi * width * age) * np.sin(2 * np.pi * centre * age) / order**2
            for order, (centre, width) in enumerate(formants, start=1)
        )
        strength = 1 + shimmer * per_percent * random.normal() + loudness_tremor / 100 * shake
        samples[first : first + len(age)] += strength * burst
        period = 2 ** (-(tremor * shake + drift * wander) / 1200) / pitch
        onset += period * (1 + jitter * per_percent * random.normal())

    hiss = np.fft.rfft(random.normal(size=len(samples)))
    hertz = np.fft.rfftfreq(len(samples), 1 / rate)
    hiss = np.fft.irfft(hiss * ((hertz > 300) & (hertz < 3400)), len(samples))
    samples += hiss * samples.std() / hiss.std() * 10 ** (noise / 20)
    time = np.arange(len(samples)) / rate
    samples *= np.clip(np.minimum(time, seconds - time) / 0.04, 0, 1)
    return 0.5 * samples / np.abs(samples).max()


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

    `codec` replaces the kind's usual encoder, and `options` go to FFmpeg's muxer.
    """
    container, usual_codec = FORMATS[kind]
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
