import pytest

from stillhouse.model.settings import Training
from stillhouse.model.training.history import History
from stillhouse.running.store import _low_bleu_decided
from stillhouse.training.validation import dev_scores, selecting_on
from tests.report.experiments import history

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


@pytest.mark.parametrize(
    ("dev_bleu", "chosen", "again"),
    [([1, 2], 200, False), ([1, 2], 100, True), ([6, 7], 100, False)],
)
def test_a_stored_training_is_done_again_only_if_a_low_bleu_overruled_loss(dev_bleu, chosen, again):
    settings = {"select_by": "bleu", "average": 1, "updates": 200}
    record = history(dev_bleu, False) | {"settings": settings, "chosen_updates": [chosen]}
    assert _low_bleu_decided(History.of(record)) == again
