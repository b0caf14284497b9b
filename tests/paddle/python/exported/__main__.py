"""Has PaddlePaddle export models, and saves its answers beside them.

Usage, from the folder above: python -m exported FOLDER ops|tiny|full [NAME...]

The format is the installed version's own. With FLAGS_enable_pir_api=0, 3.x writes that of 2.x.
Each model is FOLDER/NAME/model.*, and each run is inputs_RUN.npz and outputs_RUN.npz there.
"""

import pathlib
import sys
import warnings

import numpy as np
import paddle

from exported import case, networks, ops, transformers

SUITES = {"ops": ops.CASES, "tiny": networks.TINY, "full": networks.FULL | transformers.CASES}


def perturbed(name, weight, random):
    """As they are made, biases are 0 and norms do nothing, which would hide mistakes."""
    if weight.ndim != 1 or weight.dtype != np.float32:
        return weight
    return weight + random.uniform(0 if name.endswith("w_2") else -0.2, 0.2, weight.shape).astype(
        "f"
    )


def settle_statistics(layer, inputs):
    """Stores what a batch gives each batch norm, so that activations do not fade in a deep net."""
    for norm in layer.sublayers():
        norm._momentum = 0.0
    layer.train()
    layer(*map(paddle.to_tensor, inputs))
    layer.eval()


def export_layer(model, prefix, runs, random):
    """As most people do, with paddle.jit. The answers are those of the layer itself."""
    layer = model.make()
    for weight in layer.parameters():
        weight.set_value(perturbed(weight.name, weight.numpy(), random))
    settle_statistics(layer, runs[0])
    answers = [
        [y.numpy() for y in paddle.utils.flatten(layer(*map(paddle.to_tensor, inputs)))]
        for inputs in runs
    ]
    specs = [
        paddle.static.InputSpec(given.declared(), given.dtype, f"x{i}")
        for i, given in enumerate(model.inputs)
    ]
    paddle.jit.save(paddle.jit.to_static(layer, input_spec=specs, full_graph=True), prefix)
    return answers


def export_graph(model, prefix, runs, random):
    """With paddle.static. The answers are those of the saved program."""
    static = paddle.static
    paddle.enable_static()
    program, startup, executor = static.Program(), static.Program(), static.Executor()
    with static.scope_guard(static.Scope()), static.program_guard(program, startup):
        inputs = [static.data(f"x{i}", x.declared(), x.dtype) for i, x in enumerate(model.inputs)]
        function = model.make()
        if isinstance(function, paddle.nn.Layer):
            function.eval()
        outputs = paddle.utils.flatten(function(*inputs))
        executor.run(startup)
        for weight in program.global_block().all_parameters():
            tensor = static.global_scope().find_var(weight.name).get_tensor()
            tensor.set(perturbed(weight.name, np.array(tensor), random), paddle.CPUPlace())
        static.save_inference_model(prefix, inputs, outputs, executor, program=program)
        saved, _, fetches = static.load_inference_model(prefix, executor)
        feeds = [{f"x{i}": array for i, array in enumerate(arrays)} for arrays in runs]
        return [executor.run(saved, feed, fetches) for feed in feeds]


def main(folder, suite, *names):
    warnings.simplefilter("ignore")
    export = export_graph if suite == "ops" else export_layer
    for name in names or SUITES[suite]:
        paddle.seed(1)
        random = np.random.default_rng(1)
        model, place = SUITES[suite][name], pathlib.Path(folder, name)
        runs = [[given.sample(random, run) for given in model.inputs] for run in range(case.RUNS)]
        with paddle.utils.unique_name.guard(), paddle.no_grad():
            answers = export(model, str(place / "model"), runs, random)
        for run, (inputs, outputs) in enumerate(zip(runs, answers, strict=True)):
            np.savez(place / f"inputs_{run}.npz", *inputs)
            np.savez(place / f"outputs_{run}.npz", *outputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
