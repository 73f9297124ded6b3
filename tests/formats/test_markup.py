import pytest

from tests.formats.helpers import only


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>ב<b>צל</b>\n  טרי<p>שני<br>שלישי", "בצל טרי\nשני\nשלישי"),
        ("<table><tr><td>א<td>ב</table><ul><li>ג<li>ד</ul>", "א\nב\nג\nד"),
        ("<script>'<p>לא'</script><style>p{}</style><!-- לא -->כן", "כן"),
        ("<div hidden><p>לא</div><i style='display: none'>לא</i>כן", "כן"),
        ("<pre>א\nב</pre>", "א\nב"),
        ("&#1488;&quot;&#x5d1; &lt;ג&gt;", 'א"ב <ג>'),
        ("<meta charset=windows-1255><html><body>א</body></html><p>ב", "א\nב"),
        ('<?xml version="1.0" encoding="windows-1255"?><html><body><p>א</p></body></html>', "א"),
        ("<p>.1995-ב (םיבוט) םירבח םכל םולש", "שלום לכם חברים (טובים) ב-1995."),
    ],
)
def test_html_gives_what_a_browser_shows(html, text):
    assert only("a.html", html).text == text


def test_html_title_names_the_document():
    document = only("a.html", "<title> יום\nחם </title><svg><title>סמל</title></svg>שלום")
    assert (document.title, document.text) == ("יום חם", "שלום")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("knesset_2785.html", "תפריט החקיקה"),
        ("knesset_plenum_display_full.html", "כל הפרוטוקול"),
    ],
)
def test_real_files(shared, name, line):
    assert line in only(name, (shared / "data" / "files" / name).read_bytes()).text.split("\n")
