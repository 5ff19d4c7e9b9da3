"""Feeds the loader wrong files with valid checksums: python -m scripts.fuzz_models [--runs N].

Each must raise a ValueError, or give a result that is safe to use. Run it under the sanitizers too.
"""

import argparse
import random
import tempfile
import warnings
from pathlib import Path

import numpy as np

import viewfold as vf
from tests.catalogue import CATALOGUE
from tests.reference.model_format import TYPES, decode, encode, seal

INTEGERS = [-1, 0, 1, 2, 3, 6, 7, 8, 33, 39, 40, 41, 2**31, 2**62, -(2**63)]
REALS = [0, -1, 1, 1e-320, 1e-45, 1e-160, 3e38, 1e160, 1.7e308, -1.7e308, np.inf, np.nan]


def resized(array, axis, extent):
    return np.resize(array, (*array.shape[:axis], extent, *array.shape[axis + 1 :]))


def mutate(fields: dict, rng: random.Random) -> None:
    """Drop, swap, retype, reshape or overwrite one field, or change one extent in all of them."""
    name = rng.choice(list(fields))
    value, choice = fields[name], rng.randrange(10)
    if choice == 0:
        del fields[name]
    elif choice == 1:
        fields[name] = rng.choice(list(fields.values()))
    elif isinstance(value, list):
        fields[name] = rng.choice([[], value[1:], value * 2, [b"\xff\0"] * len(value)])
    elif choice == 2:
        fields[name] = value.astype(rng.choice(TYPES))
    elif choice == 3 and value.ndim:
        fields[name] = resized(value, rng.randrange(value.ndim), rng.randrange(9))
    elif choice in (4, 5) and value.ndim:
        old, new = rng.choice(value.shape), rng.choice([0, 1, 2, 3, 4, 35, 70])
        for key, array in fields.items():
            for axis in np.flatnonzero(np.equal(np.shape(array), old)):
                if not isinstance(array, list):
                    fields[key] = resized(fields[key], axis, new)
    elif value.size:
        where = slice(None) if choice == 6 else rng.randrange(value.size)
        value.flat[where] = rng.choice(INTEGERS if value.dtype.kind == "i" else REALS)


def damaged(data: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.1:
        body = bytearray(data[:-4])
        body[rng.randrange(len(body))] = rng.randrange(256)
        return seal(bytes(body))
    kind, fields = decode(data)
    with np.errstate(all="ignore"):
        for _ in range(rng.choice([1, 1, 2, 3])):
            if fields:
                mutate(fields, rng)
    return encode(kind, fields)


def fuzz(name: str, folder: Path, seed: int, runs: int) -> int:
    """Return how many files were refused. After a crash, the file at fault is left in `folder`."""
    fit, use = CATALOGUE[name]
    path, rng, refused = folder / f"{name}.vf", random.Random(seed), 0
    fit(40).save(path)
    data = path.read_bytes()
    for _ in range(runs):
        path.unlink()  # overwriting would wait for the disk
        path.write_bytes(damaged(data, rng))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", RuntimeWarning)
                result = vf.load(path)
                repr(result)
                use(result, 5)
        except ValueError:
            refused += 1
    return refused


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5000)
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp())
    print(f"Files are written to {scratch}")
    for entry in CATALOGUE:
        count = fuzz(entry, scratch, options.seed, options.runs)
        print(f"{entry}: {count} of {options.runs} refused", flush=True)
