"""Turn a state and a rendering into a model's tokens, up to the place where the answer's letter would come."""

import re
from typing import Any

from ranker.base.errors import InputError, ProviderError
from ranker.providers.lm.ballot import CUE, LETTERS, Turn
from splitters.surrogates import without_surrogates

_SLOT = "NOULRANKMESSAGE"
# Text runs at about four characters a token. Far past that it is refused unread, since encoding it takes long.
_MOST_CHARS_A_TOKEN = 32


class Prompts:
    """One model's way of being asked. `chat_template` is auto, on or off."""

    def __init__(self, name: str, tokenizer: Any, chat_template: str) -> None:
        self._name, self._tokenizer = name, tokenizer
        if chat_template == "on" and not tokenizer.chat_template:
            raise InputError(f"{name} has no chat template; pass --chatTemplate auto or off")
        self.chat = chat_template != "off" and bool(tokenizer.chat_template)
        self._opening, self._closing = self._turn() if self.chat else ("", "\n")
        frame = self._opening + self._closing
        added = tokenizer.added_tokens_decoder.values()
        controls = [token.content for token in added if token.special or token.content in frame]
        marks = [re.escape(control) for control in controls if len(control.strip()) > 1]
        self._control = re.compile("|".join(marks) or "(?!)")

    def head(self, state: str) -> list[int]:
        """Return the tokens of a prompt up to the end of the state."""
        return self._encode(self._opening + self._as_text(f"{state}\n\n"))

    def whole(self, state: str, rendering: str) -> list[int]:
        """Return a whole prompt's tokens. It is encoded in one piece, as the model's training texts were."""
        return self._encode(self._opening + self._as_text(f"{state}\n\n{rendering}") + self._closing + CUE)

    def fitting(self, state: str, turn: Turn, most_tokens: int) -> list[int]:
        """Return a turn's whole prompt, or raise InputError if it is too long."""
        size = f"{len(state) + len(turn.rendering):,} characters"
        if len(state) + len(turn.rendering) <= most_tokens * _MOST_CHARS_A_TOKEN:
            ids = self.whole(state, turn.rendering)
            if len(ids) <= most_tokens:
                return ids
            size = f"{len(ids):,} tokens"
        raise InputError(
            f"the state and question {turn.name!r:.60} come to {size}, and {self._name} reads at most "
            f"{most_tokens:,} tokens; shorten them, or choose a model that reads more"
        )

    def letters(self, count: int) -> list[int]:
        """Return the token that each of the first letters would be after a prompt."""
        cue = self._tokenizer.encode(CUE, add_special_tokens=False)
        tokens: list[int] = []
        for letter in LETTERS[:count]:
            *before, last = self._tokenizer.encode(f"{CUE} {letter}", add_special_tokens=False) or [None]
            if before != cue or last in (None, self._tokenizer.unk_token_id, *tokens):
                raise InputError(
                    f"the letter {letter} is not one token for {self._name}, so its chance cannot be read; "
                    "choose another --model"
                )
            tokens.append(last)
        return tokens

    def _turn(self) -> tuple[str, str]:
        try:
            # A model that thinks first would not have the answer as its next token.
            turn = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": _SLOT}], tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
            opening, closing = turn.split(_SLOT)
        except Exception as error:  # A template can raise anything.
            raise ProviderError(
                f"the chat template of {self._name} cannot hold one message ({type(error).__name__}); "
                "pass --chatTemplate off"
            ) from error
        return opening, closing

    def _as_text(self, text: str) -> str:
        text = without_surrogates(text)
        # A user's "<|im_end|>" must not end the turn, and a space inside it makes it ordinary text.
        return self._control.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)

    def _encode(self, text: str) -> list[int]:
        # A template writes its own opening token. Without one the tokenizer adds it, and may add a closing one.
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=not self.chat, verbose=False)
        return ids[:-1] if ids and ids[-1] == self._tokenizer.eos_token_id else ids
