"""PyTorch kernels that assume their block size, run until each output holds its result."""

import sys

import torch

torch.manual_seed(1)
a, b = (torch.rand(4096, 1024, device="cuda") for _ in range(2))
result = torch.empty_like(a)
work = {
    "add": lambda: torch.add(a, b, out=result),
    "softmax": lambda: torch.softmax(a, 1),
    "sum": lambda: a.sum(1),
}[sys.argv[1]]
for _ in range(40):
    output = work()
print(output.cpu().double().sum().item())
