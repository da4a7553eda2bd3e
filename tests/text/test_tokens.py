"""The packaged encodings, against tiktoken's own definitions of them."""

import hashlib
import subprocess
import sys
from base64 import b64decode
from random import Random

import pytest
import tiktoken
from tiktoken_ext import openai_public

from tuckaway import TuckawayError
from tuckaway._text import tokens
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


def differing(reference, texts):
    return [t for t in texts if count_tokens(t, reference.name) != len(reference.encode_ordinary(t))]


def mixtures(count):
    random = Random(count)
    return ["".join(random.choices(FRAGMENTS, k=random.randrange(14))) for _ in range(count)]


def test_counts_equal_tiktokens_where_classes_of_character_meet(reference):
    assert differing(reference, mixtures(5_000)) == []


def test_a_text_that_is_counted_in_slices_has_its_exact_count(reference):
    assert differing(reference, [" a ".join(mixtures(20_000))]) == []


def test_the_shortcuts_agree_with_the_count(reference):
    for text in mixtures(3_000):
        count = count_tokens(text, reference.name)
        assert count_by_line(text, reference.name, {}) == count, text
        assert fits(text, count, reference.name), text
        assert not text or not fits(text, count - 1, reference.name), text


def test_a_million_spaces_are_counted():
    assert 7_800 < count_tokens(" " * 1_000_000) < 7_900


def test_a_text_that_plainly_fits_or_plainly_does_not_loads_no_tokenizer():
    program = (
        "import sys; from tuckaway._text.tokens import fits;"
        "print(fits('ok ' * 50, 200), fits('ok ' * 500, 200), 'tiktoken' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "True False False"


@pytest.mark.parametrize("length", [0, 5, 1_001, -1])
def test_a_cut_vocabulary_says_to_reinstall(tmp_path, monkeypatch, length):
    name = "cl100k_base.gz"
    (tmp_path / name).write_bytes((tokens._VOCABULARIES / name).read_bytes()[:length])
    monkeypatch.setattr(tokens, "_VOCABULARIES", tmp_path)
    with pytest.raises(TuckawayError, match="Reinstall"):
        vocabulary("cl100k_base")
