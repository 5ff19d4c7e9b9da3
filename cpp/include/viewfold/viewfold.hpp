// The whole public API.
#pragma once

#include "viewfold/array.hpp"
#include "viewfold/gpa.hpp"
#include "viewfold/mapping.hpp"
#include "viewfold/model_file.hpp"
#include "viewfold/motion.hpp"
#include "viewfold/runtime.hpp"
