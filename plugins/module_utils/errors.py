"""The one exception that carries a message for the owner of a box."""


class Failure(Exception):
    """Something went wrong for a reason that we can name."""

    def __init__(self, cause: str, fix: str = "", *, detail: str = "", log: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix
        self.detail = detail
        self.log = log

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}".strip()

    def to_dict(self) -> dict[str, str]:
        return {"cause": self.cause, "fix": self.fix, "detail": self.detail, "log": self.log}
