import pytest

from claimstream.training.metrics import average_precision, of_verdicts


def test_verdict_figures_by_hand():
    truth = ["supported", "supported", "refuted", "refuted"]
    answers = [("supported", 0.9), ("refuted", 0.9), ("refuted", 0.6), ("unverified", 0.2)]
    assert of_verdicts(truth, answers) == {
        "accuracy": 0.5,
        "macro_f1": pytest.approx((2 / 3 + 1 / 2) / 2, abs=0.001),
        "decided_share": 0.75,
        "decided_right": 0.667,
        "conflicts_found": 0,
        "false_conflicts": 0,
        "sure_share": 0.5,
        "sure_right": 0.5,
        "true_refuted": 0.5,
        "calibration_error": pytest.approx((0.8 + 0.4 + 0.2) / 4),
        "decided_calibration_error": pytest.approx((0.8 + 0.4) / 3),
        "unverified": 0.25,
    }


def test_average_precision_stops_at_five():
    assert average_precision(["a", "b"], list("xaxxxb")) == 0.25
