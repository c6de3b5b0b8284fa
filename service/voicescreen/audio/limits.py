"""How much audio one recording may hold."""

MAX_BYTES = 128 * 2**20
"""Five minutes of 48 kHz stereo WAV fit, even at 32 bits a sample."""

MAX_SECONDS = 300
MAX_CHANNELS = 16
MAX_RATE_HZ = 384_000
MIN_RATE_HZ = 7_000
"""A lower rate cannot hold the band that is analysed."""
