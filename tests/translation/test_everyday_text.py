import json
import time
from pathlib import Path

import pytest

from stillhouse.corpora.lines import MAX_LINE
from stillhouse.errors import UserError
from stillhouse.translation.names import Names
from tests.translation.models import lexicons, small_model, translator

CASES = (Path(__file__).parent / "cases.jsonl").read_text("utf-8").splitlines()


def translate(text, *arguments, html=False, **options):
    return translator(*arguments, **options).translate([text], html=html)[0]


def bracketed(text):
    return f"[{text}]"


@pytest.mark.parametrize("knows", ["words", "subwords"])
@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: case["kind"])
def test_what_users_report(case, knows):
    text, output = case["text"], translate(case["text"], knows=knows)
    for kept in case.get("keeps", ()):
        assert output.count(kept) == text.count(kept)
    if "as_if" in case:
        assert output.lower() == " ".join(translator(knows=knows).translate(case["as_if"])).lower()
    if "unchanged" in case:
        assert output == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Es regnet.\r\n\r\n\tTom ist müde.  \n", "It rains.\r\n\r\n\tTom is tired.  \n"),
        ("## Das Buch ist rot", "## The book is red"),
        ("- [x] 2) Es regnet", "- [x] 2) It rains"),
        ("| Hund | Es regnet. | 3 |", "| Dog | It rains. | 3 |"),
        ("„Es regnet. Tom ist müde.“", "„It rains. Tom is tired.“"),
        ("Tom sagt: „Es regnet! Er kommt.“", "Tom says: „It rains! He comes.“"),
        ("„Wo ist Tom?“, sagt er.", "„Where is Tom?“, says he."),
        ("Tom hat 5&nbsp;Bücher.", "Tom has 5&nbsp;books."),
        ("Ich habe Hunger 🍕 Wir gehen", "I have hunger 🍕 We go"),
        ("Priya Sharma Ist Müde.", "Priya Sharma is tired."),
        ("łukasz mag oluwaseun.", "łukasz like Oluwaseun."),
        ("Tom (mein Freund) ist müde.", "Tom (my friend) is tired."),
        ("- Wo ist Tom? - Er kommt.", "- Where is Tom? - He comes."),
        ("{\\an8}<i>er ist müde...</i>", "{\\an8}<i>he is tired...</i>"),
        ("Es regnet?!?! Tom ist müde!!!", "It rains?!?! Tom is tired!!!"),
        ("Tom ist ..... müde.", "Tom is ..... tired."),
        ("es regnet. das auto ist rot.", "it rains. the car is red."),
        ("DER HUND HEISST ŁUKASZ", "THE DOG CALLED Łukasz".upper()),
        ("Das Auto Ist Rot.", "The car is red."),
        ("Das Auto ist NICHT rot.", "The car is not red."),
        ("\ufeffTom ist mu\u0308\u00adde.\u200f", "Tom is tired."),
        ("Hund", "Dog"),
        ("Katze:", "Cat:"),
        ("Das kostet 1.234,50 €.", "The costs 1,234.50 €."),
        ("Er hat १२३ Bücher und 7 Bücher.", "He has १२३ books and 7 books."),
        ("Der A380 ist groß.", "The A380 is big."),
        ("Anna mag Priya Sharma.", "Anna like Priya Sharma."),
        ("Tom mag Привет мир.", "Tom like Привет мир."),
        ("Tom &amp; Anna gehen in den Park.", "Tom &amp; Anna go in the park."),
        ("Tom ist m&uuml;de.", "Tom is tired."),
        (
            "Tom mag [das Buch](a_(b).md) und **`a b`**.",
            "Tom like [the book](a_(b).md) and **`a b`**.",
        ),
        ("Es regnet.\\nTom hat %d Bücher.", "It rains.\\nTom has %d books."),
        ("Es regnet.\n```\nEs regnet.\n```", "It rains.\n```\nEs regnet.\n```"),
        ("<a>Hund</a><a>Katze</a>", "<a>Dog</a><a>Cat</a>"),
        ("<b>Es regnet. Tom</b> ist müde.", "<b>It rains. Tom</b> is tired."),
    ],
)
def test_everyday_text(text, expected):
    assert translate(text) == expected


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Troops left Iraq.", "Talks began in May.", "He met John."]),
        ("en", ["Mr. J. K. Smith of the U.S. Army paid 5.", "Yahoo! was there."]),
        ("de", ["Am 3. Oktober kam Dr. Müller z. B. hierher.", "Ich bin 30.", "Du auch."]),
        ("fr", ["M. Dupont est là.", "Quoi ?", "Oui !"]),
        ("el", ["Τι κάνεις;", "Είμαι καλά."]),
        ("hi", ["यह घर है।", "वह कार है।"]),
        ("ar", ["كيف حالك؟", "أنا بخير."]),
        ("zh", ["我很好。", "你好吗？", "他来了！"]),
    ],
)
def test_sentence_ends(language, sentences):
    line = ("" if language == "zh" else " ").join(sentences)
    loaded = translator(lambda text: text, "nothing", (language, "ru"))
    (output,) = loaded.translate([line])
    assert output.count(" ") == " ".join(sentences).count(" ")
    assert {t.rstrip(";?") for t in loaded.backend.asked} == {t.rstrip(";?") for t in sentences}


def test_sentences_are_joined_as_the_target_language_does():
    assert (
        translate("Es regnet. Er kommt!!", lambda _: "下雨。", "nothing", ("de", "zh"))
        == "下雨。下雨！！"
    )


def test_tags_follow_their_words():
    def reordering(text):

        return " ".join(reversed(small_model(text).lower().rstrip(".").split())) + "."

    output = translate("Tom mag <b>mein <u>Auto</u></b> und <i>Bücher</i> nicht.", reordering)
    assert output == "Not <i>books</i> and <b><u>car</u> my</b> like tom."


def test_a_stand_in_that_the_model_translates_is_found():
    def spelling_out(text):
        number = "".join(filter(str.isdigit, text))
        return f"He has {'abcdefghij'[int(number) % 7]}ty old books."

    assert translate("Er hat 3518 Bücher.", spelling_out) == "He has 3518 old books."


def test_a_name_is_kept_whole_when_the_model_garbles_half_of_it():
    def garbling(text):
        return "Prya is stuff." if "Priya" in text else small_model(text)

    assert translate("Priya Sharma ist müde.", garbling, "subwords") == "Priya Sharma is tired."


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("Er mag David.", "He likes Davod.", "He likes David."),
        ("Er mag David.", "He likes Davinain.", "He likes Davinain."),
        ("Er Regnet nicht.", "He Regnat not.", "He Regnat not."),
        ("Er mag das Problem.", "He likes the Probleem.", "He likes the Probleem."),
    ],
)
def test_only_a_garbled_name_is_respelled(text, written, expected):
    assert Names(("de", "en"), lexicons(True)).respelled(written, text) == expected


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("es", "Kostete es?", []),
        ("es", "¿Kostete es?", []),
        ("es", "Kostete Xuqz ist müde.", ["Kostete", "Xuqz"]),
        ("de", "Kostete Xuqz?", ["Xuqz"]),
        ("es", "Er mag Kostete.", ["Kostete"]),
        ("es", "Kosxuqz ist müde.", ["Kosxuqz"]),
    ],
)
def test_a_new_form_of_a_known_word_is_no_name_at_the_start(language, text, names):
    assert Names((language, "en"), lexicons(True)).unseen(text) == names


def test_unnumbered_placeholders_keep_their_order():
    output = translate("%s hat %d Bücher.", lambda text: " ".join(text.rstrip(".").split()[::-1]))
    assert output.index("%s") < output.index("%d")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("on March 15.", "on March 15."),
        ("on January 15.", "on March 15."),
        ("on the 12th of March.", "on the 15th of March."),
    ],
)
def test_a_numbered_month_gets_its_name(written, expected):
    assert translate("Vào ngày 15 tháng 3.", lambda _: written, "nothing", ("vi", "en")) == expected


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("Er mag das Auto.", "He likes the car, the car, the car.", "He likes the car."),
        ("Er mag das Auto.", "He likes the car the car; yes.", "He likes the car; yes."),
        ("Er mag das Auto.", "He likes cars Cars cars.", "He likes cars."),
        ("Er mag das Auto.", "He likes carararararararar.", "He likes car."),
        ("Er mag das Auto!", "He likes cars!!!!!!!!", "He likes cars!"),
        ("Er mag das Auto!", "He likes cars!!!!", "He likes cars!"),
        ("Er mag das Auto!", "He likes cars!!!", "He likes cars!!!"),
        ("Er mag das Auto!!!!!!!", "He likes cars!!!!!!!", "He likes cars!!!!!!!"),
        ("Er mag das Auto.", "He said that that is his car.", "He said that that is his car."),
        ("Er ist rot, rot, rot.", "He is red, red, red.", "He is red, red, red."),
    ],
)
def test_loops_are_cut(text, written, expected):
    assert translate(text, lambda _: written) == expected


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        ("aym", "Waranq waranq qullqi.", "Waranq waranq qullqi."),
        ("id", "Dia jalan pelan pelan.", "Dia jalan pelan pelan."),
        ("id", "Dia jalan pelan pelan pelan.", "Dia jalan pelan."),
        ("id", "Dia jalan pelan jalan pelan.", "Dia jalan pelan."),
        ("en-GB", "He walks slowly slowly.", "He walks slowly."),
    ],
)
def test_reduplication_is_no_loop(language, written, expected):
    assert translate("Er ist müde.", lambda _: written, "nothing", ("de", language)) == expected


def test_in_html_text_stays_text():
    page = "<p>Tom ist\n <b>müde</b>.</p><!-- Hund --><script>Hund < 3</script>\n<p>Hund</p>"
    assert translate(page, html=True, glossary={"Hund": "<dog> & co"}) == (
        "<p>Tom is <b>tired</b>.</p><!-- Hund --><script>Hund < 3</script>\n"
        "<p>&lt;dog&gt; &amp; co</p>"
    )
    assert translate("Es regnet.", lambda _: "A < b & c.", html=True) == "A &lt; b &amp; c."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Der Hund mag den Hund.", "The hound like the hound."),
        ("DER HUND IST ROT", "THE hound IS RED"),
        ("Tom mag mein Auto.", "Tom like MyCar™."),
        ("Tom mag Hundehütten.", "Tom like Hundehütten."),
        ("Tom mag Zyxtor.", "Tom like Zyx."),
        ("Tom mag node.js Pro™.", "Tom like Node."),
        ("ES ist rot und es regnet.", "Spain is red and it rains."),
    ],
)
def test_a_glossary_gives_its_terms(text, expected):
    terms = {"Hund": "hound", "mein Auto": "MyCar™", "mein": "mine", "ES": "Spain"}
    assert translate(text, glossary=terms | {"Zyxtor": "Zyx", "node.js Pro™": "Node"}) == expected


def test_a_glossary_matches_inside_a_script_without_spaces():
    output = translate(
        "我喜欢北京的冬天。",
        lambda _: "I like it.",
        "nothing",
        ("zh", "en"),
        glossary={"北京": "Peking"},
    )
    assert output.count("Peking") == 1


def test_a_glossary_file_is_read_as_a_corpus_is(tmp_path):
    (tmp_path / "terms.csv").write_text("English;German\r\nhound;Hund\r\n;\r\n", "utf-16")
    assert translate("Hund", glossary=tmp_path / "terms.csv") == "hound"


@pytest.mark.parametrize(
    ("glossary", "message"),
    [
        ([("Hund", "dog"), ("Hund", "hound")], "'Hund' as 'dog' and 'hound'"),
        ({"Hund": ""}, "'Hund' alone"),
        ({"Hund": None}, "a mapping of terms"),
        (3, "a mapping of terms"),
        ("no-such.tsv", "does not exist"),
    ],
)
def test_a_wrong_glossary_is_named(glossary, message):
    with pytest.raises(UserError, match=message):
        translator(glossary=glossary)


def test_raw_lines_reach_the_model_as_they_are():
    assert translate("  <b>ES REGNET. 1987</b>", bracketed, raw=True) == "[<b>ES REGNET. 1987</b>]"


def test_a_lost_name_gets_fewer_tries_than_a_lost_placeholder_or_code():
    def tries(span):
        loaded = translator(lambda _: "The dog is tired.")
        assert span in loaded.translate([f"Der Hund mag {span}."])[0]
        return sum(text.startswith("Der Hund mag") for text in loaded.backend.asked)

    assert tries("Oluwaseun") == 2 < min(tries("{user}"), tries("A380"))


def test_a_plain_sentence_is_translated_once():
    loaded = translator()
    loaded.translate(["Der Hund ist müde.", "Wo ist mein Auto?", "Der Hund ist müde."])
    assert loaded.backend.asked == ["Der Hund ist müde.", "Wo ist mein Auto?"]


def test_a_stream_drops_the_ends_of_a_files_lines():
    assert list(translator().stream(["Es regnet.\n", " Es regnet.\r\n"])) == [
        "It rains.",
        " It rains.",
    ]


UNITS = '<a |<a x="|<b>|<b>a |{|[|(a |a.|a@|1 |1,|`|. |- |*a|/a|A |🍕a |<code>|www.|Ł |!|a:'


@pytest.mark.parametrize("unit", UNITS.split("|"))
def test_time_grows_with_length_alone(unit):
    def seconds(length):
        start = time.process_time()
        translate("Er " + unit * (length // len(unit)) + " mag", lambda _: "a b")
        return time.process_time() - start

    assert seconds(MAX_LINE // 8) < 0.05 + 20 * seconds(MAX_LINE // 64)
