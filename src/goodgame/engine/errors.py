"""The errors that users are meant to read."""


class GoodgameError(Exception):
    """Something a user can put right. The message is one line that names the cause and the way out."""


class TooLargeError(GoodgameError):
    """A network would be past one of the limits on its size."""


class DivergedError(GoodgameError):
    """Training drove a weight or an output to infinity or NaN."""
