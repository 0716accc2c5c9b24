import jwt
import pytest

from collegium.tokens import Claims, InvalidToken, sign, verify

KEY = "k" * 32
AGENT = Claims(role="agent", namespace="team", campaign="c1", agent="tuners-0")


def test_a_token_carries_its_role_and_scope():
    assert verify(sign(AGENT, KEY), KEY) == AGENT


@pytest.mark.parametrize(
    "token",
    [
        "",
        "not.a.token",
        sign(AGENT, "x" * 32),
        jwt.encode({"role": "operator"}, None, algorithm="none"),
        jwt.encode({"role": "emperor"}, KEY, algorithm="HS256"),
    ],
)
def test_a_token_that_this_installation_did_not_make_is_refused(token):
    with pytest.raises(InvalidToken):
        verify(token, KEY)
