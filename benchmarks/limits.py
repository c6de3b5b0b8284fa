"""Each default limit, tried just above, on a server whose processes may take 1 GiB each.

Usage: python -m benchmarks.limits
"""

import io
import resource
import sys
import time

import numpy as np
import orjson
import polars as pl

from benchmarks.harness import resident_mb
from tests.audio.synthetic import encode, vowel
from tests.servers import serving
from tests.synthetic import oxford_like
from tests.workbooks import far_cell, packed_zeros
from voicescreen.audio import MAX_SECONDS
from voicescreen.http.bodies import MAX_SINGLE_BYTES
from voicescreen.settings import MIB, Settings
from voicescreen.tables.table import MAX_COLUMNS

SINGLE, BATCH, AUDIO = "/v1/screen", "/v1/screen/batch", "/v1/screen/audio"


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def cases(settings):
    upload = settings.max_upload_mib * MIB
    rows, over = oxford_like(settings.max_batch_rows + 1), bytes(upload + 1)
    long_text = oxford_like(8).with_columns(pl.col("id") + "x" * (upload // 4))
    return {
        "single body": (SINGLE, bytes(MAX_SINGLE_BYTES + 1)),
        "single nesting": (SINGLE, b'{"a":' * 202 + b"1" + b"}" * 202),
        "id length": (SINGLE, orjson.dumps(rows.row(0, named=True) | {"id": "x" * 257})),
        "upload": (BATCH, over),
        "upload, chunked": (BATCH, iter([over[:MIB]] * settings.max_upload_mib + [b"0"])),
        "batch nesting": (BATCH, b"[" * 202 + b"]" * 202),
        "rows, CSV": (BATCH, rows.write_csv()),
        "rows, JSON": (BATCH, rows.write_json()),
        "rows, Parquet": (BATCH, saved(rows.write_parquet)),
        "rows, xlsx": (BATCH, saved(rows.write_excel)),
        "rows, 64 MiB of empty objects": (BATCH, b"[" + b"{}," * (upload // 3 - 2) + b"{}]"),
        "rows, library": (
            f"{BATCH}?engine=library",
            rows[: settings.max_library_rows + 1].write_csv(),
        ),
        "columns": (BATCH, "a," * MAX_COLUMNS + "a\n1"),
        "line length": (BATCH, "a" * (MIB + 1)),
        "workbook, unpacked": (BATCH, packed_zeros(2 * upload + 1)),
        "workbook, far cell": (BATCH, far_cell()),
        "Parquet, unpacked": (
            BATCH,
            saved(long_text.write_parquet),
        ),
        "audio duration": (AUDIO, encode(np.zeros((MAX_SECONDS + 1) * 48_000), 48_000, "flac")),
        "audio files": (AUDIO, [("file", encode(vowel()))] * (settings.max_audio_files + 1)),
    }


if __name__ == "__main__":
    failed = False
    tried = cases(Settings())
    with serving() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (2**30, 2**30))
        for name, (path, body) in tried.items():
            start = time.perf_counter()
            response = server.client.post(
                path, **{"files" if isinstance(body, list) else "content": body}
            )
            seconds = time.perf_counter() - start
            failed |= response.status_code not in (413, 422) or seconds > 1
            memory = resident_mb(server.process.pid)
            print(f"{name}: {response.status_code} in {seconds:.2f} s, {memory:.0f} MB")
    sys.exit(failed)
