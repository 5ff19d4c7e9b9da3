"""Feeds damaged files to the text readers: python scripts/fuzz_readers.py [--seed S] [--runs N].

A reader must return sound shapes, or raise a ValueError that names the file, and do so quickly.
"""

import argparse
import random
import re
import shutil
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import viewfold as vf

SAMPLES = Path(__file__).resolve().parents[1] / "tests" / "io" / "files"
WORDS = [
    *b"""0 -1 1e308 -1e999 1e-999 99999999999999 nan inf NA 1,5 1_0 0x10 + - . e { } [ ] " ' # : =
    , ; ( ) null true begin end root ROOT JOINT End CHANNELS OFFSET LM= LM3=2 POINTS=9 CURVES=2
    SCALE= SCALE=1e300 x y z id label dof axis rx :root :hierarchy :RADIANS""".split(),
    *(b"", b" ", b"\t", b"\r", b"\n", b"\0", b"\xff", b"\xef\xbb\xbf", b"9" * 5000),
    *(character.encode() for character in "²٣İ\x85\x1c\xa0\u2028"),
]
OPTIONS = [{}, {}, {"curves": True, "end_sites": True}, {"missing": None, "dims": 2, "step": 2}]


def mutate(data: bytes, rng: random.Random) -> bytes:
    """Cut, drop, repeat, swap or replace one byte, word or line."""
    pieces = re.findall(rng.choice([rb"(?s).", rb"[\w.+-]+|[^\w.+-]", rb".*\n|.+"]), data) or [b""]
    i, j = rng.randrange(len(pieces)), rng.randrange(len(pieces))
    match rng.randrange(7):
        case 0:
            del pieces[i:]
        case 1:
            del pieces[i]
        case 2:
            pieces[i] *= rng.choice([2, 2, 3, 5000]) if len(data) < 5000 else 2
        case 3:
            pieces[i], pieces[j] = pieces[j], pieces[i]
        case 4:
            pieces.insert(i, rng.choice(WORDS))
        case _:
            pieces[i] = rng.choice(WORDS)
    return b"".join(pieces)


def check(path: Path, options: dict) -> bool:
    """Return whether the file was read; raise if the reader misbehaved."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.filterwarnings("ignore", ".*no SCALE")
            read = vf.io.read_landmarks(path, **options)
    except ValueError as error:
        message = str(error)
        assert message.startswith(str(path.parent)), message
        assert path.suffix == ".json" or re.search(r", line \d+: |no points", message), message
        return False
    assert read.points.shape[:2] == (len(read.ids), len(read.names))
    assert read.points.shape[2] in (2, 3)
    assert not np.isinf(read.points).any()
    return True


def fuzz(sample: Path, folder: Path, seed: int, runs: int, most_seconds: float = np.inf) -> int:
    """Return how many mutants of a sample were read. One that fails is left in `folder`."""
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    mutant = folder / sample.name
    opened = next(folder.glob("*.amc")) if sample.suffix == ".asf" else mutant
    rng, original, read = random.Random(f"{seed} {sample.name}"), sample.read_bytes(), 0
    for run in range(runs):
        data = original
        for _ in range(rng.choice([1, 1, 2, 4])):
            data = mutate(data, rng)
        mutant.write_bytes(data)
        options, start = rng.choice(OPTIONS), time.process_time()
        try:
            read += check(opened, options)
            assert time.process_time() - start < most_seconds, "too slow"
        except Exception as error:
            raise AssertionError(f"seed {seed}, run {run}, {options}: see {mutant}") from error
    return read


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=5000, help="mutants of each sample")
    parser.add_argument("samples", nargs="*", type=Path, default=sorted(SAMPLES.iterdir()))
    arguments = parser.parse_args()
    for sample in arguments.samples:
        scratch = Path(tempfile.mkdtemp())
        count = fuzz(sample, scratch, arguments.seed, arguments.runs, most_seconds=0.5)
        print(f"{sample.name}: {count} read, {arguments.runs - count} refused")
        shutil.rmtree(scratch)
