"""Where clipping used to be."""

from ..._text.clip import clip, clip_middle, longest_start
from ..._text.wording import counted

__all__ = ["clip", "clip_middle", "counted", "longest_start"]
