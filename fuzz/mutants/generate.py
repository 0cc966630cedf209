"""Lists the mutants of a C file.

It relies on clang-format's layout: a statement starts a line, and `a * b` is never `a *b`.
"""
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SWAPS = {
    "<": "<= >=", "<=": "< >", ">": ">= <=", ">=": "> <", "==": "!=", "!=": "==",
    "+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "++": "--", "--": "++",
    "<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "|", "~": "+",
    "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "|=": "&=", "&=": "|=",
    "&&": "||", "||": "&&", "!": "!!", "true": "false", "false": "true",
}

# Comments, strings, directives, and a macro's name but not its body.
NOT_CODE = r'(?ms)/\*.*?\*/|(?<!\')"(\\.|[^"\\])*"|^#define \w+(\(.*?\))?|^#[^\n]*'
OPERATOR = r"(?<=\s)[-+*/%&|^<>=!]+(?=\s)|\+\+|--|[-~](?=[\w(])|!(?!=)|\btrue\b|\bfalse\b"
# A name is left alone where it is called, is an attribute, or starts a line of an enum.
CONSTANT = r"\b\d\w*|'\\?.'|\b(?<!\n    )(?!NULL)[A-Z][A-Z_\d]+\b(?!\(|\s+\w)"
CONDITION = r"(?s)\bif \((.*?)\)(?: \{)? *\n"
TERNARY = r"\s+\?(?=\s)"
# Declarations stay, and so does a function's final return.
STATEMENT = (r"(?:[;{}):]|else)\s*\n +(?!(?:if|for|while|switch|do|else|default)\b)"
             r"((?:return\b(?![^;]*;\s*\n})|(?!return|\w+ [\w*])[a-z*(+-])"
             r"(?:[^;{]|\{(?!\s))*)(?=;)")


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


def changes(code: str) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Gives places, and what may be put in each."""
    for match in re.finditer(STATEMENT, code):
        yield match.span(1), ["(void)0"]
    for match in re.finditer(CONDITION, code):
        yield match.span(1), ["true", "false"]
    for match in re.finditer(TERNARY, code):
        yield match.span(), [" || true ?", " && false ?"]
    for match in re.finditer(OPERATOR, code):
        yield match.span(), SWAPS.get(match[0], "").split()
    for match in re.finditer(CONSTANT, code):
        yield match.span(), [f"({match[0]} + 1)", f"({match[0]} - 1)"]


def mutants_of(file: Path) -> list[Mutant]:
    source = file.read_text()
    code = re.sub(NOT_CODE, lambda match: re.sub(".", " ", match[0]), source)
    # A public constant is changed where it is used.
    first = source.index("/* ---- Private") if file.suffix == ".h" else 0
    return [Mutant(file, source, start, end, new)
            for (start, end), texts in sorted(changes(code)) if start >= first for new in texts]
