"""Taking a model's reply out of chat messages, so that prompts, reasoning and token counts are not graded."""

import ast
import json
from typing import Any

import pandas as pd

CHAT = r"""(?s)\s*\[?\s*\{.*["'](?:role|content|type)["']\s*:"""
OTHER_ROLES = "user", "human", "system", "developer", "tool", "function"
TEXT_BLOCKS = "text", "output_text"


def without_chat(replies: "pd.Series[str]") -> "pd.Series[str]":
    """Replace each reply that is a chat or an API's response with the text of the assistant's last message."""
    is_chat = replies.str.match(CHAT)
    return replies.mask(is_chat, replies[is_chat].map(_reply_in)) if is_chat.any() else replies


def _reply_in(written: str) -> str:
    is_python = written.lstrip("[{ \n").startswith("'")  # as pandas writes a list to CSV
    try:
        text = _text_of(ast.literal_eval(written) if is_python else json.loads(written))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return written
    return written if text is None else text.encode(errors="replace").decode()


def _text_of(value: Any) -> str | None:
    """The text of a response, a list of messages, a message or a list of content blocks. None for other values."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        if value.get("role") in OTHER_ROLES:
            return ""
        inner = next((value[key] for key in ("choices", "messages", "message", "content") if value.get(key)), None)
        text = _text_of(inner)
        return "" if text is None and value.get("role") else text
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return None
    if any(item.get("role") or item.get("message") for item in value):
        own = [item for item in value if item.get("role") not in OTHER_ROLES]
        return (_text_of(own[-1]) or "") if own else ""
    if any(item.get("type") in (*TEXT_BLOCKS, "thinking") for item in value):
        return "\n".join(item.get("text") or "" for item in value if item.get("type") in TEXT_BLOCKS)
    return None
