"""python compare.py EXAMPLE: runs the built example and checks its output against Python's."""

import subprocess
import sys
import tempfile

import numpy as np

import viewfold as vf

t, j = np.ogrid[:200, :42]
frames = np.sin(j * j) + 0.3 * np.sin(0.002 * t * (j + 1) + j)
shapes = frames.reshape(200, 14, 3)
trained = vf.cspa(shapes, vf.Views.uniform(), 12)
seen = shapes[7, :, :2].copy()
seen[5] = np.nan
model = vf.cspa(shapes, vf.Views.euler("yxz", [(-90, 90), (-30, 30), 0], degrees=True), 6)
reference = vf.gpa(shapes).reference
mapping = vf.learn_map(frames, np.arange(0, 200, 10), [(10 * i, i) for i in range(20)])
expected = {
    "filled": trained.reconstruct(seen),
    "variances": model.variances,
    "inertia": np.linalg.eigvalsh(reference.T @ reference),
    "times": mapping.predict(frames[41:49]),
}

with tempfile.TemporaryDirectory() as folder:
    trained.save(f"{folder}/python.vf")
    command = [sys.argv[1], f"{folder}/python.vf", f"{folder}/cpp.vf"]
    lines = subprocess.check_output(command, text=True).splitlines()
    np.testing.assert_allclose(vf.load(f"{folder}/cpp.vf").basis, model.basis, atol=1e-9)
printed = {name: np.array(values, float) for name, *values in map(str.split, lines)}
for name, values in expected.items():
    # The two programs' sines may differ in the last bit, and a map's solves magnify that.
    np.testing.assert_allclose(
        printed[name], values.ravel(), rtol=1e-6 if name == "times" else 1e-9
    )
print(f"The example agrees with Python on: {', '.join(expected)}")
