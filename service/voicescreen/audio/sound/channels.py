"""The different sounds in a file. Channels are never mixed: two of opposite phase would cancel."""

from functools import cached_property

import numpy as np

from voicescreen.audio.sound.band import centred, limit_band
from voicescreen.audio.sound.decode import RATE, Channel
from voicescreen.common.arrays import Floats

_BLOCK = RATE // 10  # longer than a codec's delay, and shorter than a syllable
_ALIKE = 0.6  # two people who read at once reach about 0.3


class Signal:
    def __init__(self, channel: Channel) -> None:
        self.channel, self.recorded = channel, centred(channel.samples)

    @cached_property
    def limited(self) -> Floats:
        return limit_band(self.recorded)


def distinct_signals(channels: list[Channel]) -> list[Signal]:
    """The strongest first. Of channels that swell and fade together, only the strongest is kept."""
    signals = [*map(Signal, channels)]
    if len(signals) == 1:
        return signals
    signals.sort(key=lambda each: -float(each.limited @ each.limited))
    blocks = max(len(each.limited) for each in signals) // _BLOCK + 1
    kept: list[tuple[Signal, Floats]] = []
    for signal in signals:
        swell = _swell(signal.limited, blocks)
        if all(swell @ other < _ALIKE for _, other in kept):
            kept.append((signal, swell))
    return [signal for signal, _ in kept]


def _swell(samples: Floats, blocks: int) -> Floats:
    """The strength of each block, scaled so that the product of two is their correlation."""
    # The silence that is added gives a shape even to a vowel that fills its file.
    padded = np.pad(samples, (2 * _BLOCK, (blocks + 2) * _BLOCK - len(samples)))
    strengths = padded.reshape(-1, _BLOCK).std(axis=1)
    strengths -= strengths.mean()
    return np.asarray(strengths / (np.linalg.norm(strengths) + 1e-30))
