"""Protected spans: the parts of a text that are kept from the model, and come back exactly.

Each is masked by a key, one unassigned character, so that the rest is still a plain string.
"""

import html
from dataclasses import dataclass
from enum import Enum, auto

import regex

from stillhouse.text.languages import UNSPACED

_FIRST_KEY = 0x40000
KEYS = r"\U00040000-\U000dffff"  # as the inside of a character class
KEY = regex.compile(f"[{KEYS}]")


class Kind(Enum):
    # These have a part in their sentence, so the model is shown a stand-in.
    WORD = auto()  # an address, a placeholder, program text, a word that the model cannot read
    NUMBER = auto()
    NAME = auto()
    CODE = auto()  # letters and digits, as in A380
    TERM = auto()  # from a glossary
    # These are taken out, and put into the translation.
    MARK = auto()  # an emoji, a symbol, a tag without a partner
    OPEN = auto()
    CLOSE = auto()
    # No sentence runs across this.
    BREAK = auto()


MARKS = (Kind.MARK, Kind.OPEN, Kind.CLOSE)


@dataclass(frozen=True)
class Span:
    kind: Kind
    source: str
    target: str
    # For a tag, what its partner shares. For a month's number or &, the word that translates it.
    name: str = ""


class Spans(dict[str, Span]):
    """A text's spans, by key."""

    def add(self, kind: Kind, source: str, target: str | None = None, name: str = "") -> str:
        key = chr(_FIRST_KEY + len(self))
        self[key] = Span(kind, source, source if target is None else target, name)
        return key

    def kind(self, character: str) -> Kind | None:
        return self[character].kind if character in self else None

    def unmask(self, text: str) -> str:
        return KEY.sub(lambda key: self[key[0]].target, text) if self else text


_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|dd|details|div|dl|dt|fieldset|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hr|html|legend|li|link|main|meta|nav|ol|"
    "option|p|section|select|summary|table|tbody|td|textarea|tfoot|th|thead|title|tr|ul"
)
_ATTRIBUTES = r"""(?:\s(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+|/)?>"""
_IN_URL = rf"[^\s<>\"`()\[\]{{}}|«»“”„\u3000-\u303f\uff00-\uffef{UNSPACED}]"
_URL_PART = (
    r"(?:(?!&(?:nbsp|quot|[lg]t);)"
    rf"(?:{_IN_URL}|(?<=[/=\#])[{UNSPACED}]++|[(\[{{]{_IN_URL}*+[)\]}}]))"
)
_ALNUM = r"\p{Latin}0-9"
_NOT_WORD = r"\p{Cased}\d"
PRINTF = r"%(?:\d++\$|\(\w++\))?[-+\#0']?\d{0,3}(?:\.[\d*]{1,3})?(?:ll?|hh?|z)?[sdifuxXeEgGcpr@]"
# Icon fonts use private characters. A text's own keys are masked too, so they confuse nothing.
_EMOJI = rf"[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}\p{{Emoji_Modifier}}\p{{Co}}{KEYS}]"
# Every alternative stops at its own opener, or takes the rest, so that matching takes linear time.
_SPAN = regex.compile(
    rf"""
    (?P<BREAK>
        <!\[CDATA\[.*?(?:\]\]>|\Z) | <[!?](?i:doctype|xml|php)[^<>]*+>
      | (?i:<(?P<raw>script|style)\b.*?(?:</(?P=raw)\s*+>|\Z))
      | (?i:<(?P<raw>pre|svg|math)\b(?:(?!<(?P=raw)\b).)*?</(?P=raw)\s*+>)
      | (?i:</?(?:{_BLOCKS}){_ATTRIBUTES})
      | ^[ ]{{0,3}}```[\w+-]*+[ ]*+(?:\r?\n.*?(?:^[ ]{{0,3}}```|\Z)|\Z)
      | ^WEBVTT\b[^\n]*+ | ^[\d:.,]++[ ]-->[ ][^\n]*+ | ^\[[^\[\]\n]++\]:[ ](?=\S*?[/\#])\S++
      | (?:\\[nrtN])++ | \| | (?<=\s)[•·](?=\s)
    ) | (?P<WORD>
        (?i:<(?P<raw>code|kbd|samp|var)\b(?:(?!<(?P=raw)\b).)*?</(?P=raw)\s*+>)
      | <(?P<raw>\w++)\s[^<>]*?(?:translate=["']?no\b|\bnotranslate\b)(*PRUNE)
            (?:(?!<(?P=raw)\b).)*?</(?P=raw)>
      | ``[^`\n]++`[^`\n]++`[ ]?`` | (?<!`)(?P<raw>`{{1,3}}+)[^`\n]++(?P=raw)
      | <(?:\w++://|[\w.+-]++@)[^\s<>]++>
      | (?:https?://|(?<![{_ALNUM}])(?:[a-zA-Z]{{2,12}}://|www\.|mailto:|tel:(?=[+\d])))
            {_URL_PART}+(?<![.,;:!?'’*_…])
      | (?<![{_ALNUM}_.+%'-])[{_ALNUM}][{_ALNUM}_.+%'-]*+@[{_ALNUM}-]++(?:\.[{_ALNUM}-]++)++
      | (?!\{{\\)[$%\#]?\{{(?:[^{{}}\n]++|\{{(?:[^{{}}\n]++|\{{[^{{}}\n]*+\}})*+\}})*+\}}
      | %[A-Z_]{{2,}}+% | (?<!\d){PRINTF} | (?<!\d)%\d++(?![.,]\d) | \$[A-Za-z_]\w*+\$?
      | <%[^<>]*+> | \[\[[^\[\]\n]++\]\] | (?<![\w:]):[a-z][a-z_]++(?![\w:])
      | (?<![{_ALNUM}&])[@\#][\p{{L}}_][^\W{UNSPACED}]*+(?:[.@-][{_ALNUM}]++)*+
      | (?<![{_ALNUM}])(?:[A-Za-z]:|\\)(?:\\[\w$-]++(?:\.\w++)*+)++\\?
      | (?<![{_ALNUM}/.<])(?:~|\.\.?)?(?:/\.?[A-Za-z0-9_-]++(?:\.\w++)*+){{2,}}+/?
      | (?<![{_ALNUM}_./-])[A-Za-z0-9][A-Za-z0-9_/-]++(?:\.[A-Za-z0-9_-]++)++
            (?<=\.[a-z][a-z0-9]{{1,3}})(?![{_ALNUM}])(?:/{_URL_PART}*(?<![.,;:!?]))?
      | (?<![{_ALNUM}_])[A-Za-z][A-Za-z0-9]*+(?:(?:_[A-Za-z0-9]++)++(?:\(\))?|\(\))
      | (?<!\S)--[a-z][a-z-]++
    ) | (?P<MARK>
        <!--.*?(?:-->|\Z) | \{{\\[^{{}}]*+\}} | \[\^?\d++\] | %% | \x1b\[[\d;]*+m
      | [\d\#*]\ufe0f?\u20e3 | (?:(?={_EMOJI})\X)++
      | (?<!\S)(?:[:;]-?[()DP]|<3|:[a-z_]++:)(?![^\s.,!?])
    )
    | (?P<entity>&(?:[A-Za-z][A-Za-z0-9]{{1,31}}|\#\d{{1,7}}|\#[xX][0-9a-fA-F]{{1,6}});)
    | (?P<tag></?(?P<name>[A-Za-z][\w:.-]*+|\d++){_ATTRIBUTES})
    | (?P<tag>\[/?(?P<name>b|i|u|s|url|color|size|quote)(?:=[^\[\]\s]++)?\])
    | (?P<OPEN>!?\[(?=[^\[\]\n]*+\][(\[]))
    | (?P<CLOSE>\](?:\((?:[^()\s]++|\([^()\s]*+\))*+(?:[ ]"[^"\n]*+")?\)|\[[^\[\]\n]*+\]))
    | (?P<MARK>(?P<raw>[-=_*~\#+^])(?P=raw){{3,}}+ | (?:[ ]?\.){{4,}}+ | [-=]{{2,3}}+>?|[-=]>|<-)
    | (?P<emphasis>\*\*\*?|___?|~~|(?<![{_NOT_WORD}])[*_]|[*_](?![{_NOT_WORD}]))
    """,
    regex.VERBOSE | regex.DOTALL | regex.MULTILINE,
)
_GROUPS = ("BREAK", "WORD", "MARK", "OPEN", "CLOSE", "entity", "tag", "emphasis")
# No span lacks all of these, and looking for them is much faster.
_SIGN = regex.compile(
    rf"[<\[\]{{%$@\#&*_~`|\\/=+^•·\u20e3\x1b]|[:;]\S|[.-][-.>\w]|\(\)|\.[ ]\.|^W|{_EMOJI}"
)
_WORDLIKE = regex.compile(r"[\w.-]++$")  # such as Amazon.com


def mask(text: str, spans: Spans) -> str:
    """The text with a key for each span. An entity for a letter or quotation mark is decoded."""

    def key(match: regex.Match[str]) -> str:
        found, group = match[0], next(group for group in _GROUPS if match[group])
        if group == "entity":
            character = html.unescape(found)
            if character.isalpha() or character in "\"'‘’“”„«»\xad":
                return character
            return spans.add(Kind.MARK, found)
        if group == "tag":
            kind = Kind.CLOSE if found[1] == "/" else Kind.OPEN
            return (
                spans.add(Kind.MARK, found)
                if found[-2] == "/"
                else spans.add(kind, found, name=match["name"].lower())
            )
        if group == "emphasis":
            if found not in emphasised and text[match.end() : match.end() + 1].strip():
                emphasised.add(found)
                return spans.add(Kind.OPEN, found, name=found)
            emphasised.discard(found)
            return spans.add(Kind.CLOSE, found, name=found)
        return spans.add(Kind[group], found)

    emphasised: set[str] = set()
    return _SPAN.sub(key, text) if _SIGN.search(text) else text


def without_spans(text: str) -> str:
    """For a translation: the model was shown no span, so any that it writes is invented."""
    if not _SIGN.search(text):
        return text
    return " ".join(_SPAN.sub(lambda span: span[0] * bool(_WORDLIKE.match(span[0])), text).split())
