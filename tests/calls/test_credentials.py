import pytest

from tuckaway._calls.credentials import without_credentials


@pytest.mark.parametrize(
    "call",
    [
        'curl -H "Authorization: Bearer s3cr3t" localhost/status',
        "curl -H 'X-Api-Key: s3cr3t' localhost",
        "curl -u ada:s3cr3t localhost",
        "curl 'localhost/?access_token=s3cr3t&page=2'",
        "PGPASSWORD=s3cr3t psql -c 'select 1'",
        "psql postgres://ada:s3cr3t@localhost/shop",
        "deploy --api-token s3cr3t prod",
        'fetch {"api_key": "s3cr3t", "url": "/a"}',
    ],
)
def test_a_credential_is_left_out(call):
    assert "s3cr3t" not in without_credentials(call)


@pytest.mark.parametrize("call", ["grep -rn token src", "cat keys.py", "curl http://localhost:8080/a"])
def test_other_words_stay(call):
    assert without_credentials(call) == call
