// Everything needed to build, load, run and train programs.

#pragma once

#include "operators/control_flow.h"
#include "paddle/api/arrays.h"
#include "paddle/api/eager.h"
#include "paddle/api/functional.h"
#include "paddle/api/gradients.h"
#include "paddle/api/layers.h"
#include "paddle/api/ops.h"
#include "paddle/api/plugins.h"
#include "paddle/api/predictor.h"
#include "paddle/api/training.h"
#include "paddle/api/types.h"
#include "paddle/io/checkpoint.h"
#include "paddle/io/model.h"
#include "paddle/io/npy.h"
#include "paddle/io/program_json.h"
#include "paddle/io/safetensors.h"
