"""A bash script as a flat run of simple commands.

The model is sound rather than complete: it stops at syntax it does not follow, and it
reports a syntax error only where bash is sure to.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from webhook.ray.start.words import BeyondModelError, UnclosedQuoteError, Word, read_word

_TOKEN = re.compile(
    r"""(?P<blank>(?:[ \t]|\\\n)++|\#[^\n]*+)
      | (?P<beyond><<(?!<)|\(\(|;;|;&|\{\w{1,64}+\}[<>])
      | (?P<redirect>&>>?|[0-9]*+(?:<<<|>>|>&|<&|<>|>\||[<>])(?!\())
      | (?P<operator>&&|\|\||\|&|[;&|()\n])""",
    re.VERBOSE,
)
_OPENERS = frozenset({"if", "while", "until", "for", "{"})
_CLOSERS = frozenset({"fi", "done", "}"})
_CONNECTIVES = frozenset({"then", "elif", "else", "do", "!", "time"})
_BEYOND = frozenset({"case", "select", "function", "coproc", "[[", "shopt", "alias"})
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+(?:\[|\+?=)", re.ASCII)
_LAUNCHERS = frozenset({"exec", "nohup", "env", "command"})


class Ending(Enum):
    COMPLETE = auto()
    NOT_FOLLOWED = auto()
    UNCLOSED_QUOTE = auto()
    MISPLACED_OPERATOR = auto()


class Command(NamedTuple):
    words: tuple[Word, ...]
    depth: int  # how many conditions, loops and groups enclose it
    opener: str  # the keyword that introduces it, such as `while`
    operator: str  # what follows it; empty at the end of the script

    @property
    def argv(self) -> tuple[Word, ...]:
        """The words from the program's name on."""
        for index, word in enumerate(self.words):
            if word.raw not in _LAUNCHERS and not _ASSIGNMENT.match(word.raw):
                return self.words[index:]
        return ()

    @property
    def program(self) -> str | None:
        """The program's file name; empty if there is none, None if only known at run time."""
        argv = self.argv
        if not argv:
            return ""
        return None if argv[0].text is None else argv[0].text.rpartition("/")[2]


class Script(NamedTuple):
    commands: tuple[Command, ...]  # those read before the ending
    ending: Ending

    @property
    def broken(self) -> bool:
        return self.ending in (Ending.UNCLOSED_QUOTE, Ending.MISPLACED_OPERATOR)


class _MisplacedOperatorError(ValueError):
    pass


class _Reader:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.words: list[Word] = []
        self.depth = 0
        self.opener = ""
        self.started = False  # there is something for an operator to follow
        self.redirecting = False

    def word(self, words: list[Word]) -> None:
        self.started = True
        raw = words[0].raw
        if self.redirecting:
            self.redirecting = False
        elif self.words:
            self.words += words
        elif raw in _BEYOND:
            raise BeyondModelError
        elif raw in _OPENERS:
            self.depth += 1
            self.opener = raw
        elif raw in _CLOSERS:
            self.depth -= 1
        elif raw not in _CONNECTIVES:
            self.words += words

    def redirect(self) -> None:
        if self.redirecting:
            raise _MisplacedOperatorError
        self.started = self.redirecting = True

    def operator(self, operator: str) -> None:
        if self.redirecting:
            raise _MisplacedOperatorError
        if operator == "(":
            self.open_subshell()
        elif operator == ")":
            self.end_command(";")
            self.depth -= 1
            self.started = True
        elif not self.started and operator not in ("\n", ""):
            raise _MisplacedOperatorError
        else:
            self.end_command(operator)
        if self.depth < 0:
            raise _MisplacedOperatorError

    def open_subshell(self) -> None:
        if not self.words:
            self.depth += 1
        elif len(self.words) == 1 or self.words[-1].raw[-1] in "=?*+@!":
            raise BeyondModelError  # a function, an array or an extended pattern
        else:
            raise _MisplacedOperatorError

    def end_command(self, operator: str) -> None:
        if self.started:
            self.commands.append(Command(tuple(self.words), self.depth, self.opener, operator))
        self.words, self.opener, self.started = [], "", False


def read_script(text: str) -> Script:
    reader = _Reader()
    ending = Ending.COMPLETE
    try:
        _feed(reader, text)
    except BeyondModelError:
        ending = Ending.NOT_FOLLOWED
    except UnclosedQuoteError:
        ending = Ending.UNCLOSED_QUOTE
    except _MisplacedOperatorError:
        ending = Ending.MISPLACED_OPERATOR
    return Script(tuple(reader.commands), ending)


def _feed(reader: _Reader, text: str) -> None:
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            words, end = read_word(text, position)
            if end == position:
                raise BeyondModelError
            reader.word(words)
            position = end
            continue
        position = token.end()
        if token.lastgroup == "beyond":
            raise BeyondModelError
        if token.lastgroup == "redirect":
            reader.redirect()
        elif token.lastgroup == "operator":
            reader.operator(token[0])
    reader.operator("")
