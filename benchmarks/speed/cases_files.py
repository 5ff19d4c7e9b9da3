"""The readers, on generated files. Motion has a skeleton as large as the CMU database's."""

import atexit
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import viewfold as vf
from benchmarks.speed.harness import Case, Contest

JOINTS = 31
PARENTS = [-1] + [j - 1 if j % 6 != 1 else 0 for j in range(1, JOINTS)]
OFFSETS = np.random.default_rng(0).normal(size=(JOINTS, 3)).round(5)


def folder() -> Path:
    path = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, path)
    return Path(path)


def values(*shape):
    return np.random.default_rng(1).uniform(-90, 90, shape)


def spaced(numbers) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)


def numpy_kinematics(motion, order):
    """The root's position, then three angles a joint, turned about the moving axes in `order`."""
    angles = np.radians(np.ascontiguousarray(motion[:, 3:].T)).reshape(JOINTS, 3, -1)
    cos, sin = np.cos(angles), np.sin(angles)
    frames, points = np.empty((JOINTS, 3, 3, len(motion))), np.empty((JOINTS, 3, len(motion)))
    for j, parent in enumerate(PARENTS):
        axes = frames[j]
        axes[:] = frames[parent] if j else np.eye(3)[..., None]
        points[j] = points[parent] + np.tensordot(OFFSETS[j], axes, 1) if j else motion[:, :3].T
        for axis, c, s in zip(order, cos[j], sin[j], strict=True):
            u, v = axes[(axis + 1) % 3], axes[(axis + 2) % 3]
            u[:], v[:] = c * u + s * v, c * v - s * u
    return points.transpose(2, 0, 1)


def bvh_joint(j: int) -> str:
    channels = "3" if j else "6 Xposition Yposition Zposition"
    children = "".join(bvh_joint(child) for child in range(JOINTS) if PARENTS[child] == j)
    return (
        f"{'JOINT' if j else 'ROOT'} j{j}\n{{\nOFFSET {spaced(OFFSETS[j])}\n"
        f"CHANNELS {channels} Zrotation Yrotation Xrotation\n{children}}}\n"
    )


def bvh(frames: int) -> Contest:
    path = folder() / "motion.bvh"
    header = f"HIERARCHY\n{bvh_joint(0)}MOTION\nFrames: {frames}\nFrame Time: 0.01"
    np.savetxt(path, values(frames, 3 + 3 * JOINTS), "%.6g", header=header, comments="")
    skipped = header.count("\n") + 1  # the baseline is spared reading the skeleton
    return Contest(
        lambda: vf.io.read_landmarks(path).points,
        lambda: numpy_kinematics(np.loadtxt(path, skiprows=skipped, ndmin=2), (2, 1, 0)),
        partial(np.testing.assert_allclose, atol=1e-9),
    )


def amc(files: int, frames: int) -> Contest:
    path, names = folder(), ["root", *(f"j{j}" for j in range(1, JOINTS))]
    bones = "".join(
        f"begin\nname {name}\ndirection {spaced(offset)}\nlength 1\naxis 0 0 20 XYZ\n"
        "dof rx ry rz\nend\n"
        for name, offset in zip(names[1:], OFFSETS[1:], strict=True)
    )
    links = "".join(f"{names[PARENTS[j]]} {names[j]}\n" for j in range(1, JOINTS))
    (path / "01.asf").write_text(
        f":root\norder TX TY TZ RX RY RZ\n:bonedata\n{bones}:hierarchy\nbegin\n{links}end\n"
    )
    frame = "%d\nroot %.6g %.6g %.6g" + "\n".join(f"{n} %.6g %.6g %.6g" for n in ["", *names[1:]])
    rows = np.column_stack([np.arange(frames) + 1, values(frames, 3 + 3 * JOINTS)])
    np.savetxt(path / "01_0.amc", rows, frame)
    for trial in range(1, files):
        shutil.copy(path / "01_0.amc", path / f"01_{trial}.amc")
    return Contest(lambda: vf.io.read_landmarks(path))


def tps(specimens: int, landmarks: int) -> Contest:
    path = folder() / "shapes.tps"
    layout = f"LM={landmarks}\n" + "%.5f %.5f\n" * landmarks + "SCALE=0.01"
    np.savetxt(path, values(specimens, 2 * landmarks), layout)
    return Contest(lambda: vf.io.read_landmarks(path))


def table(shapes: int, landmarks: int, is_wide: bool) -> Contest:
    path = folder() / "shapes.csv"
    if is_wide:
        header = ",".join(f"x{i},y{i}" for i in range(landmarks))
        rows = values(shapes, 2 * landmarks)
    else:
        header, keys = "specimen,landmark,x,y", np.indices((shapes, landmarks)).reshape(2, -1)
        rows = np.column_stack([*keys, values(shapes * landmarks, 2)])
    np.savetxt(path, rows, "%.6g", ",", header=header, comments="")
    return Contest(lambda: vf.io.read_landmarks(path))


def images(count: int) -> Contest:
    from PIL import Image

    path = folder()
    for i, image in enumerate(vf.datasets.orbit(count).images):
        Image.fromarray((255 * image).astype(np.uint8)).save(path / f"{i}.png")
    return Contest(lambda: vf.io.read_images(path))


CASES = [
    *(Case("read_landmarks", f"BVH, {n:,} frames", partial(bvh, n)) for n in (30, 2_000, 20_000)),
    Case("read_landmarks", "AMC, 2,000 frames", partial(amc, 1, 2_000)),
    Case("read_landmarks", "AMC, 50 files of 2,000 frames", partial(amc, 50, 2_000)),
    Case("read_landmarks", "TPS, 1,000 × 68", partial(tps, 1_000, 68)),
    Case("read_landmarks", "wide CSV, 1,000 × 68", partial(table, 1_000, 68, True)),
    Case("read_landmarks", "long CSV, 1,000 × 68", partial(table, 1_000, 68, False)),
    Case("read_images", "500 PNG files of 40 × 40", partial(images, 500)),
]
