"""Whether anybody speaks in a sound, and how many people, by the segmentation model.

The model hears ten seconds at a time, and tells up to three speakers apart within them.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicescreen.audio.segmentation import session_or_why_not
from voicescreen.audio.sound.decode import RATE
from voicescreen.common.arrays import Flags, Floats, Indices

_WINDOW = 10 * RATE
_LONGEST_HOP = 3 * _WINDOW // 4  # so that no change of speaker falls between two windows
_THREADS, _BATCH = 2, 4  # windows take a quarter less time in a batch, and 17 MB each
# Who speaks in each of the model's seven classes.
_CLASSES = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool
)


class Speakers:
    def __init__(self, samples: Floats) -> None:
        self._samples, self._length = samples, min(len(samples), _WINDOW)
        room = len(samples) - self._length
        self._firsts = np.linspace(0, room, -(-room // _LONGEST_HOP) + 1).astype(int)
        # A brief sound is most often a vowel, for which the model is never needed.
        self._under_way = self._begin() if room else None

    @property
    def why_unknown(self) -> str | None:
        """Nothing else may be asked unless this is None."""
        return self._active if isinstance(self._active, str) else None

    def share_spoken(self, moments: Floats) -> float:
        """In how many of these moments, given in seconds, somebody speaks."""
        times, active = self._frames()
        order = times.argsort(axis=None)
        spoken = active.any(axis=2).ravel()[order]
        return float(np.interp(moments, times.ravel()[order], spoken).mean())

    def share_of_others(self, start: float, end: float) -> float:
        """Of the speech between two times, how much is not its window's main speaker's."""
        times, active = self._frames()
        frames = (active & ((times >= start) & (times <= end))[..., None]).sum(axis=1)
        return float((frames.sum() - frames.max(axis=1).sum()) / max(frames.sum(), 1))

    def _frames(self) -> tuple[Floats, Flags]:
        """Times shaped (window, frame), and who speaks, shaped (window, frame, speaker)."""
        assert not isinstance(self._active, str)
        count = self._active.shape[1]
        within = (np.arange(count) + 0.5) * self._length / count
        return (self._firsts[:, None] + within) / RATE, self._active

    @cached_property
    def _active(self) -> Flags | str:
        batches = self._under_way or self._begin()
        return batches if isinstance(batches, str) else np.concatenate([*batches])

    def _begin(self) -> Iterator[Flags] | str:
        """The model does not hold the GIL, so its threads work while Praat does."""
        session = session_or_why_not()
        if isinstance(session, str):
            return session
        wave = (self._samples * (0.1 / (self._samples.std() + 1e-12))).astype(np.float32)
        windows = sliding_window_view(wave, self._length)

        def hear(firsts: Indices) -> Flags:
            [scores] = session.run(None, {"input_values": windows[firsts, None]})
            return np.asarray(_CLASSES[scores.argmax(axis=2)])

        threads = ThreadPoolExecutor(_THREADS)
        batches = threads.map(hear, np.array_split(self._firsts, -(-len(self._firsts) // _BATCH)))
        threads.shutdown(wait=False)
        return batches
