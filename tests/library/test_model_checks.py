"""A model file that could fail in use is refused when it is loaded."""

import io
import json
import zipfile

import numpy as np
import pytest

import duckseg
from duckseg.errors import UserError
from duckseg.model import Model, shipped_model
from duckseg.model_checks import MOST_BYTES, PARTS
from duckseg.util.files import arrays_in
from tests.support.store import SHADE, add, choose, probability
from webapp.corpus.library import projects
from webapp.corpus.library.model_export import model_bytes

SHIPPED = shipped_model().files
KEYS, VALUES = np.array([1, 2], np.uint64), np.ones(2, np.float32)
NAN = float("nan")


def changed(name, changes):
    """The shipped file with these entries replaced, each by a value or by a function of the old one."""
    is_json = name.endswith(".json")
    parts = json.loads(SHIPPED.get(name, "{}")) if is_json else arrays_in(SHIPPED[name])
    parts |= {key: new(parts[key]) if callable(new) else new for key, new in changes.items()}
    if is_json:
        return json.dumps(parts).encode()
    np.savez(file := io.BytesIO(), **parts)
    return file.getvalue()


def refusal(content):
    with pytest.raises(UserError, match=r"^bad\.duck: not a usable DUCK model: ") as caught:
        Model.load(io.BytesIO(content), "bad.duck")
    return str(caught.value)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression, compresslevel=1) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def test_every_shipped_part_passes_its_check():
    repacked = {name: changed(name, {}) + b" " * name.endswith(".json") for name in SHIPPED}
    assert all(repacked[name] != SHIPPED[name] for name in SHIPPED)
    assert Model.load(io.BytesIO(Model(repacked).to_bytes())).files == repacked


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("model.json", {"format": 2, "method": "later"}, "newer DUCK"),
        ("model.json", {"levels": ["verse"]}, "no level 'verse'"),
        ("model.json", {"method": "bert"}, "'bert'"),
        ("affixes.json", {"prefixes": []}, "at least one prefix"),
        ("affixes.json", {"prefixes": [list("אבגדהוזחטי")] * 8}, "chains of prefixes"),
        ("affixes.json", {"suffixes": ["(.*)*"]}, "must be Hebrew letters"),
        ("affixes.json", {"suffixes": "הם"}, "Expected `array`"),
        ("duck-weights.json", {"document": {}}, "is missing"),
        ("duck-weights.json", {"document": lambda fit: fit | {"bias": [0.0]}}, "wrong length"),
        ("duck-weights.json", {"slots": {}}, "slots lack"),
        ("project-weights.json", {"document": {"bias": {"ב": 1e300}}}, "<= 1000"),
        ("project-weights.json", {"document": {"bias": {"ב": NAN}}}, "malformed"),
        ("hmm-counts.json", {"transitions": {}}, "length >= 1"),
        ("hmm-counts.json", {"analyses": {"ב\t\t": 1}}, "no stem"),
        ("hmm-counts.json", {"analyses": {"\tבית\t": -1}}, ">= 1"),
        (
            "ranker-modern.json",
            {"affixes": {"prefixes": [["ו"]], "suffixes": ["ה" * 99], "pronoun_stems": []}},
            "longer than",
        ),
        ("ranker-modern.json", {"lost_spaces": {}}, "'bias' is missing"),
        ("ranker-modern.npz", {"network/shapes": lambda old: old[:10]}, "wrong shape"),
        ("ranker-modern.npz", {"network/score.0": lambda old: old * NAN}, "NaN"),
        ("ranker-modern.npz", {"network/score.0": lambda old: old * 10_000}, "beyond"),
        ("ranker-modern.npz", {"usage/rows": lambda old: old[:, :3]}, "wrong shape"),
        ("ranker-modern.npz", {"usage/rows": lambda old: old[:3]}, "one row for each key"),
        ("ranker-modern.npz", {"usage/steps": lambda old: old * 9}, "not sorted"),
        ("reranker.json", {"weights": {"luck": 1}}, "'luck' is unknown"),
        ("reranker.json", {"prefixes": ["ד|"]}, "cannot be an affix"),
        ("reranker.json", {"suffixes": [""]}, "cannot be an affix"),
        ("reranker.json", {"prefixes": list("אבגדהוזחטיכלמנסעפ")}, "more than 16"),
        ("reranker.json", {"cuts": {"דלא": [[3]]}}, "not inside"),
        ("reranker.json", {"cuts": {"דלא": [[2, 1]]}}, "not inside"),
        ("reranker.json", {"cuts": {"דלא": [[0]]}}, "not inside"),
        ("reranker.json", {"cuts": {"דלא": [[1.5]]}}, "Expected `int`"),
        ("reranker.npz", {"keys": KEYS[::-1], "values": VALUES}, "not sorted"),
        ("reranker.npz", {"keys": KEYS}, "one value for each key"),
        ("reranker.npz", {"keys": KEYS, "values": VALUES * NAN}, "NaN"),
        ("reranker.npz", {"keys": KEYS.astype(float), "values": VALUES}, "not of type uint64"),
        ("reranker.npz", {"keys": np.array([{}])}, "allow_pickle"),
        ("adapter.json", {"architecture": lambda old: old | {"base": "someone/else"}}, "another encoder"),
        ("adapter.json", {"blend": {"ranker": 1}}, "'encoder' is missing"),
        ("adapter.npz", {"letter.weight": lambda old: old[:3]}, "wrong shape"),
        ("adapter.npz", {"letter.weight": lambda old: old * NAN}, "NaN"),
        ("training-forms.npz", {"keys": KEYS[0]}, "wrong shape"),
    ],
)
def test_a_bad_part_is_named_with_its_fault(name, changes, cause):
    message = refusal(shipped_model().with_files({name: changed(name, changes)}).to_bytes())
    assert f"in {name}, " in message and cause in message


@pytest.mark.parametrize("name", PARTS)
def test_a_part_that_is_garbage_is_named(name):
    assert f"in {name}, " in refusal(shipped_model().with_files({name: b"[" * 5000}).to_bytes())


def test_a_file_that_is_no_model_is_refused():
    whole = shipped_model().to_bytes()
    flipped = whole[:2_000_000] + bytes([whole[2_000_000] ^ 1]) + whole[2_000_001:]
    for content in (b"", "שלום".encode(), whole[:-100], whole[100:], flipped):
        assert "another kind of file" in refusal(content)
    assert "no model.json" in refusal(zipped({"word/document.xml": b"<w/>"}))
    assert "compression" in refusal(zipped({"model.json": b"{}"}, zipfile.ZIP_BZIP2))


def test_nothing_oversized_is_unpacked():
    bomb = zipped({"reranker.npz": bytes(MOST_BYTES + 1)})
    assert "more than 80 MB" in refusal(bomb)
    inside = shipped_model().with_files({"reranker.npz": bomb})
    assert "in reranker.npz, it unpacks to more than 80 MB" in refusal(inside.to_bytes())


def test_an_array_that_claims_to_be_huge_is_refused():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<u8", "fortran_order": False, "shape": (10**13,)})
    files = {"reranker.npz": zipped({"keys.npy": header.getvalue()})}
    assert "in reranker.npz, " in refusal(shipped_model().with_files(files).to_bytes())


def test_other_files_in_the_archive_are_dropped():
    content = shipped_model().with_files({"../model.json": b"{}", "notes.json": b"{}"}).to_bytes()
    assert Model.load(io.BytesIO(content)).files == SHIPPED


@pytest.mark.filterwarnings("error")
def test_the_most_extreme_model_that_loads_still_works_in_a_project_too(space, tmp_path):
    network = [name for name in arrays_in(SHIPPED["ranker-modern.npz"]) if name.startswith("network/")]
    files = {
        "ranker-modern.npz": changed(
            "ranker-modern.npz", dict.fromkeys(network, lambda old: np.full_like(old, 50))
        ),
        "reranker.json": changed("reranker.json", {"weights": {"duck": 1000, "prior": -1000}}),
    }
    shipped_model().with_files(files).save(tmp_path / "extreme.duck")
    for token in duckseg.load(tmp_path / "extreme.duck").segment("וכשהגענו לביתם ישבנו בצל העץ"):
        assert sum(candidate.p for candidate in token.candidates) == pytest.approx(1, abs=1e-4)
    project = projects.create(space.db, "extreme", model=Model.load(tmp_path / "extreme.duck"))
    document = add(project, SHADE)
    for reading in ("ב|צל", "הצל"):
        choose(project, document, reading)
    assert Model.load(io.BytesIO(model_bytes(project))).ranker_version == project.model.ranker_version
    assert 0 <= probability(project, document, "מ|ה|צל") <= 1
