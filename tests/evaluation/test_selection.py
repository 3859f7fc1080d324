import pytest

from stillhouse.model.settings import Training
from stillhouse.training.validation import dev_scores, selecting_on

TERMS = [("Hund", "dog"), ("rote Katze", "red cat"), ("Ich sehe ihn.", "I can see him.")]


@pytest.mark.parametrize(
    ("pairs", "given", "used"),
    [
        (TERMS, "auto", "chrf"),
        (TERMS, "bleu", "bleu"),
        (TERMS[2:], "auto", "auto"),
        ([("a", "我今天想去北京。")], "auto", "auto"),
    ],
)
def test_short_references_rule_bleu_out_unless_it_is_asked_for(pairs, given, used):
    assert selecting_on(pairs, Training(select_by=given)).select_by == used


def test_a_validation_scores_what_may_pick_the_checkpoint():
    assert dev_scores(["I can see him."], TERMS[2:], "en", "auto") == {"bleu": 100}
    assert dev_scores(["I can see it"], TERMS[2:], "en", "ter")["ter"] == 25
    assert dev_scores(["seeing"], TERMS[2:], "en", "auto")["chrf"] > 0
