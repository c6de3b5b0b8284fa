"""Mixed traffic on 64 loopback connections, with every answer checked against a quiet one.

Usage: python -m benchmarks.soak [SECONDS]
"""

import asyncio
import hashlib
import itertools
import sys
import time
from collections import Counter, defaultdict

import httpx
import numpy as np
import orjson
import uvloop

from benchmarks.harness import resident_mb
from tests.audio.synthetic import encode, vowel
from tests.servers import serving
from tests.synthetic import oxford_like

CONNECTIONS = {"single": 49, "malformed": 4, "batch": 5, "audio": 5, "health": 1}


def traffic():
    rows = oxford_like(500, seed=11).to_dicts()
    broken = [b"{", b"[" * 9000, b'{"PPE": NaN}', b"\xff\xfe", orjson.dumps(rows[0] | {"PPE": 0})]
    tables = [oxford_like(count, seed=count).write_csv().encode() for count in (30, 1000, 10_000)]
    takes = [encode(vowel(seed=n), kind=kind) for n, kind in enumerate(("wav", "m4a", "webm"))]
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

    async def watch_memory():
        while time.monotonic() < end:
            memory.append(resident_mb(server.process.pid))
            await asyncio.sleep(0.5)

    clients = (connection(kind, n) for kind, count in CONNECTIONS.items() for n in range(count))
    await asyncio.gather(watch_memory(), *clients)
    for kind, times in latencies.items():
        middle, slow = np.percentile(times, [50, 99]) * 1000
        statuses = {status: count for (k, status), count in outcomes.items() if k == kind}
        print(f"{kind}: {statuses}, median {middle:.1f} ms, p99 {slow:.1f} ms")
    fifths = [f"{np.median(part):.0f}" for part in np.array_split(memory, 5)]
    print(f"MB with workers, median of each fifth: {', '.join(fifths)}; peak {max(memory):.0f}")
    wrong = sum(count for (kind, _), count in outcomes.items() if kind == "wrong")
    print(f"wrong answers, 500s included: {wrong}")
    return wrong


if __name__ == "__main__":
    with serving() as running:
        sys.exit(bool(uvloop.run(soak(running, float(sys.argv[1]) if sys.argv[1:] else 300))))
