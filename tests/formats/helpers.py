"""Reading and writing without files or a model."""

import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np

from duckseg.candidates.affixes import affixes_for
from duckseg.candidates.segmented import Segmented
from duckseg.formats.reading import Problem, read_file
from duckseg.formats.writing import write
from duckseg.text.document import Document, pieces_of
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import firsts, softmax


def read(name, content, gold=False):
    return list(read_file(name, BytesIO(content.encode() if isinstance(content, str) else content), gold))


def only(name, content, gold=False):
    [document] = read(name, content, gold)
    assert isinstance(document, Document), document
    return document


def cause(name, content, gold=False):
    [problem] = read(name, content, gold)
    assert isinstance(problem, Problem), problem
    assert problem.file == name
    return problem.cause


def segmented(document):
    """The document with its gold, scored by a stand-in model that likes each token's last candidate."""
    tokens = tokens_of(document)
    words = tokens.words(document.text)
    options = [affixes_for().options(word) for word in words]
    first = firsts(np.array([len(each) for each in options]))
    probabilities = softmax(np.arange(first[-1], dtype=float), first)
    gold = {index: document.gold[span] for index, span in enumerate(tokens.spans()) if span in document.gold}
    unprojected = {span: cuts for span, cuts in document.own_cuts.items() if cuts is None}
    return Segmented(document, tokens, words, options, first, probabilities, gold, file_cuts=unprojected)


def written(format, *documents, **options):
    each = [segmented(one) if isinstance(one, Document) else one for one in documents]
    return "".join(write(format, each, **options))


def assert_valid(conllu, level=5):
    validator = Path(sys.executable).with_name("udvalidate")
    command = [validator, "--lang", "he", "--level", str(level), "--no-warnings"]
    result = subprocess.run(command, input=conllu.encode(), capture_output=True)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()[-3000:]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def gold_pieces(document):
    return [
        "|".join(pieces_of(document.text[slice(*span)], cuts)) for span, cuts in sorted(document.gold.items())
    ]
