import matplotlib.pyplot as plt
import pytest
from reference.results import trial

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def data():
    return trial(90).dropna()
