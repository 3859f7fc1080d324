import pytest

from stillhouse.files import write_lines
from stillhouse.text.settings import Text
from stillhouse.text.tokeniser import Tokeniser
from stillhouse.text.vocabulary import Vocabulary

GERMAN = ["Der Hund schläft.", "Die Hunde schlafen, oder?", "Der Mann sieht den Hund."] * 2
ENGLISH = ["The dog sleeps.", "The dogs sleep, don't they?", "The man sees the dog."] * 2


@pytest.fixture(scope="session")
def learn(tmp_path_factory):
    def learn(sources=GERMAN, targets=ENGLISH, tags=2, **settings):
        text = Text(**settings)
        folder = tmp_path_factory.mktemp("tokens")
        for language, lines in (("de", sources), ("en", targets)):
            tokeniser = Tokeniser(language, text.style, text.lowercase)
            write_lines(folder / language, (" ".join(tokeniser.tokenise(line)) for line in lines))
        return Vocabulary.learn([folder / "de"], [folder / "en"], text, tags)

    return learn
