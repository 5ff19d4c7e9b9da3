"""scikit-learn estimators, for pipelines and searches."""

from viewfold._extras import require

require("sklearn", "sklearn")

from viewfold.estimators._regressor import MapRegressor, paired_folds  # noqa: E402
from viewfold.estimators._transformers import (  # noqa: E402
    ProcrustesTransformer,
    ShapeModelTransformer,
)

__all__ = ["MapRegressor", "ProcrustesTransformer", "ShapeModelTransformer", "paired_folds"]
