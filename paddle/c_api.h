/* Runs models from C, and from any language that can call it.
 *
 * A function that can fail returns PADDLET_OK, or else leaves a message for
 * paddlet_last_error and sets what it was to make to null. */

#ifndef PADDLE_C_API_H_
#define PADDLE_C_API_H_

/* This is C. NOLINTBEGIN(modernize-*, readability-*, performance-*) */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum paddlet_status {
  PADDLET_OK = 0,
  PADDLET_VALUE_ERROR = 1, /* A wrong shape, name, element or file content. */
  PADDLET_TYPE_ERROR = 2,
  PADDLET_ARITHMETIC_ERROR = 3, /* An overflow, or a divisor of 0. */
  PADDLET_OUT_OF_MEMORY = 4,
  PADDLET_IO_ERROR = 5,
  PADDLET_DEVICE_ERROR = 6,
  PADDLET_OTHER_ERROR = 7
} paddlet_status;

/* A view of dense, row-major elements in host memory. It owns nothing. */
typedef struct paddlet_tensor {
  const char* name;
  const char* dtype; /* "float32", "int64", "bool" and so on. */
  size_t rank;
  const int64_t* shape;
  const void* data; /* Aligned for the type. */
} paddlet_tensor;

typedef struct paddlet_model paddlet_model;
typedef struct paddlet_results paddlet_results;

const char* paddlet_version(void);

/* Of this thread's last failure. It lasts until the next. */
const char* paddlet_last_error(void);

paddlet_status paddlet_set_num_threads(int count);
paddlet_status paddlet_load_plugin(const char* path);

/* `path` is a model's file, prefix, folder or archive. `device` is "cpu" or
 * "cuda:N"; null means the CPU. */
paddlet_status paddlet_load(const char* path, const char* device,
                            paddlet_model** model);
/* The same, for batches of sequences. Each input and output NAME that has LoD
 * gains a partner, NAME.lod, with its sequences' offsets as int64. */
paddlet_status paddlet_load_with_lod(const char* path, const char* device,
                                     paddlet_model** model);
void paddlet_free_model(paddlet_model* model);

/* What it must be fed, with no data, and -1 for a size that may be any. Those
 * of PaddlePaddle's models are as they were saved, and others may work too. The
 * array lasts as long as the model. */
const paddlet_tensor* paddlet_inputs(const paddlet_model* model, size_t* count);

/* Takes a tensor for each input, by name, and neither changes nor keeps them.
 * Any number of threads may run one model at once. */
paddlet_status paddlet_run(const paddlet_model* model,
                           const paddlet_tensor* inputs, size_t count,
                           paddlet_results** results);

void paddlet_free_results(paddlet_results* results);

/* In the model's order. The array and its data last as long as `results`. */
const paddlet_tensor* paddlet_outputs(const paddlet_results* results,
                                      size_t* count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-*, performance-*) */

#endif /* PADDLE_C_API_H_ */
