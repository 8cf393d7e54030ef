"""The scikit-learn classifier."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lib
from lib.sklearn import LogitClassifier
from lib.teaching import data
from tests.scikit import penalty, scikit

birds = data.penguins()
X = birds[["bill_length_mm", "bill_depth_mm", "body_mass_g"]]


@parametrize_with_checks([LogitClassifier(l2=1)])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("target", ["sex", "species"])
def test_a_grid_search_over_a_pipeline_matches_logistic_regression(target):
    strengths = np.array([0.1, 1, 10])

    def search(classifier, parameter, values):
        pipeline = make_pipeline(StandardScaler(), classifier)
        grid = {f"{pipeline.steps[-1][0]}__{parameter}": values}
        return GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3).fit(
            X, birds[target]
        )

    ours = search(LogitClassifier(covariance=True), "l2", strengths)
    theirs = search(scikit(1), *penalty(strengths))
    scores = [s.cv_results_["mean_test_score"] for s in (ours, theirs)]
    assert_allclose(*scores, rtol=1e-7)
    for name in ("coef_", "intercept_"):
        assert_allclose(
            *(getattr(s.best_estimator_[-1], name) for s in (ours, theirs)), 1e-6
        )


def test_refusals_name_the_columns():
    with pytest.raises(lib.SeparationError, match="bill_depth_mm"):
        lib.sklearn.LogitClassifier().fit(X, birds.species == "Gentoo")
