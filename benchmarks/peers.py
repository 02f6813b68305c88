"""PyTorch and scikit-learn at their fastest: float32 in memory, no DataLoader, fused optimisers, no biases."""

import warnings
from itertools import pairwise

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from goodgame.engine.samples import as_floats


class Peers:
    """Holds the samples ready converted, which goodgame's own times include."""

    def __init__(self, samples):
        self.inputs, self.labels = as_floats(samples.inputs), samples.labels.astype(np.int64)

    def torch_adam(self, sizes, batch_size, threads):
        model = _model(sizes)
        self._fit(model, torch.optim.Adam(model.parameters(), fused=True), batch_size, threads)
        return model

    def torch_recipe(self, threads):
        """A tuned way to 98%: 784-256-10, three epochs of one-cycle SGD."""
        model, epochs, batch_size = _model((784, 256, 10)), 3, 128
        optimizer = torch.optim.SGD(model.parameters(), lr=0.25, momentum=0.9, fused=True)
        steps = epochs * -(-len(self.labels) // batch_size)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.25, total_steps=steps)
        self._fit(model, optimizer, batch_size, threads, epochs, schedule)
        return model

    def sklearn_adam(self, sizes, batch_size, threads):
        """scikit-learn always has biases."""
        model = MLPClassifier(sizes[1:-1], batch_size=batch_size, alpha=0, max_iter=1, random_state=0)
        with threadpool_limits(threads), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return model.fit(self.inputs, self.labels)

    def _fit(self, model, optimizer, batch_size, threads, epochs=1, schedule=None):
        torch.set_num_threads(threads)
        inputs, labels = torch.from_numpy(self.inputs), torch.from_numpy(self.labels)
        for _ in range(epochs):
            for rows in torch.randperm(len(labels)).split(batch_size):
                loss = torch.nn.functional.cross_entropy(model(inputs.index_select(0, rows)), labels[rows])
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                if schedule:
                    schedule.step()


def torch_accuracy(model, samples):
    with torch.no_grad():
        return float((model(torch.from_numpy(as_floats(samples.inputs))).argmax(1).numpy() == samples.labels).mean())


def _model(sizes):
    torch.manual_seed(0)
    layers = []
    for inputs, outputs in pairwise(sizes):
        layers += [torch.nn.Linear(inputs, outputs, bias=False), torch.nn.ReLU(inplace=True)]
        torch.nn.init.xavier_uniform_(layers[-2].weight)
    return torch.nn.Sequential(*layers[:-1])
