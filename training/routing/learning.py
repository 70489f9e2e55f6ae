"""Two seeded fitting routines, in numpy alone."""

import numpy as np

from hermes_switchyard_routing.ranking.weights import Network, softmax

HIDDEN = 16
STEPS = 2_500
BATCH = 256


def fit_logistic(inputs, labels, penalty):
    """Ridge logistic regression, by Newton's method."""
    weights = np.zeros(inputs.shape[1], np.float32)
    ridge = penalty * np.eye(len(weights), dtype=np.float32)
    for _ in range(6):
        predicted = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * (predicted * (1 - predicted))) @ inputs + ridge
        weights -= np.linalg.solve(curvature, inputs.T @ (predicted - labels) + penalty * weights)
    return weights


def fit_network(inputs, accepted, decay):
    """Raise the probability of each row's `accepted` options, with Adam.

    Three-dimensional `inputs` have one vector for each option; otherwise the network has one output for each.
    """
    rng = np.random.default_rng(0)
    width, outputs = inputs.shape[-1], 1 if inputs.ndim == 3 else accepted.shape[1]
    mean, scale = inputs.reshape(-1, width).mean(0), inputs.reshape(-1, width).std(0) + 0.01
    inputs = ((inputs - mean) / scale).astype(np.float32)
    shapes = [(width, outputs), (width, HIDDEN), (HIDDEN,), (HIDDEN, outputs), (outputs,)]
    parameters = direct, inner, inner_bias, outer, bias = [rng.normal(0, 0.1, s).astype(np.float32) for s in shapes]
    moments = [np.zeros((2, *shape), np.float32) for shape in shapes]
    for step in range(STEPS):
        batch = rng.integers(len(inputs), size=BATCH)
        rows = inputs[batch].reshape(-1, width)
        hidden = np.tanh(rows @ inner + inner_bias)
        predicted = softmax((rows @ direct + hidden @ outer + bias).reshape(BATCH, -1))
        wanted = (predicted + 1e-9) * accepted[batch]
        error = (predicted - wanted / wanted.sum(1, keepdims=True)).reshape(-1, outputs) / BATCH
        back = error @ outer.T * (1 - hidden**2)
        gradients = [rows.T @ error, rows.T @ back, back.sum(0), hidden.T @ error, error.sum(0)]
        for parameter, gradient, moment in zip(parameters, gradients, moments, strict=True):
            decayed = gradient + decay * parameter
            moment[0] += 0.1 * (decayed - moment[0])
            moment[1] += 0.01 * (decayed**2 - moment[1])
            parameter[...] -= 0.01 * (1 - step / STEPS) * moment[0] / (np.sqrt(moment[1]) + 1e-8)
    return Network(mean, scale, *parameters)
