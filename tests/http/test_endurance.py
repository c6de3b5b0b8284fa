"""A server stays sound over many recordings, and after a job that failed."""

import numpy as np
import psutil

from tests.audio.synthetic import encode, vowel
from tests.recordings import in_phone_formats, post_in_a_row
from tests.servers import serving

AUDIO = "/v1/screen/audio"


def test_real_recordings_in_a_row_leave_threads_and_memory_flat(cohorts):
    recordings = in_phone_formats(cohorts, 18, seconds=25)
    with serving() as server:
        rounds = post_in_a_row(server, recordings, rounds=8)
    assert len({each.workers for each in rounds}) == 1
    assert max(each.threads for each in rounds) <= rounds[1].threads + 2
    assert rounds[-1].megabytes < 1.1 * rounds[1].megabytes


def test_a_worker_is_kept_after_a_refusal_and_replaced_after_a_failure():
    good = encode(vowel())
    huge = encode(np.zeros((8, 8000 * 299), np.float32), 8000, "flac")
    with serving(heavy_workers=1) as server:
        process = psutil.Process(server.process.pid)
        assert server.client.post(AUDIO, content=good).status_code == 200
        [worker] = process.children()
        assert server.client.post(AUDIO, content=b"RIFF").status_code == 422
        assert process.children() == [worker]

        in_use = worker.memory_info().data
        worker.rlimit(psutil.RLIMIT_DATA, (in_use + 2**25,) * 2)
        failed = server.client.post(AUDIO, content=huge)
        assert (failed.status_code, "needs over 2048 MiB" in failed.text) == (413, True)
        assert not worker.is_running()
        assert server.client.post(AUDIO, content=good).status_code == 200
