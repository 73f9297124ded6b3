import copy
import json
import pickle

import pytest

from duckseg.errors import UserError
from duckseg.messages import Message, about, joined, message_of, packed, plural, unpacked


def nested():
    cause = UserError(plural("{n} row in {name!r:.5}", "{n} rows in {name!r:.5}", 1200, name="abcdefgh"))
    return about("{a}.csv", joined("; ", [cause, "{b}"]))


def test_a_message_is_its_english_text():
    assert nested() == "{a}.csv: 1,200 rows in 'abcd; {b}"
    assert str(UserError(nested())) == nested()
    assert plural("{n} row", "{n} rows", 1) == "1 row"
    assert Message('such as {{"text": {value}}}', value=1) == 'such as {"text": 1}'


@pytest.mark.parametrize(
    "carried",
    [
        lambda message: json.loads(json.dumps(packed({"errors": [message]})), object_hook=unpacked)["errors"][
            0
        ],
        lambda message: pickle.loads(pickle.dumps(message)),
        copy.deepcopy,
        lambda message: message_of(UserError(message)),
    ],
)
def test_a_message_stays_translatable_wherever_it_is_carried(carried):
    message = carried(nested())
    inner = message.values["text"].values["part0"]
    assert message == nested()
    assert (inner.template, inner.number) == ("{n} row in {name!r:.5}", 1200)
