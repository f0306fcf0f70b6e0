"""The HTM_AI paper's baseline (its Table 2): one LSTM layer of 32 units. Needs PyTorch.

Usage: lstm.py HORIZON EPOCHS SEED <points >tables, in engram_experiment's formats. It is given
what the memories are, the values and the time of day, and is scored as they are: on each example
just before it learns from it.
"""

import math
import sys
from typing import Any

import numpy as np
import torch

LSTM: Any = torch.nn.LSTM  # It has no type annotations.
WINDOW = 48  # The paper gives none. This is a day of the taxi series.


def main(horizon: int, epochs: int, seed: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    values, times = torch.tensor(np.loadtxt(sys.stdin), dtype=torch.float32).T
    mean, scale = values.mean(), values.std()
    angles = 2 * math.pi * times
    features = torch.stack([(values - mean) / scale, angles.sin(), angles.cos()], dim=1)
    padded = torch.cat([torch.zeros(WINDOW - 1, 3), features[:-horizon]])
    windows = padded.unfold(0, WINDOW, 1).transpose(1, 2)
    targets = features[horizon:, 0]

    lstm = LSTM(3, 32, batch_first=True)
    readout = torch.nn.Linear(32, 1)
    optimiser = torch.optim.Adam([*lstm.parameters(), *readout.parameters()], lr=0.001)
    forecasts = torch.zeros(len(targets))
    print("epoch,rmse")
    for epoch in range(1, epochs + 1):
        for batch in torch.split(torch.randperm(len(targets)), 64):
            output = readout(lstm(windows[batch])[0][:, -1])[:, 0]
            forecasts[batch] = output.detach()
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.mse_loss(output, targets[batch]))
            optimiser.step()
        print(f"{epoch},{(forecasts - targets).square().mean().sqrt() * scale}")
    print("\nforecast", *[math.nan] * horizon, *(forecasts * scale + mean).tolist(), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
