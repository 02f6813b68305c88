"""PyTorch and scikit-learn at their fastest: float32 in memory, no DataLoader, fused optimisers."""

import math
import os
import warnings
from itertools import pairwise

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.samples import as_floats


class Peers:
    """Holds the samples ready converted, which goodgame's own times include. Its dense networks have no biases."""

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


class ConvolutionalPeer:
    """PyTorch with its channels last, which is its fastest layout on a processor."""

    def __init__(self, samples):
        self.inputs, self.labels = _pictures(samples), torch.from_numpy(samples.labels.astype(np.int64))

    def adam_epoch(self, shape, threads):
        model = self.model(shape)
        self._fit(model, torch.optim.Adam(model.parameters(), fused=True), 64, threads)

    def recipe(self, shape, epochs, seed):
        """AdamW in one cycle with label smoothing. A long run has affine warps, which fade over its second half."""
        model, steps = self.model(shape, seed), epochs * math.ceil(len(self.labels) / 128)
        optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.03, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, steps, pct_start=0.15, anneal_strategy="linear")
        for epoch in range(epochs):
            warp = min(1, 2 * (1 - (epoch + 0.5) / epochs)) if epochs > 2 else 0
            self._fit(model, optimizer, 128, os.cpu_count(), schedule, 0.1, warp)
        return model

    def accuracy(self, model, samples, threads=None):
        torch.set_num_threads(threads or os.cpu_count())
        with torch.inference_mode():
            answers = torch.cat([model(batch).argmax(1) for batch in _pictures(samples).split(128)])
        return float((answers.numpy() == samples.labels).mean())

    @staticmethod
    def model(shape, seed=0):
        torch.manual_seed(seed)
        model = torch.nn.Sequential()
        for layer in shape[1:]:
            incoming = model(torch.zeros(1, 1, 28, 28))[0]
            if isinstance(layer, int):
                model.extend([torch.nn.Flatten(), torch.nn.Linear(incoming.numel(), layer), torch.nn.ReLU(True)])
            elif isinstance(layer, Convolution):
                model.append(torch.nn.Conv2d(len(incoming), layer.units, layer.window, layer.stride))
                model.append(torch.nn.ReLU(True))
            else:
                model.insert(len(model) - 1, torch.nn.MaxPool2d(layer.window))  # the same, with less for ReLU to do
        return model[:-1].to(memory_format=torch.channels_last)

    def _fit(self, model, optimizer, batch_size, threads, schedule=None, smoothing=0.0, warp=0):
        torch.set_num_threads(threads)
        for rows in torch.randperm(len(self.labels)).split(batch_size):
            batch = self.inputs.index_select(0, rows)
            if warp:
                affine = torch.eye(2, 3) + warp * torch.randn(len(rows), 2, 3) * torch.tensor([0.1, 0.12, 0.07])
                grid = torch.nn.functional.affine_grid(affine, batch.shape, align_corners=False)
                batch = torch.nn.functional.grid_sample(batch, grid, align_corners=False)
            loss = torch.nn.functional.cross_entropy(model(batch), self.labels[rows], label_smoothing=smoothing)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if schedule:
                schedule.step()


def _pictures(samples):
    return torch.from_numpy(as_floats(samples.inputs)).view(-1, 1, 28, 28)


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
