"""Runs in the peers' environment: OT-CFM on one thread, for a given training time."""

import math
import sys
import time

import numpy as np
import torch
from torchcfm.conditional_flow_matching import ExactOptimalTransportConditionalFlowMatcher
from torchcfm.models import MLP

folder, seconds, seed = sys.argv[1], float(sys.argv[2]), int(sys.argv[3])
torch.set_num_threads(1)
torch.manual_seed(seed)
np.random.seed(seed)  # noqa: NPY002 (torchcfm draws its pairs from the global generator)
task = np.load(f"{folder}/task.npz")
# Time is counted in mean gaps, so that velocities are of the size of the states.
times, hidden = (task[key] * (len(task["times"]) - 1) for key in ("times", "hidden"))
snapshots = [torch.tensor(task[f"arr_{i}"]) for i in range(len(times))]
network = MLP(snapshots[0].shape[1], w=64, time_varying=True)
matcher = ExactOptimalTransportConditionalFlowMatcher(sigma=0.1)
optimiser = torch.optim.Adam(network.parameters())


def batch(i: int, size: int) -> torch.Tensor:
    return snapshots[i][torch.randint(len(snapshots[i]), (size,))]


began, steps = time.process_time(), 0
while (done := (time.process_time() - began) / seconds) < 1:
    inputs, targets = [], []
    for i, gap in enumerate(np.diff(times).tolist()):
        s, x, velocity = matcher.sample_location_and_conditional_flow(
            batch(i, 128), batch(i + 1, 128)
        )
        inputs.append(torch.column_stack([x, float(times[i]) + s * gap]))
        targets.append(velocity / gap)
    optimiser.param_groups[0]["lr"] = 1e-3 * (1 + math.cos(math.pi * done)) / 2
    optimiser.zero_grad()
    (network(torch.cat(inputs)) - torch.cat(targets)).square().mean().backward()
    optimiser.step()
    steps += 1

clouds = {}
with torch.no_grad():
    for name, i in {"first": 0, "previous": int(np.searchsorted(times, hidden)) - 1}.items():
        x, dt = batch(i, 2000), float(hidden - times[i]) / 200
        for t in times[i] + dt * (np.arange(200) + 0.5):
            x = x + dt * network(torch.column_stack([x, torch.full((len(x),), t)]))
        clouds[name] = x.numpy()
np.savez(f"{folder}/result.npz", steps=steps, **clouds)
