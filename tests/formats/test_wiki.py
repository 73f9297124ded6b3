import bz2

import pytest

from duckseg.formats.reading import Problem, read_paths
from tests.formats.helpers import cause, only, read


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("{{תיבה|שם=לא}}'''בצל''' הוא\nירק.<ref>לא</ref><!-- לא -->\n\nשני", "בצל הוא ירק.\nשני"),
        ("== כותרת ==\n* אחד\n* [http://example.org שניים]\nסוף", "כותרת\nאחד\nשניים\nסוף"),
        ("<poem>שורה\nועוד</poem>", "שורה\nועוד"),
        ("[[קובץ:א.jpg|ממוזער|200px|כיתוב]]גוף [[en:Onion]]__NOTOC__", "כיתוב\nגוף"),
        ('{| class="a"\n|-\n| א || ב\n|}', "א\nב"),
        ("אמר {{ציטוטון|שלום}} ({{שמע|x}}){{ש}}והלך&nbsp;לו", 'אמר "שלום"\nוהלך\xa0לו'),
    ],
)
def test_wikitext_gives_its_prose(wikitext, text):
    assert only("a.wikitext", wikitext).text == text


@pytest.mark.parametrize(
    ("wikitext", "labels"),
    [
        ("גר וב[[ירושלים]]", {"ובירושלים": 2}),
        ("[[ירושלים|בירושלים]]", {"בירושלים": 1}),
        ("[[בית לחם]]", {"בית": 0}),
        ("[[הכנסת|לכנסת]]", {"לכנסת": 1}),
        ("ב[[ירושלים|עיר]]", {"בעיר": 1}),
        ("ו[[ירושלים|בעיר]] [[ירושלים|לעיר]] אנטי[[חומר]] ב-[[1999]]", {}),
    ],
)
def test_links_give_labels_but_no_gold(wikitext, labels):
    document = only("a.wikitext", wikitext)
    assert {document.text[start:end]: glued for (start, end), glued in document.links.items()} == labels
    assert not document.gold


def test_unclosed_markup_runs_out_of_time_alone(monkeypatch):
    monkeypatch.setattr("duckseg.formats.filetypes.wiki.wikitext.MAX_WIKITEXT_SECONDS", 1)
    assert "too much time" in cause("a.wikitext", "א" + "{{a|" * 100_000)


def test_long_page_reads_the_same_in_its_own_process():
    assert len(only("a.wikitext", "גר ב[[ירושלים]].\n\n" * 2_000).links) == 2_000


def page(title, *texts, namespace=0, more=""):
    revisions = "".join(
        f"<revision><id>{year}</id><timestamp>{year}-08-07T06:18:52Z</timestamp><text>{text}</text></revision>"
        for year, text in enumerate(texts, 2020)
    )
    return f"<page><title>{title}</title><ns>{namespace}</ns><id>1</id>{more}{revisions}</page>"


def export(*pages):
    return f"<mediawiki><siteinfo></siteinfo>{''.join(pages)}</mediawiki>"


def test_export_gives_the_latest_revision_of_each_article():
    xml = export(
        page("הפניה", "#הפניה [[בצל]]", more='<redirect title="בצל"/>'),
        page("תבנית:א", "שלום", namespace=10),
        page("Onion", "English"),
        page("בצל", "ישן", "חדש [[קטגוריה:ירקות|ב]] [[קטגוריה:צמחים]]"),
    )
    problem, document = read("a.xml.bz2", bz2.compress(xml.encode()))
    assert problem.cause == "document 'Onion': the text has no Hebrew"
    assert (document.title, document.text, document.category, document.date) == (
        "בצל",
        "חדש",
        "ירקות",
        "2021-08-07",
    )


def test_other_xml_entities_and_endless_pages_are_refused(monkeypatch):
    assert "not a MediaWiki" in cause("a.xml", "<book>שלום</book>")
    assert "not a MediaWiki" in cause("a.xml", '<!DOCTYPE m [<!ENTITY a "א">]>' + export(page("א", "&a;")))
    monkeypatch.setattr("duckseg.formats.filetypes.wiki.mediawiki.MAX_REVISION_BYTES", 20_000)
    assert "a page is larger" in cause("a.xml", export(page("א", "א" * 50_000)))


def test_real_pages(shared):
    folder = shared / "data" / "wiki"
    plain, packed = read_paths(sorted(folder.glob("*.xml*")))
    assert plain == packed
    assert plain.title == "ברלין" and "{{" not in plain.text and "[[" not in plain.text
    assert sum(glued > 0 for glued in plain.links.values()) > 75
    problems = [result for result in read_paths([folder / "policy_pages"]) if isinstance(result, Problem)]
    assert len(problems) == 5 and all("only templates" in problem.cause for problem in problems)
