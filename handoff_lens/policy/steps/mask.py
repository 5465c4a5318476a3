"""The rule `must_not_see`."""

from dataclasses import replace

from ...core.dialects import Json
from ...core.texts import with_texts
from ...core.transcript import OPEN
from ..draft import Draft, DraftCall
from ..masking import masked_result, masked_text
from ..secrets import DROPPED


class Mask:
    """Puts a label in place of each forbidden value, in every text of the request."""

    def apply(self, draft: Draft) -> None:
        if not draft.secrets.rules:
            return
        # Results are the longest texts, so the walk below does not search them a second time.
        clean: set[str] = set()

        def mask_result(use: DraftCall, text: str) -> str:
            masked = masked_result(use.tool, text, draft.secrets)
            clean.add(masked)
            return masked

        def mask(text: str) -> str:
            return text if text in clean else masked_text(text, draft.secrets)

        draft.change_results(mask_result)
        for item in draft.items:
            if item.current:
                item.current = _without_edited_thinking(
                    item.current, with_texts(item.current, mask)
                )
        for place, transcript in draft.transcripts.items():
            head = f"{mask(transcript.preamble)}\n{OPEN}"
            draft.transcripts[place] = replace(transcript, head=head)


def _without_edited_thinking(before: Json, after: Json) -> Json:
    """Signed thinking cannot be edited, so a block that held a secret goes whole."""
    if not isinstance(before.get("content"), list) or after == before:
        return after
    pairs = zip(before["content"], after["content"], strict=True)
    blocks = [new for old, new in pairs if old == new or not _is_signed(old)]
    return {**after, "content": blocks or DROPPED}


def _is_signed(block: object) -> bool:
    return isinstance(block, dict) and "signature" in block
