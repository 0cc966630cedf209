"""Splits C into tokens, and matches its brackets."""
import re
from dataclasses import dataclass

TOKEN = re.compile(
    r"""(?P<skipped> /\*.*?\*/ | \s+ | \\\n
                   | ^\#define[ ]\w+(\([^)]*\))?  # but not the macro's body
                   | ^\#[^\n]* )
      | \w+ | "([^"\\]|\\.)*" | '([^'\\]|\\.)*'
      | -> | \+\+ | -- | << | >> | && | \|\| | [-+*/|&<>=!]= | .""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


@dataclass
class Token:
    text: str
    start: int
    end: int
    line: int
    around: int | None  # the index of the bracket that encloses it
    partner: int = 0  # for a bracket, the index of its match


def tokenise(source: str, start: int = 0) -> list[Token]:
    tokens: list[Token] = []
    brackets: list[int] = []
    for match in TOKEN.finditer(source, start):
        if match["skipped"]:
            continue
        partner = 0
        if match[0] in ")]}" and brackets:  # a header may close an extern "C" from before `start`
            partner = brackets.pop()
            tokens[partner].partner = len(tokens)
        line = source.count("\n", 0, match.start()) + 1
        around = brackets[-1] if brackets else None
        if match[0] in "([{":
            brackets.append(len(tokens))
        tokens.append(Token(match[0], match.start(), match.end(), line, around, partner))
    return tokens
