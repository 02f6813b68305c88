"""What the mouse does on something, for the status bar and for Help."""


class Hint:
    def __init__(self, subject: str, *gestures: str) -> None:
        self.subject, self.gestures = subject, gestures

    def __str__(self) -> str:
        return f"{self.subject}:  {'  ·  '.join(self.gestures)}"
