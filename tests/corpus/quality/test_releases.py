import hashlib
import json
import re
from collections import Counter
from io import BytesIO

import pytest

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.formats.reading import read_file, read_paths
from tests.formats.helpers import assert_valid
from tests.support.quality import release, sweep, unzipped
from tests.support.store import ONION, SHADE, add, choose, import_all, spans_of
from tests.support.team import join
from webapp.corpus.library import exporting, filing, projects
from webapp.corpus.quality import rulings
from webapp.corpus.quality.release import archives, making
from webapp.corpus.quality.release.splits import SHARES, deal
from webapp.corpus.review import decisions
from webapp.corpus.storage import jobs
from webapp.corpus.team import guidelines
from webapp.corpus.worker.runner import Worker


def swept(space, numbers):
    ids = [add(space, f"{number}. {(ONION, SHADE)[number % 2]}", f"מסמך {number}") for number in numbers]
    for document in ids:
        sweep(space, document)
    return ids


def sentences(files):
    """Each sentence's split and text, by its id."""
    found = [
        (id, (split, text))
        for split in SHARES
        for id, text in re.findall(
            r"# sent_id = (.*)\n(?:#.*\n)*?# text = (.*)", files.get(f"{split}.conllu", "")
        )
    ]
    assert len(dict(found)) == len(found)
    return dict(found)


def import_gold(space, name, text):
    report = import_all(space, read_file(name, BytesIO(text.encode()), gold=True))
    assert not report.errors
    return report.documents


def without_provenance(text):
    return re.sub(r"[|\t]Provenance=.*", "", text)


def assert_imports_unchanged(space, files):
    for name in (f"{split}.{format}" for split in SHARES for format in ("conllu", "tsv")):
        other = projects.create(space.db, name)
        import_gold(other, name, files[name])
        again = "".join(exporting.export(other, name.rpartition(".")[2], gold_only=True))
        assert without_provenance(re.sub(r"(Annotator|ImportedBy)=\w+\|", "", again)) == without_provenance(
            files[name]
        )


def test_a_release_is_valid_and_imports_again_unchanged(space):
    swept(space, range(4))
    files = unzipped(release(space, "v1"))
    assert_valid("".join(files[f"{split}.conllu"] for split in SHARES))
    assert_imports_unchanged(space, files)


def test_a_released_treebank_keeps_its_sentence_ids_and_is_valid(space, shared):
    path = shared / "data/gold/wiki-dev.conllu"
    import_all(space, read_paths([path], gold=True))
    files = unzipped(release(space, "v1"))
    assert sentences(files).keys() == set(re.findall(r"# sent_id = (.*)", path.read_text("utf-8")))
    assert "Annotator=" not in files["train.conllu"] and "ImportedBy=local" in files["train.conllu"]
    assert_valid(files["dev.conllu"])
    assert_imports_unchanged(space, files)


def test_it_downloads_the_same_after_edits_and_erasure(space):
    first, second = swept(space, range(2))
    archive = release(space, "v1")
    choose(space, first, "ב|צל")
    filing.delete(space, second)
    filing.empty_bin(space)
    assert unzipped(release(space, "v2")).keys() != unzipped(archive).keys()
    kept = archives.find(space, "v1")
    assert b"".join(archives.content(space, kept)) == archive
    assert (kept.sha256, kept.bytes) == (hashlib.sha256(archive).hexdigest(), len(archive))


def test_only_complete_undisputed_gold_goes_in(space):
    text = "קניתי בצל.\nישבנו בצל.\nעץ בצל.\nהכלב בצל.\n12 !\nגם הוא בצל."
    space, dana = join(space, "orna", "owner"), join(space, "dana")
    document = add(space, text)
    sweep(space, document, range(3))
    choose(space, document, "ב|צל", 1)
    choose(dana, document, "בצל", 1)
    decisions.remark(space, "unsure", document, spans_of(space, document, "עץ"))
    choose(space, document, "ה|כלב")
    files = unzipped(release(space, "v1"))
    assert [text for _, text in sentences(files).values()] == ["קניתי בצל."]
    assert archives.find(space, "v1").sizes == {"train": (1, 1, 3)}
    assert "incomplete: 5." in files["README.md"]


def test_each_token_says_how_and_by_whom(space):
    space, dana = join(space, "orna", "owner"), join(space, "dana")
    document = add(space, "ישבנו בצל.")
    choose(space, document, "ישבנו")
    choose(space, document, "ב|צל", how="group")
    choose(dana, document, "ב|צל", how="sweep")
    assert unzipped(release(space, "v1"))["train.tsv"].splitlines()[-4:-1] == [
        "ישבנו\tישבנו\tgold\tProvenance=single|Annotator=orna",
        "בצל\tב|צל\tgold\tProvenance=group|Annotator=dana,orna",
        ".\t.\tsettled",
    ]


def test_splits_and_sentence_ids_stay_while_the_corpus_grows(space):
    late = add(space, f"פתיחה. {ONION}", "late")
    sweep(space, late, [2])
    erased, renamed, *_ = swept(space, range(4))
    before = sentences(unzipped(release(space, "v1")))
    sweep(space, late, [0, 1])
    filing.describe(space, renamed, "Another title", "news", "")
    filing.delete(space, erased)
    filing.empty_bin(space)
    sweep(space, add(space, f"0. {ONION}", "the same text again"))
    swept(space, range(4, 12))
    after = sentences(unzipped(release(space, "v2")))
    assert before.items() < after.items()
    assert {split for split, _ in before.values()} == set(SHARES)


def test_treebanks_with_the_same_ids_never_swap_them(space):
    treebank = "# newdoc id = d\n# sent_id = 1\n# text = {0}\n1\t{0}\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    first, _ = (import_gold(space, "a.conllu", treebank.format(word))[0] for word in ("עץ", "גן"))
    before = sentences(unzipped(release(space, "v1")))
    filing.delete(space, first)
    assert len(before) == 2
    assert sentences(unzipped(release(space, "v2"))).items() < before.items()


@pytest.mark.parametrize("is_released_first", [False, True])
def test_a_treebanks_id_never_clashes_with_one_made_of_another_documents_name(space, is_released_first):
    treebank = "# newdoc id = a\n# sent_id = b@0\n# text = עץ\n1\tעץ\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    import_gold(space, "a.conllu", treebank)
    before = sentences(unzipped(release(space, "v1"))) if is_released_first else {}
    sweep(space, add(space, "ישבנו בצל העץ", "b"))
    after = sentences(unzipped(release(space, "v2")))
    assert len(after) == 2 and before.items() < after.items()


def test_splits_approach_their_shares():
    sizes = {hashlib.sha256(bytes([number])).digest(): 100 + number * 7 for number in range(200)}
    tokens = Counter()
    for digest, split in deal(sizes, {}).items():
        tokens[split] += sizes[digest]
    assert {split: size / tokens.total() for split, size in tokens.items()} == pytest.approx(SHARES, abs=0.01)


def test_rulings_guidelines_and_weights_ship(space):
    swept(space, [0])
    rulings.rule(space, "ב|מהלך", "=a formula", "במהלך השנה")
    guidelines.save(space, "# Cut on the surface", guidelines.version(space))
    files = unzipped(release(space, "v1"))
    assert files["rulings.csv"].splitlines()[1] == '"במהלך","ב|מהלך","\'=a formula","במהלך השנה"'
    assert files["guidelines.md"] == "# Cut on the surface"
    assert "ה" in json.loads(files["weights.json"])["weights"]["document"]
    assert re.findall("## (.*)", files["README.md"]) == [
        "Sizes",
        "Provenance",
        "Scheme",
        "Agreement",
        "Audit",
    ]
    assert "has not been measured" in files["README.md"]


def test_it_holds_one_state_though_people_work_while_it_is_made(space, monkeypatch):
    monkeypatch.setattr(making, "_STEP_SECONDS", -1)
    ids = swept(space, range(3))
    job = jobs.get(space, archives.start(space, "v1"))
    steps = making.make(space, job)
    shares = [next(steps)]
    filing.delete(space, ids[2])
    shares += steps
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] < 1
    assert sum(size.documents for size in archives.find(space, "v1").sizes.values()) == 3


def test_an_interrupted_job_starts_over_and_a_finished_one_does_not(space, monkeypatch):
    monkeypatch.setattr(making, "_STEP_SECONDS", -1)
    swept(space, range(2))
    job = jobs.get(space, archives.start(space, "v1"))
    next(making.make(space, job))
    assert not archives.listed(space)
    list(making.make(space, job))
    made = archives.listed(space)
    Worker(space.db).finish()
    assert archives.listed(space) == made and jobs.get(space, job.id).state == "done"


def test_a_name_never_stands_for_other_bytes(space):
    swept(space, [0])
    release(space, "v1")
    archives.delete(space, "v1")
    with pytest.raises(NotFound):
        archives.find(space, "v1")
    with pytest.raises(Conflict, match="has been used"):
        archives.start(space, "V1")
    assert not space.db.value("SELECT count(*) FROM release_parts")


@pytest.mark.parametrize("name", ["", "..", "a/b", "a b", "v1\n", "x" * 61])
def test_a_name_that_is_no_safe_folder_name_is_refused(space, name):
    with pytest.raises(UserError, match="name"):
        archives.start(space, name)


def test_with_no_complete_sentence_it_fails_and_leaves_the_name_free(space):
    document = add(space, ONION)
    choose(space, document, "בצל")
    job = archives.start(space, "v1")
    Worker(space.db).finish()
    assert "No sentence is complete" in jobs.get(space, job).result["errors"][0]
    sweep(space, document)
    assert release(space, "v1")
