"""The words that records are made of, as programs and people write them.

The patterns expect text that has been through `normalise`.
"""

import re

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS
from mill_common.decoding import PLAIN_PUNCTUATION

# PlayOK numbers the points of Nine Men's Morris row by row.
_ROWS = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1"
NUMBERED_POINTS = {str(number): point for number, point in enumerate(_ROWS.split(), 1)}

_SIGNS = PLAIN_PUNCTUATION | str.maketrans("×✕→>…İ", "xx--.i")

_HALF = r"(?:1/2|½|0[.,]5)"
_RESULTS = {
    WHITE_WINS: r"1 ?[-:] ?0|white (?:wins|won)|black (?:resigns|resigned)",
    BLACK_WINS: r"0 ?[-:] ?1|black (?:wins|won)|white (?:resigns|resigned)",
    DRAW: rf"{_HALF}(?: ?[-:] ?{_HALF})?|drawn?(?: agreed)?",
    UNFINISHED: r"\*",
}
_RESULT = rf"(?:{'|'.join(_RESULTS.values())})(?![\w/])"
_POINT = r"[a-w][1-9][0-9]?"
_ENDS = r"(?![a-wyz0-9])"
_STEP = rf"{_POINT}(?:(?: {{0,3}}-{{1,3}} {{0,3}})?{_POINT})?{_ENDS}"
_NUMERIC_STEP = r"[0-9]{1,9}(?: ?- ?[0-9]{1,2})?" + _ENDS
_TAKEN = rf"x {{0,3}}(?:{_POINT}|[0-9]{{1,2}})"

# `lastgroup` names the kind. `noise` is marks, such as !? and $2, and what PlayOK's page leaves.
# A `;` that clings to a word and has a move after it is a `separator`; any other starts a comment.
WORD = re.compile(
    rf""" *(?:(?P<step>{_STEP})|(?P<result>{_RESULT}|\({_RESULT}\))"""
    rf"""|(?P<number>[0-9]{{1,9}} ?(?:[.):](?: ?\.)*))|(?P<numeric>{_NUMERIC_STEP})"""
    rf"""|(?P<take>(?:-?/)?{_TAKEN}{_ENDS}|\({_TAKEN}\))|(?P<comment>\{{)|(?P<variation>\()"""
    r"""|(?P<tag>\[)|(?P<resigns>resign(?:s|ed)?\b)"""
    rf"""|(?P<separator>(?<=\S);+(?= {{0,3}}(?:[0-9*]|x?{_POINT})))|(?P<rest>;|//|(?<!\S)[#%]|$)"""
    r"""|(?P<noise>[!?+#,.|]+|\$[0-9]{1,3}|txt\b)|(?P<other>\S+|\s))"""
)
STEP_FOLLOWS = re.compile(rf"[ ,;|]*+{_STEP}")
MOVES_FOLLOW = re.compile(rf" *+(?:[0-9]{{1,9}}\. ?)?{_STEP}")
TIDY_MOVES = re.compile(rf"(?:(?:[0-9]{{1,6}}\. )?{_POINT}(?:-{_POINT})?(?:x{_POINT})?(?: |$))+")
POINTS = re.compile(rf"{_POINT}|[0-9]+")
# Sanmill's FEN, or our own text for a position. Whether it is a right one, the variant decides.
POSITION = re.compile(
    r"((?:[*o@x]++(?:/[*o@x]*+)++|[wb.]*+(?:/[wb.]++)++|[wb]*+\.[wb.]*+(?= +[wb] +[0-9]))"
    r"(?: ++(?:[a-z]|-?[0-9]++|[a-z]++:\S++)(?![^ |]))*+)(?: +moves\b)?"
)
# A move that goes on in the next line.
BROKEN_OFF = re.compile(rf"(?:{_POINT}|[0-9]{{1,2}}) ?-|x")

_FIRST_MOVE = re.compile(rf"(?<![^ :])1\. ?{_STEP}")
_STARTS_WITH_MOVE = re.compile(rf"(?:[0-9]{{1,9}} ?[.):]* *)?(?:{_STEP}|{_TAKEN}{_ENDS})")
_TWO_MOVES_OR_A_TAG = re.compile(r'\b[a-w][1-9][ ,-]{1,9}[a-w][1-9]|\[[a-z]+ "|" *\]')
_LIKE_A_MOVE = re.compile(r"\b[a-z]{1,2}[0-9]")
_DATE = re.compile(r"[0-9]{4}[-./] ?[0-9]{1,2}[-./]|[0-9][-./] ?[0-9]{1,2}[-./] ?[0-9]{4}")
_LONG_WORD = re.compile(r"[^\W\d]{3}")
_ASIDE = re.compile(rf"(?:[{{(#]| ;|; ).*|{_RESULT}|resign\w*|txt")


def normalise(line: str) -> str:
    """The line in lower case and plain punctuation, with every character where it was."""
    return (line.replace("\t", " ") if line.isascii() and ">" not in line else _swap(line)).lower()


def _swap(line: str) -> str:
    return line.translate(_SIGNS).replace("\t", " ")


def read_result(text: str) -> str | None:
    """Our spelling of a result, or None if the text is none."""
    text = normalise(text).strip(" ()")
    return next((key for key, forms in _RESULTS.items() if re.fullmatch(forms, text)), None)


def title_length(line: str) -> int:
    """How much of a stripped line is a title or a remark. In doubt it is none, and gets refused."""
    if line[0] in "[{(;#%*" or line.startswith("//") or _STARTS_WITH_MOVE.match(line):
        return 0
    if (first := _FIRST_MOVE.search(line)) and not _LIKE_A_MOVE.search(line, 0, first.start()):
        return first.start()
    if _TWO_MOVES_OR_A_TAG.search(line):
        return 0
    words = _ASIDE.sub("", line)
    if _LONG_WORD.search(words) or _DATE.search(words):
        return 0 if line[0].isdigit() and _LIKE_A_MOVE.search(words) else len(line)
    return 0 if not words.strip(" .!,") or re.search("[0-9]", words) else len(line)
