"""One steady "aaah"."""

from voicescreen.audio.task import Prompt, Task
from voicescreen.audio.tasks.vowel.catalogue import CANDIDATES, MEASURES

TASK = Task(
    name="vowel",
    holds="a held vowel",
    advice='take a breath and hold one steady "aaah" for about 5 seconds',
    rank=2,
    extractor="voicescreen-vowel/1",
    measures=MEASURES,
    candidates=CANDIDATES,
    prompt=Prompt(
        title="Hold a vowel",
        instruction="In a quiet room, about 10 cm from the microphone, hold one steady “aaah” "
        "for 5 seconds.",
        cue="Say “aaah”, and hold it",
        seconds=5,
    ),
)
