"""The rule `must_not_see`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from ...core.dialects import Json, pick
from ...core.texts import texts_in, with_texts
from ...core.transcript import CLOSE, OPEN
from ..draft import Draft, DraftCall, DraftItem
from ..errors import PolicyError
from ..masking import masked_result, masked_text
from ..names import is_transfer
from ..reasoning import (
    THINKING_KEYS,
    ends_reply,
    has_signed_thinking,
    is_reasoning_item,
    is_signed_thinking,
    needs_its_reasoning,
    with_their_reasoning,
)
from ..secrets import DROPPED, Secrets

_ROUNDS = 5
_SEALED = (
    "A forbidden value may stand in {}, which the provider refuses if it is edited or removed. "
    "Hide the value also from the agent that wrote it, or start this agent with a query."
)


@dataclass(frozen=True)
class Mask:
    """Puts a label in place of each forbidden value, in every text of the request.

    `cut` is what the steps before have done to each result.
    """

    cut: Callable[[DraftCall, str], str]

    def apply(self, draft: Draft) -> None:
        if not draft.secrets.rules:
            return
        # Results are the longest texts, so the walk below does not search them a second time.
        clean: set[str] = set()
        searched = cache(partial(masked_text, secrets=draft.secrets))

        def mask_result(use: DraftCall, text: str) -> str:
            masked = self._settled(use, text, draft.secrets)
            clean.add(masked)
            return masked

        def mask(text: str) -> str:
            return text if text in clean else searched(text)

        draft.change_results(mask_result)
        items = [item for item in draft.items if item.current]
        before = [item.current or {} for item in items]
        after = [_mended(each, with_texts(each, mask)) for each in before]
        for index in _others_reasoning(draft, items):
            after[index] = None
        if None in after:
            _check_hosted_calls(before, after)
            after = with_their_reasoning(after, before)
        for item, masked in zip(items, after, strict=True):
            item.current = masked
        if draft.needs_thinking:
            _check_open_turn(draft, dict(zip(items, before, strict=True)))
        for place, transcript in draft.transcripts.items():
            head = f"\n{OPEN}".join(map(mask, transcript.head.split(f"\n{OPEN}")))
            tail = CLOSE.join(map(mask, transcript.tail.split(CLOSE)))
            draft.transcripts[place] = replace(transcript, head=head, tail=tail)
            envelope = draft.envelopes[place]
            draft.envelopes[place] = _mended(envelope, with_texts(envelope, mask)) or envelope

    def _settled(self, use: DraftCall, text: str, secrets: Secrets) -> str:
        """A label can change how a result is read, so the rules run until nothing changes."""
        for _ in range(_ROUNDS):
            masked = masked_result(use.tool, text, secrets)
            if masked == text:
                return text
            text = self.cut(use, masked)
            if text == masked and not secrets.fields_of(use.tool):
                return text
        return DROPPED


def _mended(before: Json, after: Json) -> Json | None:
    """A masked item, less what cannot hold a label. Signed thinking goes whole."""
    if after == before:
        return before
    if is_signed_thinking(before):
        return None
    if pick(before, "fingerprint") and before.get("code") != after.get("code"):
        raise PolicyError(_SEALED.format("the code of a program"))
    if "role" in before and before.get("name") != after.get("name"):
        # A name may have no brackets.
        del after["name"]
    if after.get("logprobs"):
        # They spell the words in pieces.
        after["logprobs"] = []
    if pick(before, "additional_kwargs"):
        after["additional_kwargs"] = _mended(
            before["additional_kwargs"], after["additional_kwargs"]
        )
    for key in THINKING_KEYS:
        if isinstance(before.get(key), list):
            after[key] = _mended_blocks(before[key], after[key])
    if after.get("content") == [] and before.get("content"):
        after["content"] = DROPPED
    return after


def _mended_blocks(before: list[Any], after: list[Any]) -> list[Any]:
    pairs = zip(before, after, strict=True)
    blocks = (_mended(old, new) if isinstance(old, dict) else new for old, new in pairs)
    return [block for block in blocks if block is not None]


def _others_reasoning(draft: Draft, items: list[DraftItem]) -> list[int]:
    """Encrypted reasoning from before a transfer, whose writer had a forbidden value in view."""
    sealed = [
        index
        for index, item in enumerate(items)
        if is_reasoning_item(raw := item.original.raw)
        and pick(raw, "encrypted_content")
        and not is_signed_thinking(raw)
    ]
    if not sealed:
        return []
    transfers = (item.place for item in draft.items for c in item.calls if is_transfer(c.tool))
    end = max(transfers, default=0)
    for item in draft.items:
        if item.place >= end:
            break
        if any(map(draft.secrets.find, texts_in(item.original))):
            return [index for index in sealed if item.place <= items[index].place < end]
    return []


def _check_hosted_calls(before: list[Json], after: list[Json | None]) -> None:
    orphaned = False
    for old, new in zip(before, after, strict=True):
        if is_reasoning_item(old) or ends_reply(old):
            orphaned = new is None
        elif orphaned and needs_its_reasoning(old):
            raise PolicyError(_SEALED.format("the encrypted reasoning before a hosted tool's call"))


def _check_open_turn(draft: Draft, before: dict[DraftItem, Json]) -> None:
    turn = [item for item in draft.open_turn() if item in before and item.line is None]
    first = next((item for item in turn if item.original.role == "assistant"), None)
    if not first or not any(item.calls for item in turn):
        return
    if has_signed_thinking(before[first]) and not has_signed_thinking(first.current or {}):
        raise PolicyError(
            _SEALED.format("the signed thinking that opens this turn")
            + " With adaptive thinking, policy.protect(client) can leave it out."
        )
