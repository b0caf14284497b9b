// Each function is defined in the file of its family.

#pragma once

#include "tests/operators/common/op_record.h"

namespace paddle::test {

void AddControlRecords(OpRecords& records);
void AddCreationRecords(OpRecords& records);
void AddElementwiseRecords(OpRecords& records);
void AddIndexRecords(OpRecords& records);
void AddMathRecords(OpRecords& records);
void AddNetworkRecords(OpRecords& records);
void AddResizeRecords(OpRecords& records);
void AddWindowRecords(OpRecords& records);
void AddShapeRecords(OpRecords& records);

}  // namespace paddle::test
