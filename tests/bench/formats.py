"""How fast files are read and written, and what hostile files cost under a cap on memory.

Run as `python -m tests.bench.formats`, on Linux.
"""

import bz2
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from duckseg.formats.limits import MEGABYTE
from duckseg.formats.reading import Problem, read_paths
from duckseg.formats.writing import FORMATS, write
from duckseg.text.tokenizer import tokenize
from tests.conftest import SHARED
from tests.formats.helpers import segmented, zipped
from tests.formats.test_pdf import pdf
from tests.formats.test_word import docx, run

MEMORY_CAP = 2048 * MEGABYTE
EXTREMES = {
    "over-100-MB.txt": lambda: "שלום " * 12_000_000,
    "2.1M-tokens.txt": lambda: "א " * 2_100_000,
    "million-letter-token.txt": lambda: "א" * 1_000_000,
    "1.8M-words-on-one-line.txt": lambda: "שלום עולם " * 900_000,
    "30M-lines.tsv": lambda: "א\n" * 30_000_000,
    "bomb.zip": lambda: zipped(dict.fromkeys(map("{}.txt".format, range(12)), b" " * 90 * MEGABYTE)),
    "bomb.txt.bz2": lambda: bz2.compress(b" " * 50 * MEGABYTE) * 200,
    "bomb.docx": lambda: docx(" " * 200 * MEGABYTE),
    "990k-tags.docx": lambda: docx(f"<w:p>{run('שלום עולם ') * 10}</w:p>" * 23_500),
    "bomb.pdf": lambda: pdf(b"BT /F 9 Tf (abc) Tj ET " * 10_000_000),
    "deep.html": lambda: "<div>" * 900_000,
    "unclosed.wikitext": lambda: "א" + "{{a|" * 100_000,
}


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def speed():
    folders = sorted((SHARED / "data" / "raw").glob("wikipedia_*"))
    documents, reading = timed(lambda: list(read_paths(folders)))
    count, tokenizing = timed(lambda: sum(len(tokenize(document.text)) for document in documents))
    print(f"{len(documents):,} files, {count:,} tokens; tokenizing them takes {tokenizing:.2f} s")
    scored = [segmented(document) for document in documents]
    seconds = {"read": reading}
    for format in FORMATS:
        _, seconds[f"write {format}"] = timed(lambda format=format: sum(map(len, write(format, scored))))
    for step, taken in seconds.items():
        print(f"{step:14}{taken:6.2f} s {taken / tokenizing:6.1f} × tokenizing")


def extremes():
    with tempfile.TemporaryDirectory() as folder:
        for name, make in EXTREMES.items():
            content, path = make(), Path(folder, name)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            subprocess.run([sys.executable, "-m", "tests.bench.formats", path], check=True, timeout=120)


def read_under_cap(path):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    start = time.perf_counter()
    [result] = read_paths([path])
    # getrusage would report the peak of the process that started this one.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
    outcome = result.cause if isinstance(result, Problem) else "read"
    print(f"{path.name:28}{time.perf_counter() - start:5.1f} s {peak:5} MB  {outcome}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        read_under_cap(Path(sys.argv[1]))
    else:
        speed()
        extremes()
