"""Whole paths in lam beside 30 LIBSVM fits, and tuning from a path beside warm starts.

Everything runs on one thread. The path in lam_theta is in structured.py.
"""

import pickle
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import main, timed
from sklearn.datasets import load_digits, make_classification
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import pystructsvm as ssvm

ONE_THREAD = {"n_jobs": 1, "progress": False}


def seconds(work, repeats=3):
    return timed(work, repeats)[1]


def simulated(rows):
    return make_classification(rows, 20, n_informative=8, flip_y=0.1, random_state=0)


def frame(x, y):
    return pd.DataFrame(scale(x)).add_prefix("x").assign(y=np.where(y, "yes", "no"))


def two_class_sets():
    pixels, digit = load_digits(return_X_y=True)
    exam = ssvm.datasets.load("exam").sample(1000, random_state=0)
    pupils = pd.get_dummies(exam.drop(columns=["exam_score", "school"]), dtype=float)
    yield "digits, odd or even", frame(pixels[:1000], digit[:1000] % 2)
    yield "exam, above the mean", frame(pupils.to_numpy(), exam["exam_score"] > 0)
    yield "simulated", frame(*simulated(1000))


def libsvm(_):
    """The range runs from the first breakpoint to C = 100, or 1 with a linear kernel."""
    for name, data in two_class_sets():
        x, signs = data.drop(columns="y").to_numpy(), np.where(data["y"] == "yes", 1, -1)
        n, gamma = len(x), 1 / x.shape[1]
        for kind, kernel, last_c in (
            ("rbf", ssvm.RBF(gamma=gamma), 100),
            ("linear", ssvm.Linear(), 1),
        ):
            keywords = {"kernel": kernel, "model": "svm", "scale": False, **ONE_THREAD}
            trace = partial(ssvm.lambda_path, "y ~ .", data, lam_min=0.5 / n / last_c, **keywords)
            path = trace()
            lams = np.geomspace(path.breakpoints[0], path.lam_min, 30)
            peers = [SVC(C=0.5 / n / lam, kernel=kind, gamma=gamma) for lam in lams]
            ours = seconds(trace)
            theirs = sum(seconds(partial(peer.fit, x, signs)) for peer in peers)

            gram = pairwise_kernels(x, metric=kind, filter_params=True, gamma=gamma)
            for lam, peer in zip(lams, peers, strict=True):
                coef, support = peer.dual_coef_[0], peer.support_
                loss = np.maximum(1 - signs * peer.decision_function(x), 0).sum()
                objective = coef @ gram[np.ix_(support, support)] @ coef / 2 + peer.C * loss
                if path.at(lam).objective > objective * (1 + 1e-8):
                    raise SystemExit(f"LIBSVM's objective is lower on {name} at lam={lam:g}.")
            yield {
                "data": name,
                "kernel": kind,
                "breakpoints": len(path.breakpoints),
                "path, s": ours,
                "LIBSVM, s": theirs,
                "ratio": theirs / ours,
            }


def tuning(_):
    """The time of five-fold tuning with warm starts, over its time from the folds' paths."""
    load = ssvm.datasets.load
    heart, boston, genes = load("heart"), load("boston"), load("srbct", split="train")
    rbf = partial(ssvm.svm, kernel=ssvm.RBF(gamma=0.05))
    fits = {
        "heart, RBF": partial(rbf, "heart_disease ~ .", heart),
        "heart, linear": partial(ssvm.svm, "heart_disease ~ .", heart, kernel=ssvm.Linear()),
        "Boston, RBF": partial(rbf, "median_value ~ .", boston, epsilon=1),
        "simulated, RBF": partial(rbf, "y ~ .", frame(*simulated(1000))),
        "genes, MSVM": partial(ssvm.msvm, "tumor_type ~ .", genes, kernel=ssvm.RBF(gamma=2e-4)),
    }
    for name, fit in fits.items():
        ratios = {}
        for count in (5, 30, 100, 300, 1000):
            cs = np.geomspace(0.25, 64, count)
            grid = {"lam": 1 / (len(genes) * cs)} if fit.func is ssvm.msvm else {"C": cs}
            times = []
            for by_path in (False, True):
                with patch("pystructsvm.estimators._path_sweep.is_quicker", return_value=by_path):
                    times.append(seconds(partial(fit, **grid, **ONE_THREAD), 2))
            ratios[f"{count} values"] = times[0] / times[1]
        yield {"data": name} | ratios


def growth(_):
    """An RBF path to C = 100, and one fit read off it."""
    for rows in (1000, 2000, 4000):
        paths, data = [], frame(*simulated(rows))
        keywords = {"kernel": ssvm.RBF(gamma=0.05), "lam_min": 0.005 / rows, **ONE_THREAD}
        took = seconds(lambda: paths.append(ssvm.lambda_path("y ~ .", data, **keywords)), 1)  # noqa: B023
        yield {
            "rows": rows,
            "breakpoints": len(paths[0].breakpoints),
            "path, s": took,
            "at, s": seconds(partial(paths[0].at, 10 * paths[0].lam_min), 1),
            "events, kB": len(pickle.dumps(paths[0].steps)) // 1000,
        }


if __name__ == "__main__":
    main(__doc__, {"libsvm": libsvm, "tuning": tuning, "growth": growth})
