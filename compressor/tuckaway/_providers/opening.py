"""How a conversation began, which tells it from others in each of its requests."""

from dataclasses import dataclass

from .._calls.call import Call
from .content import digest


@dataclass
class Opening:
    """It holds hashes, never text."""

    prompt: str = ""
    call: str = ""
    shown: bool = True
    """False if the provider holds the start of the history, and we do not know it."""

    def note_prompt(self, text: str) -> None:
        if not (self.prompt or self.call):
            self.prompt = digest(text)

    def note_call(self, call_id: str | None, call: Call) -> None:
        self.call = self.call or digest(f"{call_id}\0{call.fingerprint}")

    @property
    def key(self) -> str:
        """Empty before the first call: many conversations open with the same prompt."""
        return digest(self.prompt + self.call) if self.shown and self.call else ""
