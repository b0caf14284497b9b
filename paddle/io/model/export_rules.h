#pragma once

#include "paddle/io/model/exporter.h"

namespace paddle::io {

// Changes the op into PaddlePaddle's.
void ApplyRules(Exportation& exportation);

// Defined in export_literals.cc.

void ExportFill(Exportation& e);
void ExportAssignValue(Exportation& e);

// The attributes that give fill_constant a value. That is exact if it fits a
// double, through which PaddlePaddle reads it.
bool FitsDouble(const framework::Scalar& value, framework::DataType dtype);
framework::AttributeMap FillAttributes(const framework::Scalar& value);

// Defined in export_lod.cc. For an op with a LodTrait, it turns lengths into
// LoD.
void ExportLod(Exportation& e);

// Defined in export_operands.cc. For an op with no other rule, it turns scalar
// operands into tensors, and gives the operands one type.
void ExportOperands(Exportation& e);

// Defined in export_slices.cc.

void ExportSlice(Exportation& e);
void ExportSetValue(Exportation& e);

// A variable for each element of the vectors whose sizes are known.
framework::Strings OneNumberEach(Exportation& e,
                                 const framework::Strings& vectors);

// Defined in export_onednn.cc. For each op that is about to be written,
// whichever rule made it.
void AvoidOneDnnFaults(Exportation& e, SavedOp& op,
                       const framework::TensorMeta& result);

}  // namespace paddle::io
