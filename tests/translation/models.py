"""Backends that need no weights: one that is like a small trained model, and one that is wild."""

import random
import tempfile
from functools import cache
from pathlib import Path

import regex

from stillhouse import Translator
from stillhouse.backends.protocol import Options, Translation
from stillhouse.files import write_lines
from stillhouse.text.lexicon import SubwordLexicon
from stillhouse.text.settings import Text
from stillhouse.text.tokeniser import Tokeniser
from stillhouse.text.vocabulary import Vocabulary
from stillhouse.text.word_lists import learn_words

GERMAN = """ich:I habe:have hat:has ist:is es:it regnet:rains müde:tired das:the der:the den:the
mein:my meine:my dein:your Auto:car Buch:book Bücher:books wir:we gehen:go in:in Park:park wo:where
Bahnhof:station Hunger:hunger er:he wurde:was geboren:born Zug:train kommt:comes um:at kostet:costs
Nummer:number schreib:write mir:me an:to auf:on hallo:hello mag:like Wort:word Freund:friend du:you
heißt:called nicht:not Problem:problem Schwester:sister Lehrerin:teacher und:and Hund:dog Katze:cat
ein:a rot:red am:on Oktober:October Tag:day sagt:says groß:big Tom:Tom John:John David:David
Anna:Anna Paul:Paul 30:30 20:20 50:50 Jacke:jacket Qualität:quality System:system Text:text
Vase:vase Öl:oil"""
WORDS = dict(pair.split(":") for pair in GERMAN.split())


@cache
def lexicons(listed):
    """As a vocabulary and a word list are learned in training."""
    chance = random.Random(0)
    sides = []
    for language, words in (("de", list(WORDS)), ("en", list(WORDS.values()))):
        lines = []
        for _ in range(1500):
            first, *rest = chance.choices(words, range(len(words) + 9, 9, -1), k=5)
            text = f"{first[0].upper()}{first[1:]} {' '.join(rest)}"
            lines.append(chance.choice(["{}.", "{}.", "{}?", "{}, Tom!"]).format(text))
        sides.append(list(map(Tokeniser(language).tokenise, lines)))
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "de"), Path(folder, "en")
        for path, side in zip(paths, sides, strict=True):
            write_lines(path, map(" ".join, side))
        vocabulary = Vocabulary.learn(paths[:1], paths[1:], Text(merges=1000))
    return tuple(
        SubwordLexicon(codec, learn_words(side) if listed else None)
        for codec, side in zip(vocabulary.codecs(("de", "en")), sides, strict=True)
    )


class Model:
    options, classic = Options(), False

    def __init__(self, write, languages):
        self.write, self.languages, self.asked = write, languages, []

    def translate(self, texts, n_best):
        self.asked += texts
        outputs = (self.write(text) if text else "" for text in texts)
        return [[Translation(text, -0.1 - text.count("stuff"), text.split())] for text in outputs]


def small_model(text):
    """Word for word. It stops after a sentence, and invents what it does not know."""
    sentence = regex.match(r"(?:\d\.|[^.?!])*+[.?!]?", text)[0]

    def translated(match):
        word = match[0]
        known = WORDS.get(word) or (not match.start() and WORDS.get(word[0].lower() + word[1:]))
        return known or ("1962" if word.isdigit() else "stuff")

    output = regex.sub(r"\d++(?:[.,:]\d++)*+|[^\s.,?!]+", translated, sentence)
    if " " not in output:
        output = "{0} is {0}.".format(output.rstrip(".?!"))
    return output[0].upper() + output[1:]


def wild_model(text):
    """Drops, repeats and invents words, stand-ins and markup."""
    chance = random.Random(text)
    junk = ["<b>", "</i>", "%s", "{name}", "🍕", "77", "Tom", "30", "**", "\U00040000", "x", "."]
    return " ".join(chance.choices([*text.split() * 2, *junk], k=chance.randint(1, 9)))


def translator(write=small_model, knows="words", languages=("de", "en"), **options):
    """The model `knows` its training `words`, only its `subwords`, or `nothing`."""
    model = Model(write, languages)
    if knows != "nothing":
        model.lexicons = lexicons(knows == "words")
    return Translator(model, **options)
