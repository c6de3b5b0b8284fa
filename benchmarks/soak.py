"""Mixed traffic on 64 loopback connections, with every answer checked against a quiet one.

Beside them, some clients stall in mid-upload, and some never read their answer.

Usage: VOICESCREEN_DATA=DIR python -m benchmarks.soak [SECONDS]
"""

import asyncio
import hashlib
import itertools
import os
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import orjson
import psutil
import uvloop

from benchmarks.harness import resident_mb
from tests.recordings import in_phone_formats
from tests.servers import serving
from tests.synthetic import oxford_like

CONNECTIONS = {"single": 49, "malformed": 4, "batch": 5, "audio": 5, "health": 1}


def traffic():
    rows = oxford_like(500, seed=11).to_dicts()
    broken = [b"{", b"[" * 9000, b'{"PPE": NaN}', b"\xff\xfe", orjson.dumps(rows[0] | {"PPE": 0})]
    tables = [oxford_like(count, seed=count).write_csv().encode() for count in (30, 1000, 10_000)]
    takes = in_phone_formats(Path(os.environ["VOICESCREEN_DATA"]), 36)
    return {
        "single": [("POST", "/v1/screen", orjson.dumps(row)) for row in rows],
        "malformed": [("POST", "/v1/screen", body) for body in broken],
        "batch": [("POST", "/v1/screen/batch", body) for body in (*tables, b"a;b\n1", b"PK\3\4")],
        "audio": [("POST", "/v1/screen/audio", body) for body in (*takes, b"RIFF")],
        "health": [("GET", "/health", b"")],
    }


async def exchange(reader, writer, method, path, body):
    """A bare client, because httpx would use up the cores that the server needs."""
    writer.write(
        f"{method} {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n".encode()
    )
    writer.write(body)
    head = await reader.readuntil(b"\r\n\r\n")
    left = int(head.partition(b"content-length: ")[2].partition(b"\r\n")[0])
    digest = hashlib.sha256()
    while left:
        part = await reader.readexactly(min(left, 2**18))
        digest.update(part)
        left -= len(part)
    return int(head[9:12]), digest.digest()


async def soak(server, seconds):
    address = "127.0.0.1", httpx.URL(server.url).port
    requests, latencies, outcomes, memory = traffic(), defaultdict(list), Counter(), []
    threads = []
    quiet = await asyncio.open_connection(*address)
    expected = {each: await exchange(*quiet, *each) for kind in requests.values() for each in kind}
    assert all(status < 500 for status, _ in expected.values())
    end = time.monotonic() + seconds

    async def connection(kind, offset):
        streams = await asyncio.open_connection(*address)
        for request in itertools.islice(itertools.cycle(requests[kind]), offset, None):
            if (start := time.monotonic()) > end:
                return
            answer = await exchange(*streams, *request)
            latencies[kind].append(time.monotonic() - start)
            outcomes[kind, answer[0]] += 1
            if answer[0] == 503:
                await asyncio.sleep(2)
            elif answer != expected[request]:
                outcomes["wrong", answer[0]] += 1

    async def misbehave(kind, path, body, declared):
        while time.monotonic() < end:
            _, writer = await asyncio.open_connection(*address)
            writer.transport.pause_reading()
            writer.write(
                f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {declared}\r\n\r\n".encode()
                + body
            )
            outcomes[kind, 0] += 1
            await asyncio.sleep(45)  # past every limit of the server's
            writer.transport.abort()

    async def watch_memory():
        process = psutil.Process(server.process.pid)
        while time.monotonic() < end:
            with suppress(psutil.NoSuchProcess):
                threads.append(sum(each.num_threads() for each in (process, *process.children())))
                memory.append(resident_mb(process.pid))
            await asyncio.sleep(0.5)

    clients = (connection(kind, n) for kind, count in CONNECTIONS.items() for n in range(count))
    table = requests["batch"][2][2]
    bad = [
        ("stalled", "/v1/screen", b"{", 500),
        *[("stalled", "/v1/screen/batch", table[: 2**20], len(table))] * 8,
        *[("not reading", "/v1/screen/batch", table, len(table))] * 4,
    ]
    await asyncio.gather(watch_memory(), *clients, *(misbehave(*each) for each in bad))
    print(f"stalled: {outcomes['stalled', 0]}, not reading: {outcomes['not reading', 0]}")
    print(
        f"threads, most in each fifth: {[int(part.max()) for part in np.array_split(threads, 5)]}"
    )
    for kind, times in latencies.items():
        middle, slow = np.percentile(times, [50, 99]) * 1000
        statuses = {status: count for (k, status), count in outcomes.items() if k == kind}
        print(f"{kind}: {statuses}, median {middle:.1f} ms, p99 {slow:.1f} ms")
    fifths = [f"{np.median(part):.0f}" for part in np.array_split(memory, 5)]
    print(f"MB with workers, median of each fifth: {', '.join(fifths)}; peak {max(memory):.0f}")
    wrong = sum(count for (kind, _), count in outcomes.items() if kind == "wrong")
    wrong += server.log.read_bytes().count(b'"status":500')
    print(f"wrong answers, 500s included: {wrong}")
    return wrong


if __name__ == "__main__":
    with serving() as running:
        sys.exit(bool(uvloop.run(soak(running, float(sys.argv[1]) if sys.argv[1:] else 300))))
