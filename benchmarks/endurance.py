"""1,000 real recordings in a row, in mixed formats and rates, on one server.

Usage: VOICESCREEN_DATA=DIR python -m benchmarks.endurance
"""

import os
from pathlib import Path

from tests.recordings import in_phone_formats, post_in_a_row
from tests.servers import serving

if __name__ == "__main__":
    recordings = in_phone_formats(Path(os.environ["VOICESCREEN_DATA"]), 200)
    with serving() as server:
        print(*post_in_a_row(server, recordings, rounds=5), sep="\n")
