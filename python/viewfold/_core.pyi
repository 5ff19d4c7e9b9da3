from __future__ import annotations

import collections.abc
import os
import typing

import numpy
import numpy.typing

__all__: list[str] = [
    "Joint",
    "Mapping",
    "ModelFile",
    "forward_kinematics",
    "get_num_threads",
    "instruction_set",
    "parse_amc_frames",
    "parse_bvh_frames",
    "set_num_threads",
]

class ModelFile:
    @staticmethod
    def from_bytes(data: bytes) -> ModelFile: ...
    @staticmethod
    def read(path: os.PathLike | str | bytes) -> ModelFile: ...
    def to_bytes(self) -> bytes: ...
    def write(self, path: os.PathLike | str | bytes) -> None: ...
    @property
    def kind(self) -> str: ...

class Joint:
    def __init__(
        self,
        parent: typing.SupportsInt | typing.SupportsIndex,
        shifts: collections.abc.Sequence[
            tuple[
                typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex
            ]
        ],
        turns: collections.abc.Sequence[
            tuple[
                typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex
            ]
        ],
        offset: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(3)"
        ] = [0.0, 0.0, 0.0],
        orientation: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(9)"
        ] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        bone: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(3)"
        ] = [0.0, 0.0, 0.0],
    ) -> None: ...

class Mapping:
    def match(
        self, X_new: numpy.typing.NDArray[numpy.floating[typing.Any]]
    ) -> numpy.typing.NDArray[numpy.int64]: ...
    def nearest(
        self,
        X_new: numpy.typing.NDArray[numpy.floating[typing.Any]],
        k: typing.SupportsInt | typing.SupportsIndex,
    ) -> tuple[numpy.typing.NDArray[numpy.int64], numpy.typing.NDArray[numpy.float64]]: ...
    def novelty(
        self, X_new: numpy.typing.NDArray[numpy.floating[typing.Any]]
    ) -> numpy.typing.NDArray[numpy.float64]: ...
    def predict(
        self, X_new: numpy.typing.NDArray[numpy.floating[typing.Any]]
    ) -> numpy.typing.NDArray[numpy.floating[typing.Any]]: ...
    def to_file(self) -> ModelFile: ...
    @property
    def input_shape(self) -> list[int]: ...
    @property
    def n_targets(self) -> int: ...
    @property
    def output_shape(self) -> list[int]: ...

def forward_kinematics(
    joints: collections.abc.Sequence[Joint],
    motion: numpy.typing.NDArray[numpy.floating[typing.Any]],
    degrees: bool,
) -> numpy.typing.NDArray[numpy.float64]: ...
def get_num_threads() -> int: ...
def instruction_set() -> str: ...
def parse_amc_frames(
    text: str,
    bones: collections.abc.Sequence[tuple[str, typing.SupportsInt | typing.SupportsIndex]],
    first_line: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float64]: ...
def parse_bvh_frames(
    text: str,
    channels: typing.SupportsInt | typing.SupportsIndex,
    first_line: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float64]: ...
def set_num_threads(count: typing.SupportsInt | typing.SupportsIndex) -> None: ...
