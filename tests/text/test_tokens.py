"""Our counter against tiktoken itself, built from the packaged vocabulary with tiktoken's own definition."""

import hashlib
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from random import Random

import pytest
import tiktoken
from tiktoken_ext import openai_public

from tuckaway import TuckawayError
from tuckaway._text import bpe
from tuckaway._text import vocabulary as vocabularies
from tuckaway._text.tokens import count_by_line, count_tokens, fits, vocabulary

FRAGMENTS = [
    *" \n\r\t\v\f\x1c\x00/'\".,=-_aAzZsStT019",
    *"\x85\xa0\u2028\u3000ſKǅʰªéÉßжЖ漢のก\u0301\u0e31\u200d٣½Ⅷ×…😀\ud83d\ude00\ufeff",
    *("  ", "\r\n", "'ll", "'RE", "the", "HTTPServer", "12345", "<|endoftext|>", "=" * 70),
]


@pytest.fixture(scope="module", params=["o200k_base", "cl100k_base"])
def reference(request):
    def load(address, expected_hash):
        published = vocabulary(request.param)
        assert hashlib.sha256(published).hexdigest() == expected_hash
        return {b64decode(token): int(rank) for token, rank in map(bytes.split, published.splitlines())}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(openai_public, "load_tiktoken_bpe", load)
        return tiktoken.Encoding(**getattr(openai_public, request.param)())


@pytest.fixture(params=["python", "compiled"])
def either_counter(request, monkeypatch):
    monkeypatch.setattr(bpe, "_WORTH_LOADING", 0 if request.param == "compiled" else float("inf"))


def differing(reference, texts):
    return [t for t in texts if count_tokens(t, reference.name) != len(reference.encode_ordinary(t))]


def mixtures(count):
    random = Random(count)
    return ["".join(random.choices(FRAGMENTS, k=random.randrange(14))) for _ in range(count)]


def test_counts_equal_tiktokens_where_classes_of_character_meet(reference, either_counter):
    assert differing(reference, mixtures(20_000)) == []


def test_counts_equal_tiktokens_across_unicode(reference, either_counter):
    starts, _ = bpe._stand_in_ranges()
    codes = [*starts, *(start - 1 for start in starts), *Random(1).sample(range(0x80, 0x20000), 2_000)]
    assert differing(reference, [f"a{c}B{c}{c}'s {c}12 {c}\n" for c in map(chr, codes)]) == []


def test_counts_equal_tiktokens_on_real_text_and_on_very_long_pieces(reference, either_counter):
    views = "".join(
        file.read_text("utf-8") for file in (Path(__file__).parents[1] / "result" / "snapshots").glob("*.txt")
    )
    bases = "".join(Random(2).choices("ACGT", k=9_000))
    assert differing(reference, [views * 3, bases, bases[:1_500], " " * 50_000, "漢字" * 3_000]) == []


def test_the_shortcuts_agree_with_the_count(reference):
    for text in mixtures(3_000):
        tokens = count_tokens(text, reference.name)
        assert count_by_line(text, reference.name, {}) == tokens, text
        assert fits(text, tokens, reference.name), text
        assert not text or not fits(text, tokens - 1, reference.name), text


def test_a_million_spaces_are_counted():
    assert 7_800 < count_tokens(" " * 1_000_000) < 7_900


@pytest.mark.parametrize(("times", "loaded"), [(1, False), (5_000, False), (300_000, True)])
def test_the_compiled_counter_loads_only_for_much_text(times, loaded):
    program = (
        "import sys; from tuckaway._text.tokens import count_tokens;"
        f"count_tokens('kubelet \\u00d7 \\u6f22 xqzjk ' * {times}); print('toktok' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(loaded)


@pytest.mark.parametrize("length", [0, 5, 1_001, -1])
def test_a_cut_vocabulary_says_to_reinstall(tmp_path, monkeypatch, length):
    (tmp_path / "cut.table").write_bytes(vocabularies.pack([b"%d" % n for n in range(999)])[:length])
    monkeypatch.setattr(vocabularies, "FOLDER", tmp_path)
    with pytest.raises(TuckawayError, match="Reinstall"):
        vocabularies.Vocabulary("cut")
