import tomllib
from pathlib import Path

import pytest
from acp import RequestError

from herdsman.adapters.harness.connection import kind_of
from herdsman.adapters.harness.interface import FailureKind

SENT = tomllib.loads(Path(__file__).with_name("sent_errors.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", FailureKind)
def test_each_error_that_a_program_sends_gets_its_class(kind):
    found = {
        f"{sent['by']}: {sent['message']}": kind_of(
            RequestError(sent.get("code", -32603), sent["message"], sent.get("data"))
        )
        for sent in SENT[kind.name.lower()]
    }
    assert {error: other for error, other in found.items() if other is not kind} == {}


@pytest.mark.parametrize("data", [[1], "text", 7, {"errorKind": ["rate"]}, {"codexErrorInfo": {"other": None}}])
def test_data_of_any_shape_is_taken(data):
    assert kind_of(RequestError(-32603, "It broke.", data)) is FailureKind.UNKNOWN
