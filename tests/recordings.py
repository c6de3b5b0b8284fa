"""Real recordings as phones save them, posted one after another."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
import psutil

from tests.audio import real
from tests.audio.alterations import read
from tests.audio.synthetic import FORMATS, encode

RATES = (44_100, 16_000, 48_000, 8000)


def in_phone_formats(cohorts, count, seconds=None):
    """Vowels and readings, each in the next format and rate."""
    paths = [row["path"] for name in ("vowels", "reading") for row in real.manifest(cohorts / name)]
    paths += real.sounds(cohorts, "librispeech")
    chosen = np.random.default_rng(0).permutation(paths)[:count]
    files = []
    for path, kind, rate in zip(chosen, cycle(FORMATS), cycle(RATES)):
        samples, _ = read(path.read_bytes(), rate)
        files.append(encode(samples[: seconds and seconds * rate], rate, kind, bit_rate=48_000))
    return files


@dataclass
class Round:
    """The server and its workers, after a round."""

    screened: int
    workers: tuple[int, ...]
    threads: int
    megabytes: float


def post_in_a_row(server, recordings, rounds):
    """Each answer must be a result or the gate's refusal, and the same in every round."""
    first, results = {}, []
    for _ in range(rounds):
        for place, data in enumerate(recordings):
            response = server.client.post("/v1/screen/audio", files={"file": ("take", data)})
            assert response.status_code in (200, 422), response.text
            assert "unreadable_audio" not in response.text
            assert first.setdefault(place, response).content == response.content
        process = psutil.Process(server.process.pid)
        family = [process, *process.children()]
        results.append(
            Round(
                screened=sum(each.is_success for each in first.values()),
                workers=tuple(each.pid for each in family[1:]),
                threads=sum(each.num_threads() for each in family),
                megabytes=sum(each.memory_info().rss for each in family) / 1e6,
            )
        )
        assert results[-1].screened > len(recordings) / 2
    return results
