import time

from tests.support.store import ONION, add, choose
from webapp.corpus.review.passages import tokens_per_hour


def test_the_pace_needs_ten_seconds_of_work_and_leaves_out_pauses(space, monkeypatch):
    document, start = add(space, ONION), time.time()

    def pace_after_a_choice_at(second):
        monkeypatch.setattr(time, "time", lambda: start + second)
        choose(space, document, "בצל")
        return tokens_per_hour(space)

    paces = [pace_after_a_choice_at(second) for second in (0, 4, 8, 12, 600, 612, 5000)]
    assert paces == [None, None, None, 900, 900, 600, None]
