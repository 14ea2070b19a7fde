import pytest

from tests.proof.soak import soak

pytestmark = pytest.mark.slow


def test_a_short_soak_passes_its_audit(cold_herd):
    assert soak(cold_herd, leads=2, kills=5, seed=0)["branches"] >= 2
