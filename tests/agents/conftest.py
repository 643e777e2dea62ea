import pytest

from tests.support.agent_machine import Machine
from tests.support.agent_model import AgentModel


@pytest.fixture
def model():
    with AgentModel() as server:
        yield server


@pytest.fixture
def machine(home, monkeypatch, model):
    return Machine(home, monkeypatch, model)
