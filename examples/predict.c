/* Runs a model on ones, through the C API. Usage: predict_c MODEL */

#include <paddle/c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostAxes = 16 };

static int Fail(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  return 1;
}

static int RunOnOnes(const paddlet_model* model) {
  size_t count = 0;
  const paddlet_tensor* declared = paddlet_inputs(model, &count);
  if (count != 1 || strcmp(declared->dtype, "float32") != 0)
    return Fail("expected a model of one float32 input");

  int64_t shape[kMostAxes];
  size_t size = 1;
  for (size_t axis = 0; axis < declared->rank; ++axis) {
    shape[axis] = declared->shape[axis] < 0 ? 8 : declared->shape[axis];
    size *= (size_t)shape[axis];
  }
  float* ones = calloc(size, sizeof(float));
  if (ones == NULL) return Fail("out of memory");
  for (size_t i = 0; i < size; ++i) ones[i] = 1;

  const paddlet_tensor input = {declared->name, "float32", declared->rank,
                                shape, ones};
  paddlet_results* results = NULL;
  const paddlet_status status = paddlet_run(model, &input, 1, &results);
  free(ones);
  if (status != PADDLET_OK) return Fail(paddlet_last_error());

  const paddlet_tensor* outputs = paddlet_outputs(results, &count);
  for (size_t i = 0; i < count; ++i) {
    printf("%s: %s", outputs[i].name, outputs[i].dtype);
    for (size_t axis = 0; axis < outputs[i].rank; ++axis)
      printf(" %lld", (long long)outputs[i].shape[axis]);
    printf("\n");
  }
  paddlet_free_results(results);
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 2) return Fail("usage: predict_c MODEL");
  paddlet_model* model = NULL;
  if (paddlet_load(argv[1], "cpu", &model) != PADDLET_OK)
    return Fail(paddlet_last_error());
  const int status = RunOnOnes(model);
  paddlet_free_model(model);
  return status;
}
