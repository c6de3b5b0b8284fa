"""Reading a text aloud."""

from voicescreen.audio.limits import MAX_SECONDS
from voicescreen.audio.task import Prompt, Task
from voicescreen.audio.tasks.reading.catalogue import CANDIDATES, MEASURES

# Plain words, sentences of mixed length, and a question, so that there is a tune to keep or lose.
_PASSAGES = {
    "it": "Ogni domenica mio zio Carlo sale in bicicletta e va al mercato del paese vicino. Compra "
    "le uova, un po’ di frutta e un mazzo di fiori per la moglie. Il mese scorso, sulla via del "
    "ritorno, un cane gli ha attraversato la strada e tutte le arance sono rotolate giù per la "
    "discesa. Chi le avrebbe raccolte? Per fortuna due bambini le hanno rincorse fino alla "
    "fontana. Lui li ha ringraziati, ne ha regalata una a ciascuno ed è tornato a casa "
    "fischiettando.",
    "en": "Every Saturday, my neighbour walks down to the harbour before the shops open. She buys "
    "bread, a little cheese, and whatever fish the boats have brought in. Last week the wind was "
    "so strong that her hat blew into the water. What could she do? A young sailor caught it with "
    "a long pole, and handed it back with a bow. She thanked him, laughed all the way home, and "
    "hung it by the stove to dry. By the evening it looked almost new, though it still smelled of "
    "the sea.",
}

TASK = Task(
    name="reading",
    holds="speech",
    advice="read a text aloud for about 30 seconds",
    rank=1,
    extractor="voicescreen-reading/2",
    measures=MEASURES,
    candidates=CANDIDATES,
    prompt=Prompt(
        title="Read aloud",
        instruction="In a quiet room, about 10 cm from the microphone, read the passage in your "
        "usual voice. It must be in your first language.",
        cue="Read now, and press Stop at the end",
        seconds=MAX_SECONDS,
        is_open_ended=True,
        passage=_PASSAGES["en"],
        passages=_PASSAGES,
    ),
)
