"""Lists the mutants of a C file. It relies on clang-format's layout to tell `a * b` from `a *b`."""
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .tokens import tokenise

SWAPS = {
    "<": "<= >=", "<=": "< >", ">": ">= <=", ">=": "> <", "==": "!=", "!=": "==",
    "+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "++": "--", "--": "++",
    "<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "|", "~": "+",
    "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "|=": "&=", "&=": "|=",
    "&&": "||", "||": "&&", "!": "!!", "true": "false", "false": "true",
}
BEFORE_A_STATEMENT = {";", "{", "}", ")", ":", "else"}
NOT_A_PLAIN_STATEMENT = {"if", "else", "for", "while", "switch", "case", "{", "}", "."}
BEFORE_A_CONDITION = {"(", "[", "{", ",", ";", "?", ":", "=", "+=", "-=", "return"}


@dataclass(frozen=True)
class Mutant:
    file: Path
    source: str
    start: int
    end: int
    new: str

    @property
    def code(self) -> str:
        return self.source[:self.start] + self.new + self.source[self.end:]

    def __str__(self) -> str:
        """Its place, and its line with the change marked."""
        before = self.source[:self.start].split("\n")
        after, _, _ = self.source[self.end:].partition("\n")
        change = "{{" + f"{self.source[self.start:self.end]} => {self.new}" + "}}"
        return " ".join(f"{self.file}:{len(before)}: {before[-1]}{change}{after}".split())


class Generator:
    """Methods take and return indexes of tokens."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.source = file.read_text()
        start = 0
        if file.suffix == ".h":  # a public constant is changed where it is used
            start = self.source.index("/* ---- Private")
        self.tokens = tokenise(self.source, start)

    def text(self, i: int | None) -> str:
        return self.tokens[i].text if i is not None and 0 <= i < len(self.tokens) else ""

    def replace(self, first: int, last: int, *texts: str) -> Iterator[Mutant]:
        start = self.tokens[first].start
        end = self.tokens[last].end
        return (Mutant(self.file, self.source, start, end, new) for new in texts)

    def is_about_a_pointer(self, i: int) -> bool:
        token = self.tokens[i]
        is_spaced = self.source[token.start - 1].isspace() and self.source[token.end].isspace()
        return token.text in ("*", "&") and not is_spaced

    def is_constant(self, i: int) -> bool:
        if re.match("[0-9']", self.text(i)):
            return True
        if not re.fullmatch("[A-Z][A-Z_0-9]+", self.text(i)) or self.text(i) == "NULL":
            return False
        is_call_or_attribute = re.match(r"[(\w]", self.text(i + 1))
        brace = self.tokens[i].around or 0
        in_enum = "enum" in (self.text(brace - 1), self.text(brace - 2))
        is_declared_here = in_enum and self.text(i - 1) in ("{", ",")
        return not is_call_or_attribute and not is_declared_here

    def is_in_a_block(self, i: int) -> bool:
        brace = self.tokens[i].around
        if brace is None or self.text(brace) != "{":
            return False
        return self.text(brace - 1) in (")", "else", "do", ":")

    def semicolon_after(self, i: int) -> int | None:
        around = self.tokens[i].around
        for j in range(i, self.tokens[around or 0].partner):
            if self.text(j) == ";" and self.tokens[j].around == around:
                return j
        return None

    def droppable_statement(self, i: int) -> int | None:
        """Returns its last token. Declarations stay, and so does a function's final return."""
        starts_a_line = self.tokens[i - 1].line < self.tokens[i].line
        if not (starts_a_line and self.is_in_a_block(i) and self.text(i - 1) in BEFORE_A_STATEMENT):
            return None
        semicolon = self.semicolon_after(i)
        if self.text(i) in NOT_A_PLAIN_STATEMENT or semicolon is None:
            return None
        if self.text(i) == "return":
            stays = self.tokens[semicolon + 1].around is None
        else:
            stays = bool(re.match(r"\w+ [\w*]", f"{self.text(i)} {self.text(i + 1)}"))
        return None if stays else semicolon - 1

    def start_of_condition(self, question_mark: int) -> int:
        i = question_mark
        while self.text(i - 1) not in BEFORE_A_CONDITION:
            i = self.tokens[i - 1].partner if self.text(i - 1) in (")", "]") else i - 1
        return i

    def mutants(self) -> Iterator[Mutant]:
        for i, token in enumerate(self.tokens):
            if last := self.droppable_statement(i):
                yield from self.replace(i, last, "(void)0")
            if token.text in SWAPS and not self.is_about_a_pointer(i):
                yield from self.replace(i, i, *SWAPS[token.text].split())
            elif token.text == "if":
                yield from self.replace(i + 2, self.tokens[i + 1].partner - 1, "true", "false")
            elif token.text == "?":
                yield from self.replace(self.start_of_condition(i), i - 1, "true", "false")
            elif self.is_constant(i):
                yield from self.replace(i, i, f"({token.text} + 1)", f"({token.text} - 1)")


def mutants_of(file: Path) -> list[Mutant]:
    return list(Generator(file).mutants())
