// Each function is defined in the file of its family.

#pragma once

#include "tests/operators/common/op_record.h"

namespace paddle::test {

void AddActivationRecords(OpRecords& records);
void AddAnchorRecords(OpRecords& records);
void AddBoxRecords(OpRecords& records);
void AddChannelRecords(OpRecords& records);
void AddControlRecords(OpRecords& records);
void AddCreationRecords(OpRecords& records);
void AddElementwiseRecords(OpRecords& records);
void AddFormulaRecords(OpRecords& records);
void AddIndexRecords(OpRecords& records);
void AddLinalgRecords(OpRecords& records);
void AddLossRecords(OpRecords& records);
void AddMathRecords(OpRecords& records);
void AddNetworkRecords(OpRecords& records);
void AddOrderRecords(OpRecords& records);
void AddPatchRecords(OpRecords& records);
void AddProposalRecords(OpRecords& records);
void AddQuantizeRecords(OpRecords& records);
void AddRearrangeRecords(OpRecords& records);
void AddRecurrentRecords(OpRecords& records);
void AddResizeRecords(OpRecords& records);
void AddSamplingRecords(OpRecords& records);
void AddScatterRecords(OpRecords& records);
void AddSequenceRecords(OpRecords& records);
void AddShapeRecords(OpRecords& records);
void AddSliceRecords(OpRecords& records);
void AddStatisticsRecords(OpRecords& records);
void AddSuppressionRecords(OpRecords& records);
void AddTaggingRecords(OpRecords& records);
void AddWindowRecords(OpRecords& records);

}  // namespace paddle::test
