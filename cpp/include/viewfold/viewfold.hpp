// The whole public API.
#pragma once

#include "viewfold/array.hpp"
#include "viewfold/completion.hpp"
#include "viewfold/constrained_map.hpp"
#include "viewfold/gpa.hpp"
#include "viewfold/learned_map.hpp"
#include "viewfold/mapping.hpp"
#include "viewfold/metrics.hpp"
#include "viewfold/model_file.hpp"
#include "viewfold/motion.hpp"
#include "viewfold/runtime.hpp"
#include "viewfold/sgpa.hpp"
#include "viewfold/shape_model.hpp"
#include "viewfold/shape_moments.hpp"
#include "viewfold/shape_pca.hpp"
#include "viewfold/subspace.hpp"
#include "viewfold/views.hpp"
