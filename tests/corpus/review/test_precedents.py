from tests.support.store import ONION, SHADE, add, choose, spans_of
from webapp.corpus.library import filing, projects
from webapp.corpus.review import precedents, undo
from webapp.corpus.text.copies import open_copy


def at(space, document, word="בצל"):
    copy = open_copy(space, document)
    return space, copy, copy.token_near(spans_of(space, document, word)[0][0])


def counts(*where):
    described = precedents.describe(*at(*where))
    return {
        "|".join(each.pieces): (each.here, each.elsewhere)
        for each in described
        if each.here or each.elsewhere
    }


def examples(*where):
    return [
        [(each.title, "|".join(each.pieces)) for each in same] for same in precedents.examples(*at(*where))
    ]


def test_precedent_follows_this_projects_gold(space):
    onion, shade = add(space, ONION, "onion"), add(space, SHADE, "shade")
    other = projects.create(space.db, "other")
    choose(other, add(other, SHADE), "ב|צל")
    assert (counts(space, onion), examples(space, onion)) == ({}, [])
    for document, reading, occurrence in (
        (onion, "בצל", 0),
        (onion, "בצל", 1),
        (shade, "ב|צל", 0),
        (shade, "בצל", 1),
    ):
        choose(space, document, reading, occurrence)
    assert counts(space, onion) == {"בצל": (2, 1), "ב|צל": (0, 1)}
    assert examples(space, onion) == [[("onion", "בצל")] * 2 + [("shade", "בצל")], [("shade", "ב|צל")]]
    undo.undo_last(space)
    assert counts(space, onion) == {"בצל": (2, 0), "ב|צל": (0, 1)}
    filing.delete(space, shade)
    assert (counts(space, onion), len(examples(space, onion))) == ({"בצל": (2, 0)}, 1)


def test_vowel_points_make_no_difference(space):
    plain, pointed = add(space, SHADE), add(space, "ישבנו בְּצֵל העץ", "pointed")
    choose(space, pointed, "בְּ|צֵל")
    assert counts(space, pointed, "בְּצֵל") == {"בְּ|צֵל": (1, 0)}
    assert (counts(space, plain), examples(space, plain)) == ({"ב|צל": (0, 1)}, [[("pointed", "בְּ|צֵל")]])


def test_blind_work_sees_only_its_own_and_shows_to_no_one(team):
    shade, onion = add(team.owner, SHADE, "shade"), team.make_blind(add(team.owner, ONION, "onion"))
    choose(team.bat, shade, "ב|צל")
    choose(team.bat, onion, "ב|צל")
    choose(team.avi, onion, "בצל", 1)
    assert (counts(team.avi, onion), examples(team.avi, onion)) == ({"בצל": (1, 0)}, [[("onion", "בצל")]])
    assert (counts(team.owner, onion), examples(team.owner, onion)) == ({}, [])
    assert (counts(team.avi, shade), examples(team.avi, shade)) == ({"ב|צל": (1, 0)}, [[("shade", "ב|צל")]])


def test_where_the_suggestion_is_hidden_the_treebanks_are_too_but_not_the_meanings(team):
    onion = team.make_blind(add(team.owner, ONION), hidden_from=1)
    meanings = [precedents.describe(*at(space, onion))[0].meaning for space in (team.avi, team.bat)]
    assert sorted(bool(each.precedents) for each in meanings) == [False, True]
    assert all(each.senses for each in meanings)
