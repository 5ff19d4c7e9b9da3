"""From CMU motion capture to the Leeds Sports skeletons: the paper's third experiment."""

import numpy as np
import pytest

import viewfold as vf

VIEWS = vf.Views.euler("yxz", [(-135, 135)] * 3, degrees=True)


@pytest.fixture(scope="module")
def captures(real_data):
    with np.load(real_data / "shapes" / "cmu_spread.npz") as file:
        return vf.skeleton.unit_torso(file["mid_joints"])


@pytest.fixture(scope="module")
def athletes(real_data):
    with np.load(real_data / "shapes" / "lsp.npz") as file:
        return vf.skeleton.unit_torso(file["joints"][1000:] * [1, -1])


def test_motion_capture_explains_photographed_athletes(captures, athletes):
    error = vf.cspa(captures, VIEWS, 12).project(athletes).error.mean()
    assert error == pytest.approx(0.0075, abs=1e-4)
    assert vf.cpa(captures, VIEWS).project(athletes).error.mean() == pytest.approx(0.122, abs=1e-3)


@pytest.mark.parametrize(("count", "most"), [(2, 0.225), (4, 0.25), (6, 0.285)])
def test_hidden_joints_are_placed(captures, athletes, rng, count, most):
    truth = np.tile(athletes, (10, 1, 1))
    hidden = rng.random(truth.shape[:2]).argsort(1) < count
    fitted = vf.cspa(captures, VIEWS, 12).reconstruct(np.where(hidden[..., None], np.nan, truth))
    assert np.linalg.norm(fitted - truth, axis=2)[hidden].mean() < most


def test_confidences_beat_trusting_or_dropping_doubtful_joints(captures, athletes, rng):
    model, confidences = vf.cspa(captures, VIEWS, 12), rng.uniform(0.1, 1, athletes.shape[:2])
    detected = athletes + 0.4 * (1 - confidences[..., None]) * rng.normal(size=athletes.shape)
    errors = [
        np.linalg.norm(model.reconstruct(detected, confidences=given) - athletes, axis=2).mean()
        for given in (confidences, None, confidences > 0.3)
    ]
    assert errors[0] < min(errors[1:])
