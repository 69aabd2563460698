"""What the user is told of how the files were understood."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    """`guesses` are those of the `lines` that tell of a choice which can change the result."""

    lines: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)

    def add(self, line: str, *, is_guess: bool) -> None:
        if line not in self.lines:
            self.lines.append(line)
            if is_guess:
                self.guesses.append(line)
